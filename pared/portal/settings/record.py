"""What pared keeps about one user: to show it, to export it and to erase it."""

from collections.abc import Callable
from datetime import date
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from pared.portal.caller import LOGIN
from pared.portal.components import Components
from pared.portal.controls import write_allowance
from pared.storage import cache_keys, documents
from pared.users import consent, device_keys, interception, preference_store, screens
from pared.users.consent_holders import Client
from pared.users.preferences import Preferences
from pared.users.screens import Screen
from pared.users.usage import KindTraffic, Savings, Traffic, by_kind


class UsageTotals(BaseModel):
    used: int = Field(0, description="Bytes on the link that the operator meters.")
    saved: int = Field(0, description="Bytes spared on that link. What was never fetched is not known.")


class Record(BaseModel):
    format: int = 1
    user: str
    preferences: Preferences
    trusting: list[str] = Field(description="The browsers and apps that trust the proxy's certificate.")
    screens: dict[str, Screen] = Field(description="The measured width and density of each device.")
    today: UsageTotals
    month: UsageTotals
    days: dict[date, UsageTotals]
    kinds: dict[str, int] = Field({}, description="The bytes of each kind of traffic, over all those days.")
    belongings: dict[str, list[Any]] = Field(
        {}, description="What the portal's services keep for this login or device."
    )


async def read_record(proxy: Components, client: Client) -> Record:
    user = client.user
    await proxy.controls.save()
    days = await proxy.database.run(_days, user, proxy.governor.policy.side)
    today = proxy.governor.ledger.today
    month = [use for day, use in days.items() if day >= today.replace(day=1)]
    return Record(
        user=user,
        preferences=await proxy.consents.preferences(client),
        trusting=await proxy.interception.trusting(user),
        screens=await proxy.screens.measured(user),
        today=days.get(today, UsageTotals()),
        month=UsageTotals(used=sum(use.used for use in month), saved=sum(use.saved for use in month)),
        days=days,
    )


async def whole_record(proxy: Components, client: Client, owner: str) -> Record:
    record = await read_record(proxy, client)
    record.kinds = await proxy.database.run(by_kind, date.min, client.user)
    record.belongings = await proxy.database.run(proxy.export_user_data, owner)
    return record


async def erase_record(proxy: Components, client: Client, owner: str) -> None:
    """Bytes that count towards a running allowance stay, or erasing would refill it."""
    user = client.user
    allowance, today = proxy.governor.policy.allowance_of(user), proxy.governor.ledger.today
    kept_from = today.replace(day=1) if allowance.monthly else today if allowance.daily else date.max
    await proxy.consents.change(client, lambda _: Preferences())
    await proxy.interception.forget(user)
    await proxy.screens.forget(user)
    await proxy.pipeline.origins.erase(user)
    await proxy.controls.save()
    for each in {owner, user}:
        await proxy.database.run(proxy.erase_user_data, each)
    await proxy.database.run(erase_stored, user, kept_from)


def erase_stored(session: Session, user: str, kept_from: date = date.max) -> None:
    for kind in (preference_store.KIND, consent.KIND, interception.KIND, screens.KIND, cache_keys.KIND):
        documents.erase(session, kind, user)
    for table in (Savings, KindTraffic):
        session.execute(delete(table).filter_by(owner=user))
    session.execute(delete(Traffic).where(Traffic.owner == user, Traffic.day < kept_from))


def erase_login(session: Session, name: str, erase_user_data: Callable[[Session, str], None]) -> None:
    """Erases all that is kept for a login or a WireGuard device that is being removed."""
    erase_user_data(session, LOGIN + name)
    erase_stored(session, LOGIN + name)
    write_allowance(session, LOGIN + name, None)


def remove_device(session: Session, name: str, erase_user_data: Callable[[Session, str], None]) -> None:
    """Raises `ValueError` if there is none."""
    device_keys.remove(session, name)
    erase_login(session, name, erase_user_data)


def _days(session: Session, user: str, side: str) -> dict[date, UsageTotals]:
    used = select(Traffic.day, Traffic.size).filter_by(owner=user, side=side)
    saved = select(Savings.day, func.sum(Savings.original - Savings.sent)).filter_by(owner=user)
    days = {day: UsageTotals(used=size) for day, size in session.execute(used)}
    for day, size in session.execute(saved.group_by(Savings.day)):
        days.setdefault(day, UsageTotals()).saved = max(0, int(size))
    return dict(sorted(days.items()))
