"""Traffic and savings by day. No address of a page is kept, and no site is ever kept with a user.

Counts are only ever added to what is there, so several processes can write the same rows.
"""

from collections.abc import Collection
from datetime import date, timedelta
from typing import Literal, NamedTuple

from sqlalchemy import BigInteger, case, delete, func, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from monitor.ledger import Entries, Used
from pared.storage import retention
from pared.storage.database import Base, upsert

KEPT = timedelta(days=400)


class Traffic(Base):
    __tablename__ = "traffic"

    day: Mapped[date] = mapped_column(primary_key=True)
    owner: Mapped[str] = mapped_column(primary_key=True)
    side: Mapped[str] = mapped_column(primary_key=True)
    size: Mapped[int] = mapped_column(BigInteger)


class LinkTraffic(Base):
    """The counted link as a whole. It is apart from its users' rows, which they may erase."""

    __tablename__ = "link_traffic"

    day: Mapped[date] = mapped_column(primary_key=True)
    side: Mapped[str] = mapped_column(primary_key=True)
    size: Mapped[int] = mapped_column(BigInteger)


class KindTraffic(Base):
    __tablename__ = "traffic_by_kind"

    day: Mapped[date] = mapped_column(primary_key=True)
    owner: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    size: Mapped[int] = mapped_column(BigInteger)


class SiteTraffic(Base):
    __tablename__ = "traffic_by_site"

    day: Mapped[date] = mapped_column(primary_key=True)
    site: Mapped[str] = mapped_column(primary_key=True)
    size: Mapped[int] = mapped_column(BigInteger)


class Savings(Base):
    __tablename__ = "savings"

    day: Mapped[date] = mapped_column(primary_key=True)
    owner: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    responses: Mapped[int] = mapped_column(BigInteger)
    original: Mapped[int] = mapped_column(BigInteger)
    sent: Mapped[int] = mapped_column(BigInteger)


class Saved(NamedTuple):
    name: str
    responses: int
    original: int
    sent: int


def add(session: Session, entries: Entries, without: Collection[str] = ()) -> None:
    """Nothing is kept under the names of the users in `without`."""
    for whole, sizes in ((LinkTraffic, entries.link), (SiteTraffic, entries.sites)):
        _add_rows(session, whole, [(*key, size) for key, size in sizes.items()])
    for table, columns in (
        (Traffic, [entries.wire]),
        (KindTraffic, [entries.kinds]),
        (Savings, [entries.responses, entries.original, entries.sent]),
    ):
        keys = (key for key in columns[0] if key[1] not in without)
        _add_rows(session, table, [(*key, *(column[key] for column in columns)) for key in keys])


def used(session: Session, day: date, side: str) -> dict[str, tuple[int, int]]:
    """Each user's bytes on `day`, and in its month up to then."""
    on_day = func.sum(case((Traffic.day == day, Traffic.size), else_=0))
    rows = session.execute(
        select(Traffic.owner, on_day, func.sum(Traffic.size))
        .where(Traffic.side == side, Traffic.day.between(day.replace(day=1), day))
        .group_by(Traffic.owner)
    )
    return {owner: (int(today), int(month)) for owner, today, month in rows}


def link_used(session: Session, day: date, side: str, since: date) -> Used:
    """The link's bytes on `day`, and from `since` up to then."""
    on_day = func.sum(case((LinkTraffic.day == day, LinkTraffic.size), else_=0))
    totals = select(on_day, func.sum(LinkTraffic.size)).filter_by(side=side)
    today, period = session.execute(totals.where(LinkTraffic.day.between(since, day))).one()
    return Used(int(today or 0), int(period or 0))


def total(session: Session, since: date, side: str, owner: str | None = None) -> int:
    """Of one user, or of the whole link."""
    table: type[LinkTraffic | Traffic] = LinkTraffic if owner is None else Traffic
    query = select(func.sum(table.size)).where(table.side == side, table.day >= since)
    return int(session.scalar(query if owner is None else query.filter_by(owner=owner)) or 0)


def by_kind(session: Session, since: date, owner: str | None = None) -> dict[str, int]:
    query = select(KindTraffic.kind, func.sum(KindTraffic.size)).where(KindTraffic.day >= since)
    if owner is not None:
        query = query.filter_by(owner=owner)
    return {kind: int(size) for kind, size in session.execute(query.group_by(KindTraffic.kind))}


def by_site(session: Session, since: date, most: int) -> dict[str, int]:
    """The heaviest first."""
    total = func.sum(SiteTraffic.size)
    query = select(SiteTraffic.site, total).where(SiteTraffic.day >= since).group_by(SiteTraffic.site)
    rows = session.execute(query.order_by(total.desc(), SiteTraffic.site).limit(most))
    return {site: int(size) for site, size in rows}


def forget_sites(session: Session) -> None:
    session.execute(delete(SiteTraffic))


def saved(session: Session, by: Literal["day", "owner", "kind"], since: date) -> list[Saved]:
    """Totals from `since` on: the latest day first, or else whatever was sent the most."""
    group, sent = getattr(Savings, by), func.sum(Savings.sent)
    rows = session.execute(
        select(group, func.sum(Savings.responses), func.sum(Savings.original), sent)
        .where(Savings.day >= since)
        .group_by(group)
        .order_by(group.desc() if by == "day" else sent.desc(), group)
    )
    return [Saved(str(name), *map(int, counts)) for name, *counts in rows]


def forget_old(session: Session) -> None:
    forget(session, date.fromtimestamp(retention.cutoff(session, KEPT.total_seconds())))


def forget(session: Session, before: date) -> None:
    for table in Traffic, LinkTraffic, KindTraffic, SiteTraffic, Savings:
        session.execute(delete(table).where(table.day < before))


def _add_rows(session: Session, model: type[Base], rows: list[tuple[object, ...]]) -> None:
    if not rows:
        return
    table = Base.metadata.tables[model.__tablename__]
    insert = upsert(session, model)
    sums = {each.name: each + insert.excluded[each.name] for each in table.columns if not each.primary_key}
    session.execute(
        insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=sums),
        # Sorted, so that two writers lock rows in the same order and cannot deadlock.
        [dict(zip(table.columns.keys(), row, strict=True)) for row in sorted(rows)],
    )
