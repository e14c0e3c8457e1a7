"""The table of kept pages and queued downloads, and its limits.

A page's content is in the database. A download's is a file, which `runner` deletes once its row is gone.
An item's request, with any cookies, is stored only while the item waits.
"""

import json
import secrets
import time
from collections.abc import Collection
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Dialect,
    Double,
    ForeignKey,
    Text,
    TypeDecorator,
    and_,
    delete,
    func,
    or_,
    select,
    update,
)
from sqlalchemy.orm import Mapped, Session, mapped_column

from monitor.units import format_size
from pared.services.later.visits import LONGEST_URL, Offer, Order
from pared.storage import retention
from pared.storage.database import Base
from pared_i18n.messages import Message

DAY = 86_400
MOST_PAGES, PAGE_BYTES, ALL_PAGE_BYTES = 500, 200_000_000, 2_000_000_000
MOST_AUTOMATIC = 30
"""Pages from an outage that may wait for one user."""
MOST_DOWNLOADS, DOWNLOAD_BYTES = 20, 50_000_000_000
PAGE_SECONDS, DOWNLOAD_SECONDS, AUTOMATIC_SECONDS = 365 * DAY, 30 * DAY, 7 * DAY
"""For how long items are kept. The last is for pages from an outage that nobody has looked for."""
LEASE_SECONDS = 15
LONGEST_DELAY = 600
UNCLAIMED = "ticket:"
"""Begins the owner of an outage's page until a device follows the link on the error page."""


class Kind(StrEnum):
    PAGE = "page"
    DOWNLOAD = "download"


class State(StrEnum):
    WAITING = "waiting"
    READY = "ready"
    FAILED = "failed"


class LimitError(ValueError):
    """The message is a sentence for the user."""


class _StoredMessage(TypeDecorator[Message]):
    """A message with its template, so that it can be shown in any language. None is stored as empty text."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Message | None, dialect: Dialect) -> str:
        return json.dumps(_flattened(value)) if value else ""

    def process_result_value(self, value: str | None, dialect: Dialect) -> Message | None:
        return _restored(json.loads(value)) if value else None


def _flattened(value: Any) -> Any:
    if not isinstance(value, Message):
        return value
    return [value.template, {name: _flattened(each) for name, each in value.values.items()}]


def _restored(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    return Message(value[0], **{name: _restored(each) for name, each in value[1].items()})


class Item(Base):
    __tablename__ = "later_items"

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: secrets.token_hex(12))
    kind: Mapped[str]
    owner: Mapped[str] = mapped_column(index=True)
    payer: Mapped[str] = mapped_column(index=True)
    """The user to whom its bytes are counted. Limits apply to payers, since anyone can get a new cookie."""
    state: Mapped[str] = mapped_column(index=True, default=State.WAITING.value)
    url: Mapped[str] = mapped_column(Text)
    title: Mapped[str] = mapped_column(Text, default="")
    note: Mapped[Message | None] = mapped_column(_StoredMessage, nullable=False, default=None)
    media_type: Mapped[str] = mapped_column(default="")
    coding: Mapped[str] = mapped_column(default="")
    size: Mapped[int] = mapped_column(BigInteger, default=0)
    is_automatic: Mapped[bool] = mapped_column(default=False)
    """Whether an outage brought it here, and its user has not looked for it yet."""
    created: Mapped[float] = mapped_column(Double, default=lambda: time.time())
    ended: Mapped[float | None] = mapped_column(Double)
    due: Mapped[float] = mapped_column(Double, default=0)
    lease: Mapped[float] = mapped_column(Double, default=0)
    restarts: Mapped[int] = mapped_column(default=0)
    """How often a download has begun at its first byte."""
    validator: Mapped[str] = mapped_column(Text, default="")
    """The `If-Range` with which a download goes on."""
    request: Mapped[Any] = mapped_column(JSON(none_as_null=True), nullable=True)

    @property
    def order(self) -> Order:
        return Order.from_json(self.request)


class Content(Base):
    __tablename__ = "later_contents"

    item: Mapped[str] = mapped_column(ForeignKey("later_items.id", ondelete="CASCADE"), primary_key=True)
    data: Mapped[bytes]


def add(session: Session, owner: str, offer: Offer, *, automatic: bool = False, due: float = 0) -> None:
    """An address that already waits is not added twice. Raises `LimitError`."""
    url, file = offer.order.visit.url, offer.file
    if len(url) > LONGEST_URL:
        raise LimitError(Message("That address is too long."))
    kind = (Kind.DOWNLOAD if file else Kind.PAGE).value
    same = Item.owner == owner, Item.url == url, Item.kind == kind
    session.execute(delete(Item).where(*same, Item.state == State.FAILED))
    if waiting := session.scalar(select(Item).where(*same, Item.state == State.WAITING)):
        if not automatic:
            waiting.request, waiting.is_automatic, waiting.due = offer.order.to_json(), False, due
        return
    _check_limits(session, offer, kind, automatic)
    item = Item(kind=kind, owner=owner, payer=offer.user, url=url, is_automatic=automatic, due=due)
    item.request = offer.order.to_json()
    if file:
        item.title, item.size, item.media_type = file.name, file.size, file.media_type
    session.add(item)


def _check_limits(session: Session, offer: Offer, kind: str, automatic: bool) -> None:
    own = Item.payer == offer.user, Item.kind == kind
    count, size = _totals(session, *own)
    most, room = (MOST_DOWNLOADS, DOWNLOAD_BYTES) if offer.file else (MOST_PAGES, PAGE_BYTES)
    if count >= most or size + (offer.file.size if offer.file else 0) > room:
        limit = {"most": most, "size": format_size(room)}
        raise LimitError(
            Message("The limit is %(most)s of these, and %(size)s in all. Remove one first.", **limit)
        )
    if not offer.file and _totals(session, Item.kind == kind)[1] >= ALL_PAGE_BYTES:
        raise LimitError(Message("The proxy's room for kept pages is full. Remove some of yours first."))
    if automatic and _totals(session, *own, Item.is_automatic, _waits())[0] >= MOST_AUTOMATIC:
        raise LimitError(Message("Too many pages already wait for you."))


def _totals(session: Session, *conditions: Any) -> tuple[int, int]:
    query = select(func.count(), func.coalesce(func.sum(Item.size), 0))
    count, size = session.execute(query.where(Item.state != State.FAILED, *conditions)).one()
    return count, int(size)


def _waits() -> Any:
    return Item.state == State.WAITING


def claim(session: Session, owner: str, ticket: str, offer: Offer | None) -> None:
    """Gives an outage's page to `owner`. If it still waits, it is now fetched as `offer` says."""
    session.execute(update(Item).filter_by(owner=UNCLAIMED + ticket).values(owner=owner, is_automatic=False))
    if offer:
        waiting = update(Item).filter_by(owner=owner, url=offer.order.visit.url, kind=Kind.PAGE.value)
        session.execute(waiting.where(_waits()).values(request=offer.order.to_json(), is_automatic=False))


def withdraw(session: Session, owner: str, url: str) -> None:
    """Forgets an outage's page that still waits, since its user has now seen it."""
    session.execute(delete(Item).filter_by(owner=owner, url=url, is_automatic=True).where(_waits()))


def owned(session: Session, owner: str) -> list[Item]:
    return list(session.scalars(select(Item).filter_by(owner=owner).order_by(Item.created.desc())))


def ready(session: Session, owner: str, item_id: str) -> tuple[Item, bytes | None] | None:
    """A finished item of this owner's, with its content unless it is a download."""
    item = session.scalar(select(Item).filter_by(id=item_id, owner=owner, state=State.READY.value))
    if item is None:
        return None
    item.is_automatic = False
    return item, session.scalar(select(Content.data).filter_by(item=item_id))


def remove(session: Session, owner: str, item_id: str) -> None:
    session.execute(delete(Item).filter_by(id=item_id, owner=owner))


def downloads(session: Session) -> list[Item]:
    """Those that have a file, or will have one."""
    return list(session.scalars(select(Item).where(Item.kind == Kind.DOWNLOAD, Item.state != State.FAILED)))


def due_items(session: Session) -> list[Item]:
    """Those that wait and may be tried now. A time too far ahead was set by a clock that was wrong."""
    now = time.time()
    is_due = or_(Item.due <= now, Item.due > now + 2 * LONGEST_DELAY)
    return list(session.scalars(select(Item).where(_waits(), is_due).order_by(Item.due, Item.created)))


def take(session: Session, item_id: str) -> Item | None:
    """The item as it is now, unless another machine is fetching it."""
    now = time.time()
    is_free = or_(Item.lease <= now, Item.lease > now + 2 * LEASE_SECONDS)
    leased = update(Item).where(Item.id == item_id, _waits(), is_free).values(lease=now + LEASE_SECONDS)
    return session.scalar(leased.returning(Item))


def renew(session: Session, item_ids: Collection[str]) -> set[str]:
    """Extends these items' leases, and gives those that still exist."""
    leased = update(Item).where(Item.id.in_(item_ids)).values(lease=time.time() + LEASE_SECONDS)
    return set(session.scalars(leased.returning(Item.id)))


def change(session: Session, item_id: str, /, **values: Any) -> None:
    session.execute(update(Item).filter_by(id=item_id).values(**values))


def hurry(session: Session) -> None:
    session.execute(update(Item).where(_waits(), Item.due > 0).values(due=0))


def end(session: Session, item_id: str, state: State, content: bytes | None = None, /, **values: Any) -> None:
    """A page that is ready takes the place of its owner's earlier copies."""
    ended = update(Item).where(Item.id == item_id, _waits())
    item = session.scalar(
        ended.values(state=state.value, ended=time.time(), request=None, **values).returning(Item)
    )
    if item and content is not None:
        session.add(Content(item=item_id, data=content))
        earlier = delete(Item).filter_by(owner=item.owner, url=item.url, kind=item.kind)
        session.execute(earlier.where(Item.id != item_id))


def expire(session: Session) -> None:
    """What nobody has looked for goes on the day. Other items are safe from a clock that runs ahead."""
    if not session.scalar(select(Item.id).limit(1)):
        return
    session.execute(delete(Item).where(Item.is_automatic, Item.created < time.time() - AUTOMATIC_SECONDS))
    for kind, seconds in ((Kind.PAGE, PAGE_SECONDS), (Kind.DOWNLOAD, DOWNLOAD_SECONDS)):
        last_change = func.coalesce(Item.ended, Item.created)
        session.execute(
            delete(Item).where(Item.kind == kind, last_change < retention.cutoff(session, seconds))
        )


def export_owned(session: Session, owner: str) -> list[dict[str, Any]]:
    return [
        {
            "kind": item.kind,
            "url": item.url,
            "title": item.title,
            "state": item.state,
            "bytes": item.size,
            "asked": datetime.fromtimestamp(item.created, UTC).isoformat(timespec="seconds"),
            "holds_cookies": bool(item.request) and any(visit.credentials for visit in item.order.visits),
            "file": f"/later/items/{item.id}?save=1" if item.state == State.READY else None,
        }
        for item in owned(session, owner)
    ]


def erase_owned(session: Session, owner: str) -> None:
    """For an address, these are the pages from an outage that no device has claimed."""
    is_unclaimed = and_(Item.payer == owner, Item.owner.startswith(UNCLAIMED))
    session.execute(delete(Item).where(or_(Item.owner == owner, is_unclaimed)))
