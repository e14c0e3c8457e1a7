"""The private things that the portal's services keep for one owner, which is a login or a device."""

from typing import Any

from sqlalchemy.orm import Session

from store import designs, jobs, lessons, slides, states, trails

type Belongings = dict[str, list[Any]]


def belongings(session: Session, owner: str) -> Belongings:
    """By kind, without the kinds that there are none of. A job's rows can be large, and have an address."""
    found: Belongings = {
        "jobs": [
            {"title": job.title, "state": job.state, "rows": f"/api/jobs/{job.id}/result.jsonl"}
            for job in jobs.owned(session, owner)
        ],
        "crawled applications": [
            {"url": crawl.url, "states": f"/api/states/{crawl.id}"} for crawl in states.owned(session, owner)
        ],
        "wrappers and plans": designs.export(session, owner),
        "unfinished wrappers": lessons.export(session, owner),
        "notes on slides": [
            {"deck": note.deck_title, "slide": note.slide, "text": note.text, "note": note.note}
            for note in slides.notes(session, owner)
        ],
        "pages in the site index": [
            {"url": visit.url, "title": visit.title} for visit in trails.visits(session, owner)
        ],
    }
    return {kind: things for kind, things in found.items() if things}


def erase_belongings(session: Session, owner: str) -> None:
    for job in jobs.owned(session, owner):
        jobs.erase(session, job.id)
    for erase in (designs.forget, lessons.forget, slides.erase_notes, trails.erase):
        erase(session, owner)
