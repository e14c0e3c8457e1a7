"""The blocks that a student keeps, with notes, and their export."""

import re
from typing import Annotated, Literal

from fastapi import APIRouter, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from extractors.images.options import Picture
from extractors.views.maps.markup import data_url
from extractors.views.slides.layout import media_type_of
from pared.portal.form_faults import FormError
from pared.portal.web import (
    CHANGES,
    CurrentCaller,
    Owner,
    RunningProxy,
    render_text,
    render_translated,
)
from pared.services.slides import slide_store
from pared.services.slides.lookup import NamedSlide, fitted
from pared_i18n.messages import Message

LONGEST_NOTE = 100_000
_MEANS_SOMETHING = re.compile(r"[\\`*_\[\]<>|&~#]|^(\s*)(?=[-+=])|(?<=\d)[.)](?=\s)", re.MULTILINE)

Written = Annotated[str, Form(max_length=LONGEST_NOTE)]
router = APIRouter(include_in_schema=False)


@router.post("/slides/{name}/{number}/{part}", dependencies=CHANGES)
async def keep(
    proxy: RunningProxy, owner: Owner, found: NamedSlide, part: str, note: Written = "", key: Written = ""
) -> Response:
    """`key` says what the form's page showed."""
    deck, (number, _) = found.deck, found.block(part)
    current, content = (await proxy.database.run(slide_store.contents, deck.name, found.number))[number]
    if key not in ("", current):
        raise FormError({"note": Message("The deck has changed. Check that your note fits this block.")})
    kept = slide_store.Note(
        owner=owner,
        key=current,
        deck=deck.name,
        deck_title=deck.title,
        slide=found.number,
        block=number,
        text=content.text,
        picture=content.picture,
        note=note.replace("\0", "").replace("\r\n", "\n").strip(),
    )
    if not await proxy.database.run(slide_store.keep, kept):
        raise HTTPException(
            409,
            Message(
                "You have kept %(most)s blocks. Export them and remove some.", most=slide_store.MOST_NOTES
            ),
        )
    return RedirectResponse(f"{found.link()}/{part}#note", 303)


@router.get("/notes")
async def all_notes(request: Request, proxy: RunningProxy, owner: Owner) -> Response:
    notes = await proxy.database.run(slide_store.notes, owner)
    published = {deck.name for deck in await proxy.database.run(slide_store.decks)}
    shown = {kept.key for kept in notes if kept.deck in published and kept.block != slide_store.GONE}
    return render_translated(request, "slides/notes.html", notes=notes, shown=shown)


@router.get("/notes/{key}/picture")
async def picture(
    request: Request, proxy: RunningProxy, caller: CurrentCaller, owner: Owner, key: str
) -> Response:
    kept = await proxy.database.run(slide_store.note, owner, key) if key.isalnum() else None
    return await fitted(request, proxy, caller, kept.picture if kept else None)


@router.post("/notes/{key}/remove", dependencies=CHANGES)
async def remove(proxy: RunningProxy, owner: Owner, key: str) -> Response:
    await proxy.database.run(slide_store.erase_note, owner, key.replace("\0", ""))
    return RedirectResponse("/notes", 303)


@router.get("/notes.{suffix}")
async def export(
    request: Request, proxy: RunningProxy, owner: Owner, suffix: Literal["html", "md"]
) -> Response:
    notes = await proxy.database.run(slide_store.notes, owner)
    if suffix == "html":
        text = render_text(request, "slides/export.html", notes=notes, inline=_inline)
    else:
        text = "\n\n".join(map(_markdown, notes)) + "\n"
    return Response(
        text,
        media_type="text/html" if suffix == "html" else "text/markdown",
        headers={"content-disposition": f'attachment; filename="notes.{suffix}"'},
    )


def _inline(picture: bytes) -> str:
    return data_url(Picture(picture, media_type_of(picture)))


def _markdown(kept: slide_store.Note) -> str:
    quoted = [*_literal(kept.text).replace("\t", " · ").splitlines(), *["(picture)"] * bool(kept.picture)]
    block = "  \n".join(f"> {line}" for line in quoted)
    note = _literal(kept.note).replace("\n", "  \n")
    return "\n\n".join(filter(None, (f"## {_literal(kept.deck_title)}, slide {kept.slide}", block, note)))


def _literal(text: str) -> str:
    return _MEANS_SOMETHING.sub(
        lambda found: f"{found[1]}\\" if found[1] is not None else f"\\{found[0]}", text
    )
