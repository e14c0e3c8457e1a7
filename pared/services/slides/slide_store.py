"""Published decks, and the blocks that students keep. A kept block is a copy, so it outlives its deck."""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import JSON, Text, delete, func, insert, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from extractors.views.slides.layout import Layout
from pared.storage.database import Base

LAYOUT = "layout"
"""The part of a slide that is JSON. The others are pictures."""
WHOLE = "whole"
MOST_NOTES = 5000
GONE = -1
"""The block of a note on something that its deck no longer shows."""
_LAYOUT = TypeAdapter(Layout)


class Deck(Base):
    __tablename__ = "decks"

    name: Mapped[str] = mapped_column(primary_key=True)
    title: Mapped[str] = mapped_column(Text)
    edition: Mapped[str]
    """Changes when the deck is replaced."""
    headings: Mapped[list[str]] = mapped_column(JSON)
    """One for each slide."""


class DeckAsset(Base):
    __tablename__ = "slide_parts"

    deck: Mapped[str] = mapped_column(primary_key=True)
    slide: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    data: Mapped[bytes]


class Note(Base):
    __tablename__ = "slide_notes"

    owner: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    deck: Mapped[str]
    deck_title: Mapped[str] = mapped_column(Text)
    slide: Mapped[int]
    block: Mapped[int]
    text: Mapped[str] = mapped_column(Text)
    picture: Mapped[bytes | None]
    note: Mapped[str] = mapped_column(Text)


class Content(NamedTuple):
    text: str
    picture: bytes | None

    def key(self, deck: str, slide: int, repeat: int = 0) -> str:
        """`repeat` counts the earlier blocks of the slide that have the same content."""
        place = f"{deck} {slide}{f'.{repeat}' if repeat else ''}"
        return hashlib.sha256(f"{place} {self.text}\0".encode() + (self.picture or b"")).hexdigest()[:24]

    @property
    def digest(self) -> str:
        return self.key("", 0)


def layout(session: Session, deck: str, slide: int) -> Layout | None:
    stored = part(session, deck, slide, LAYOUT)
    return None if stored is None else _LAYOUT.validate_json(stored)


def contents(session: Session, deck: str, slide: int) -> list[tuple[str, Content]]:
    """What each block shows, with the key of a note on it. The whole slide is block 0."""
    if (found := layout(session, deck, slide)) is None:
        return []
    shown = [
        Content(block.text, part(session, deck, slide, str(number or WHOLE)) if block.has_picture else None)
        for number, block in enumerate([found.whole, *found.blocks])
    ]
    return [(each.key(deck, slide, shown[:at].count(each)), each) for at, each in enumerate(shown)]


def publish(
    session: Session, name: str, title: str, slides: Iterable[tuple[str, Mapping[str, bytes]]]
) -> None:
    """Each slide is its heading and its parts. A deck of the same name is replaced."""
    withdraw(session, name)
    headings = []
    for number, (heading, parts) in enumerate(slides, 1):
        rows = [{"deck": name, "slide": number, "name": part, "data": data} for part, data in parts.items()]
        session.execute(insert(DeckAsset), rows)
        headings.append(heading)
    session.add(Deck(name=name, title=title, edition=secrets.token_hex(4), headings=headings))
    _move_notes(session, name, title, len(headings))


def _move_notes(session: Session, deck: str, title: str, slides: int) -> None:
    """Each note goes to the nearest block that shows what it was written on, if there still is one."""
    owners = session.scalars(select(Note.owner).filter_by(deck=deck).distinct()).all()
    places = defaultdict(list)
    for slide in range(1, slides + 1) if owners else ():
        for block, (key, content) in enumerate(contents(session, deck, slide)):
            places[content.digest].append((slide, block, key))
    for owner in owners:
        own = select(Note.__table__).filter_by(owner=owner, deck=deck).order_by(Note.slide, Note.block)
        rows, taken = [dict(row) for row in session.execute(own).mappings()], set[str]()
        for row in rows:
            alike = places[Content(row["text"], row["picture"]).digest]
            free = [place for place in alike if place[2] not in taken]
            distances = [(abs(slide - row["slide"]), abs(block - row["block"])) for slide, block, _ in free]
            if free:
                row["slide"], row["block"], row["key"] = free[distances.index(min(distances))]
                row["deck_title"] = title
            else:
                row["block"], row["key"] = GONE, secrets.token_hex(12)
            taken.add(row["key"])
        session.execute(delete(Note).filter_by(owner=owner, deck=deck))
        session.execute(insert(Note), rows)


def withdraw(session: Session, name: str) -> bool:
    """Whether there was such a deck."""
    session.execute(delete(DeckAsset).filter_by(deck=name))
    return session.scalar(delete(Deck).filter_by(name=name).returning(Deck.name)) is not None


def decks(session: Session) -> list[Deck]:
    return list(session.scalars(select(Deck).order_by(Deck.name)))


def deck(session: Session, name: str) -> Deck | None:
    return session.get(Deck, name)


def part(session: Session, deck: str, slide: int, name: str) -> bytes | None:
    return session.scalar(select(DeckAsset.data).filter_by(deck=deck, slide=slide, name=name))


def keep(session: Session, note: Note) -> bool:
    """False if its owner has too many."""
    others = select(func.count()).where(Note.owner == note.owner, Note.key != note.key)
    if (session.scalar(others) or 0) >= MOST_NOTES:
        return False
    session.merge(note)
    return True


def note(session: Session, owner: str, key: str) -> Note | None:
    return session.get(Note, (owner, key))


def notes(session: Session, owner: str) -> list[Note]:
    return list(
        session.scalars(select(Note).filter_by(owner=owner).order_by(Note.deck, Note.slide, Note.block))
    )


def erase_note(session: Session, owner: str, key: str) -> None:
    session.execute(delete(Note).filter_by(owner=owner, key=key))


def export_owned(session: Session, owner: str) -> list[dict[str, object]]:
    return [
        {"deck": each.deck_title, "slide": each.slide, "text": each.text, "note": each.note}
        for each in notes(session, owner)
    ]


def erase_owned(session: Session, owner: str) -> None:
    session.execute(delete(Note).filter_by(owner=owner))
