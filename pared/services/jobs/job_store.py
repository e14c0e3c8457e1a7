"""Jobs and their rows. These tables are the truth; the queue only tells a worker where to look.

A running job has one holder, who must keep renewing a lease. Every write of the holder's is conditional on
still being the holder, so a worker that was cancelled, or given up for dead, can change nothing.
"""

import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    ColumnElement,
    Double,
    ForeignKey,
    delete,
    func,
    insert,
    select,
    update,
)
from sqlalchemy.orm import Mapped, Session, defer, mapped_column

from pared.storage.database import Base, Database

VERSION = 2
LEASE_SECONDS = 20.0
RESULTS = "results"
"""The shelf of the rows that the user gets. Most others hold working notes, and go when it is done."""
EARLIER, CHANGES = "earlier", "changes"
"""The shelves of an earlier run's results, and of how this run's results differ from them."""
COMMAND_LINE = "command line"
"""The owner of jobs that a command runs by itself. No worker takes them."""

type Row = dict[str, Any]


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (State.QUEUED, State.RUNNING)
OPEN = (*ACTIVE, State.WAITING)


class LostError(Exception):
    """The job was cancelled or deleted, or another worker holds it now."""


class StoredJob(Base):
    __tablename__ = "jobs"

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: secrets.token_hex(8))
    version: Mapped[int] = mapped_column(default=VERSION)
    kind: Mapped[str]
    owner: Mapped[str] = mapped_column(index=True)
    payer: Mapped[str] = mapped_column(index=True)
    """The login or address whose limits apply. An owner may be a mere cookie, and those are free."""
    title: Mapped[str]
    parameters: Mapped[Row] = mapped_column(JSON)
    state: Mapped[str] = mapped_column(default=State.QUEUED, index=True)
    created: Mapped[float] = mapped_column(Double, default=time.time)
    holder: Mapped[str] = mapped_column(default="")
    lease: Mapped[float] = mapped_column(Double, default=0.0)
    """Until when it is held, or, if it is queued, counts as offered to the workers."""
    tries: Mapped[int] = mapped_column(default=0)
    """Starts since it last saved anything."""
    note: Mapped[str] = mapped_column(default="")
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int | None]
    rows: Mapped[int] = mapped_column(default=0)
    requests: Mapped[int] = mapped_column(default=0)
    size: Mapped[int] = mapped_column(BigInteger, default=0)
    report: Mapped[Row] = mapped_column(JSON, default=dict)
    question: Mapped[Row | None] = mapped_column(JSON)
    answer: Mapped[Row | None] = mapped_column(JSON)
    checkpoint: Mapped[Any] = mapped_column(JSON, nullable=True)
    cookies: Mapped[list[Row] | None] = mapped_column(JSON)


class JobRow(Base):
    __tablename__ = "job_rows"

    job: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    shelf: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    data: Mapped[Row] = mapped_column(JSON)


def create(session: Session, kind: str, owner: str, payer: str, title: str, parameters: Row) -> StoredJob:
    job = StoredJob(kind=kind, owner=owner, payer=payer, title=title, parameters=parameters)
    session.add(job)
    session.flush()
    return job


def find(session: Session, job_id: str, owner: str) -> StoredJob | None:
    return next(iter(owned(session, owner, StoredJob.id == job_id)), None)


def owned(session: Session, owner: str, *conditions: ColumnElement[bool]) -> list[StoredJob]:
    """The latest first, without their checkpoints."""
    query = select(StoredJob).where(StoredJob.owner == owner, *conditions).order_by(StoredJob.created.desc())
    return list(session.scalars(query.options(defer(StoredJob.checkpoint))))


def count(session: Session, *conditions: ColumnElement[bool]) -> int:
    return session.scalar(select(func.count()).select_from(StoredJob).where(*conditions)) or 0


def for_workers() -> ColumnElement[bool]:
    return StoredJob.state.in_(ACTIVE) & (StoredJob.owner != COMMAND_LINE) & (StoredJob.version <= VERSION)


def offer(session: Session) -> list[str]:
    """Jobs to put on the queue: new ones, those whose holder went silent, and those that the queue lost."""
    # A lease that ends later than any can was given before the clock was set back.
    due = for_workers() & ~StoredJob.lease.between(time.time(), time.time() + 3 * LEASE_SECONDS)
    if not count(session, due):
        return []
    offered = {"state": State.QUEUED, "holder": "", "lease": time.time() + LEASE_SECONDS}
    return list(session.scalars(update(StoredJob).where(due).values(offered).returning(StoredJob.id)))


def holders(session: Session) -> list[str]:
    return list(session.scalars(select(StoredJob.holder).filter_by(state=State.RUNNING)))


def release(session: Session, holder: str) -> None:
    """Queue a holder's job again, without waiting for the lease to run out."""
    held = update(StoredJob).filter_by(holder=holder, state=State.RUNNING)
    session.execute(held.values(state=State.QUEUED, holder="", lease=0))


def claim(session: Session, job_id: str, holder: str) -> StoredJob | None:
    """The job, unless it is not queued, as when another worker was quicker."""
    taken = {"state": State.RUNNING, "holder": holder, "lease": time.time() + LEASE_SECONDS}
    queued = update(StoredJob).filter_by(id=job_id, state=State.QUEUED)
    return session.scalar(queued.values(**taken, tries=StoredJob.tries + 1).returning(StoredJob))


def renew(session: Session, job_id: str, holder: str, /, **values: Any) -> None:
    """Extend the lease and set columns, or raise `LostError`."""
    held = update(StoredJob).filter_by(id=job_id, holder=holder, state=State.RUNNING)
    if not session.scalar(held.values(lease=time.time() + LEASE_SECONDS, **values).returning(StoredJob.id)):
        raise LostError


def append(session: Session, job_id: str, shelf: str, rows: Sequence[Row]) -> None:
    if rows:
        last = session.scalar(select(func.max(JobRow.number)).filter_by(job=job_id, shelf=shelf))
        numbered = enumerate(rows, 0 if last is None else last + 1)
        session.execute(
            insert(JobRow), [{"job": job_id, "shelf": shelf, "number": n, "data": row} for n, row in numbered]
        )


def revise(session: Session, job_id: str, rows: Mapping[int, Row]) -> None:
    if rows:
        session.execute(
            update(JobRow),
            [{"job": job_id, "shelf": RESULTS, "number": n, "data": row} for n, row in rows.items()],
        )


def rows(session: Session, job_id: str, start: int, most: int, shelf: str = RESULTS) -> list[Row]:
    query = select(JobRow.data).filter_by(job=job_id, shelf=shelf).where(JobRow.number >= start)
    return list(session.scalars(query.order_by(JobRow.number).limit(most)))


def all_rows(database: Database, job_id: str, shelf: str = RESULTS) -> Iterator[Row]:
    """In batches, so that neither memory nor a transaction lasts as long as a slow download."""
    start = 0
    while batch := database.call(rows, job_id, start, 500, shelf):
        yield from batch
        start += len(batch)


def reply(session: Session, job_id: str, answer: Row) -> bool:
    """Queue a waiting job again. Returns whether it was waiting."""
    waiting = update(StoredJob).filter_by(id=job_id, state=State.WAITING)
    values = {"state": State.QUEUED, "answer": answer, "question": None, "lease": 0, "note": ""}
    return session.scalar(waiting.values(values).returning(StoredJob.id)) is not None


def rename(session: Session, job_id: str, title: str) -> None:
    session.execute(update(StoredJob).filter_by(id=job_id).values(title=title))


def clear(session: Session, job_id: str, *shelves: str) -> None:
    """Empty these shelves, or else all that the job itself has filled."""
    which = JobRow.shelf.in_(shelves) if shelves else JobRow.shelf != EARLIER
    session.execute(delete(JobRow).filter_by(job=job_id).where(which))


def erase(session: Session, job_id: str) -> None:
    session.execute(delete(StoredJob).filter_by(id=job_id))


def export_owned(session: Session, owner: str) -> list[Row]:
    """A job's rows can be large, so the export gives their address."""
    return [
        {"title": job.title, "state": job.state, "rows": f"/api/jobs/{job.id}/result.jsonl"}
        for job in owned(session, owner)
    ]


def erase_owned(session: Session, owner: str) -> None:
    session.execute(delete(StoredJob).filter_by(owner=owner))
