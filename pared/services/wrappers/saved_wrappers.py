"""The wrappers and plans that users have saved, each as the text of its file."""

from typing import Literal

from sqlalchemy import Text, delete, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from extractors.wrappers import Wrapper, WrapperError
from pared.storage.database import Base

KEPT = 200
"""One owner may keep this many wrappers, and as many plans."""

type Kind = Literal["wrapper", "plan"]
KINDS: tuple[Kind, ...] = ("plan", "wrapper")


class SavedWrapper(Base):
    __tablename__ = "designs"

    owner: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    text: Mapped[str] = mapped_column(Text)


def names(session: Session, owner: str, kind: Kind | None = None) -> list[str]:
    query = select(SavedWrapper.name).filter_by(owner=owner).order_by(SavedWrapper.name)
    return list(session.scalars(query.filter_by(kind=kind) if kind else query))


def read(session: Session, owner: str, kind: Kind, name: str) -> str | None:
    return session.scalar(select(SavedWrapper.text).filter_by(owner=owner, kind=kind, name=name))


def name_of(session: Session, owner: str, wrapper: Wrapper) -> str | None:
    same = select(SavedWrapper.name).filter_by(owner=owner, kind="wrapper", text=wrapper.written())
    return session.scalar(same.limit(1))


def write(session: Session, owner: str, kind: Kind, name: str, text: str) -> None:
    if len(set(names(session, owner, kind)) - {name}) >= KEPT:
        raise WrapperError(f"You may keep {KEPT} {kind}s. Delete one first.")
    session.merge(SavedWrapper(owner=owner, kind=kind, name=name, text=text))


def erase(session: Session, owner: str, kind: Kind, name: str) -> None:
    session.execute(delete(SavedWrapper).filter_by(owner=owner, kind=kind, name=name))


def export_owned(session: Session, owner: str) -> list[dict[str, str]]:
    found = session.scalars(
        select(SavedWrapper).filter_by(owner=owner).order_by(SavedWrapper.kind, SavedWrapper.name)
    )
    return [{"kind": each.kind, "name": each.name, "file": each.text} for each in found]


def erase_owned(session: Session, owner: str) -> None:
    session.execute(delete(SavedWrapper).filter_by(owner=owner))
