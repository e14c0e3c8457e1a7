"""Crawled applications: their states and transitions. A crawl goes with its job, unless a command made it."""

import time
from collections.abc import Sequence

from sqlalchemy import JSON, Double, ForeignKey, Text, UniqueConstraint, delete, insert, select, update
from sqlalchemy.orm import Mapped, Session, load_only, mapped_column

from pared.services.ajax import state_index
from pared.services.jobs.job_store import COMMAND_LINE, Row, StoredJob
from pared.storage.database import Base

VERSION = 1


class Crawl(Base):
    __tablename__ = "state_crawls"

    id: Mapped[str] = mapped_column(primary_key=True)
    version: Mapped[int] = mapped_column(default=VERSION)
    job: Mapped[str | None] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), index=True)
    owner: Mapped[str] = mapped_column(index=True)
    url: Mapped[str]
    parameters: Mapped[Row] = mapped_column(JSON)
    created: Mapped[float] = mapped_column(Double, default=time.time)
    report: Mapped[Row] = mapped_column(JSON, default=dict)


class StoredState(Base):
    __tablename__ = "states"
    __table_args__ = (UniqueConstraint("crawl", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    crawl: Mapped[str] = mapped_column(ForeignKey("state_crawls.id", ondelete="CASCADE"))
    number: Mapped[int]
    url: Mapped[str]
    title: Mapped[str]
    parent: Mapped[int | None]
    steps: Mapped[list[Row]] = mapped_column(JSON)
    """The events that lead here from the parent."""
    depth: Mapped[int]
    weight: Mapped[float] = mapped_column(Double)
    news: Mapped[int]
    kept: Mapped[bool] = mapped_column(default=True)
    """False if a rule discarded it or it shows nothing new. Paths may still pass through it."""
    words: Mapped[str] = mapped_column(Text)
    passages: Mapped[bytes]
    snapshot: Mapped[bytes]


class Transition(Base):
    __tablename__ = "state_transitions"

    id: Mapped[int] = mapped_column(primary_key=True)
    crawl: Mapped[str] = mapped_column(ForeignKey("state_crawls.id", ondelete="CASCADE"), index=True)
    start: Mapped[int]
    end: Mapped[int]
    details: Mapped[Row] = mapped_column(JSON)


def begin(session: Session, job_id: str, owner: str, parameters: Row) -> None:
    if session.get(Crawl, job_id) is None:
        job, url = None if owner == COMMAND_LINE else job_id, parameters["order"]["url"]
        session.add(Crawl(id=job_id, job=job, owner=owner, url=url, parameters=parameters))
        session.flush()


def add(session: Session, crawl: str, owner: str, found: Sequence[Row], transitions: Sequence[Row]) -> None:
    """Each state has its columns, and `fresh` for the index."""
    if found:
        rows = [{k: v for k, v in row.items() if k != "fresh"} | {"crawl": crawl} for row in found]
        ids = session.scalars(
            insert(StoredState).returning(StoredState.id, sort_by_parameter_order=True), rows
        )
        entries = [(number, row["fresh"], row["words"]) for number, row in zip(ids, found, strict=True)]
        state_index.add(session, owner, crawl, entries)
    if transitions:
        session.execute(insert(Transition), [row | {"crawl": crawl} for row in transitions])


def set_report(session: Session, crawl_id: str, report: Row) -> None:
    """For a crawl that may be resumed, and whose states therefore stay as they were found."""
    session.get_one(Crawl, crawl_id).report = report


def complete(
    session: Session, crawl_id: str, placed: Sequence[Row], gone: Sequence[int], report: Row
) -> None:
    """A command's crawl replaces its earlier ones of the same address, but for those that may resume."""
    crawl = session.get_one(Crawl, crawl_id)
    crawl.report = report
    ids = {state.number: state.id for state in outline(session, crawl_id)}
    dropped = set(gone)
    rows = [row | {"id": ids[row["number"]], "kept": row["number"] not in dropped} for row in placed]
    session.execute(update(StoredState), rows)
    state_index.remove(session, [ids[number] for number in gone])
    if crawl.owner == COMMAND_LINE:
        session.execute(
            delete(Crawl)
            .filter_by(owner=COMMAND_LINE, url=crawl.url)
            .where(Crawl.id.not_in(select(StoredJob.id)))
        )


def owned(session: Session, owner: str) -> list[Crawl]:
    """The latest first."""
    return list(session.scalars(select(Crawl).filter_by(owner=owner).order_by(Crawl.created.desc())))


def find(session: Session, crawl: str, owner: str) -> Crawl | None:
    return session.scalar(select(Crawl).filter_by(id=crawl, owner=owner))


def erase(session: Session, crawl: str) -> None:
    session.execute(delete(Crawl).filter_by(id=crawl))


def export_owned(session: Session, owner: str) -> list[Row]:
    return [{"url": crawl.url, "states": f"/api/states/{crawl.id}"} for crawl in owned(session, owner)]


def erase_owned(session: Session, owner: str) -> None:
    session.execute(delete(Crawl).filter_by(owner=owner))


def state(session: Session, crawl: str, number: int) -> StoredState | None:
    return session.scalar(select(StoredState).filter_by(crawl=crawl, number=number))


def everything(session: Session, crawl: str, start: int = 0, most: int | None = None) -> list[StoredState]:
    query = select(StoredState).filter_by(crawl=crawl).where(StoredState.number >= start)
    return list(session.scalars(query.order_by(StoredState.number).limit(most)))


def outline(session: Session, crawl: str) -> list[StoredState]:
    """All states by their numbers, without what they show."""
    s = StoredState
    light = load_only(s.number, s.url, s.title, s.parent, s.steps, s.depth, s.kept)
    return list(session.scalars(select(s).filter_by(crawl=crawl).order_by(s.number).options(light)))


def transitions(session: Session, crawl: str, start: int | None = None) -> list[Transition]:
    query = select(Transition).filter_by(crawl=crawl).order_by(Transition.id)
    return list(session.scalars(query if start is None else query.filter_by(start=start)))


def indexed(session: Session, ids: Sequence[int]) -> list[StoredState]:
    """Loads these states with only the columns that a search needs."""
    s = StoredState
    needed = load_only(s.crawl, s.number, s.url, s.title, s.weight, s.words, s.passages)
    return list(session.scalars(select(s).where(s.id.in_(ids)).options(needed)))
