"""The limits that an operator can change while pared runs; it keeps them, and usage, in the database.

A limit comes from the configuration or from the dashboard, whichever changed it last: a stored change
remembers the configured value that it replaced, and lapses when the configuration says something else.
"""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import Any

from pydantic import BaseModel, ConfigDict
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from extractors.levels import Ladder
from monitor.governor import Governor
from monitor.hours import Hours
from monitor.ledger import Entries, Used
from monitor.plan import Adjustment, Plan
from monitor.policy import Allowance, Side
from pared.http.traffic_kinds import Kind
from pared.portal.caller import LOGIN
from pared.portal.limits import Limits, Schedule, Size
from pared.storage import documents
from pared.storage.database import Database
from pared.users import accounts, device_keys, usage

log = logging.getLogger(__name__)

KIND = "limits"
MOST_ADJUSTMENTS = 1000  # older ones are of periods long past
SAVE_EVERY = 2  # seconds; a crash loses at most this much counting


class LimitChanges(Limits):
    """Only the fields that are given change. Amounts are bits a second and bytes, or text with a unit."""

    model_config = ConfigDict(extra="forbid")


class OwnAllowance(BaseModel):
    """One user's allowances, in place of the general ones. Only those given change. Null is unlimited."""

    model_config = ConfigDict(extra="forbid")

    daily: Size = None
    monthly: Size = None


class Controls:
    """The governor's policy as configured and stored. Constructing it reads the database."""

    def __init__(self, governor: Governor, database: Database, ladder: Ladder, configured: Limits) -> None:
        self.governor, self.database, self.ladder = governor, database, ladder
        self._configured = configured.model_dump(mode="json", include=set(Limits.model_fields))
        self._lock, self._adjusting = asyncio.Lock(), asyncio.Lock()
        self._may_have_sites, self.failing = True, False
        """Whether the last regular save failed."""
        self.limits = Limits.model_validate(self._configured)
        self.servers: dict[str, Kind] = {}
        """The operator's own names of servers, and what their traffic is for."""
        self._check(LimitChanges())
        self._apply(*database.call(self._read))
        ledger, side = governor.ledger, governor.policy.side
        ledger.restore(ledger.today, side, *database.call(_used, ledger.today, side, ledger.period.start))

    def conflicts(self, changes: LimitChanges) -> dict[str, str]:
        """The limits that would contradict others after these changes, and why."""
        limits, found = self.limits.model_copy(update=changes.model_dump(exclude_unset=True)), {}
        if self.ladder.rank(limits.floor) > self.ladder.rank(limits.ceiling):
            found["floor"] = f"the floor ({limits.floor}) is above the ceiling ({limits.ceiling})"
        for name in ("updates", "backup"):
            if getattr(limits, name) is Schedule.UNBILLED and not limits.unbilled_hours:
                found[name] = f"{name} can be left for the unbilled hours only if unbilled-hours names some"
        return found

    async def change(self, changes: LimitChanges) -> None:
        """Raises ValueError, and changes nothing, if there are `conflicts`."""
        async with self._lock:
            self._check(changes)
            await self.database.run(self._write, changes.model_dump(mode="json", exclude_unset=True))
        await self.save()

    async def allow(self, user: str, allowance: OwnAllowance | None) -> None:
        """Change the allowances that are given or, with None, give `user` the general ones again."""
        async with self._lock:
            await self.database.run(write_allowance, user, allowance)
        await self.save()

    async def top_up(self, size: int | None) -> None:
        """Adds to this period's plan or, with None, takes all its top-ups back."""
        await self._adjust(lambda _used, topped_up: {"top_up": -topped_up if size is None else size})

    async def correct(self, billed: int) -> None:
        """Makes the use of this period so far what the carrier says it is."""
        await self._adjust(lambda used, _topped_up: {"correction": billed - used})

    async def _adjust(self, amounts: Callable[[int, int], dict[str, int]]) -> None:
        async with self._adjusting:
            await self.save()
            ledger, plan = self.governor.ledger, self.governor.policy.plan
            if plan is None or (budget := self.governor.rationing.budget) is None:
                raise ValueError("there is no data plan; set one first")
            used, topped_up = budget.used_before + ledger.link.today, budget.size - plan.size
            await self.database.run(_add_adjustment, Adjustment(ledger.today, **amounts(used, topped_up)))
            await self.save()

    async def save(self) -> None:
        """Store what was counted, and take up what this or another process has stored."""
        # Shielded: a transaction that has begun ends in its thread whatever happens to the caller.
        await asyncio.shield(self._save())

    async def run(self) -> None:
        """Save regularly until cancelled. While the database fails, counts wait and the last limits hold."""
        tidied = None
        while True:
            await asyncio.sleep(SAVE_EVERY)
            try:
                await self.save()
                if tidied != (today := self.governor.ledger.today):
                    await self.database.run(usage.forget_old)
                tidied, self.failing = today, False
            except SQLAlchemyError as error:
                if not self.failing:
                    log.warning("Cannot store usage, and will keep trying: %s", error.__cause__ or error)
                self.failing = True

    async def _save(self) -> None:
        async with self._lock:
            ledger, side = self.governor.ledger, self.governor.policy.side
            self.governor.books.enter()
            day, entries = ledger.today, ledger.take()
            try:
                await self.database.run(_add_usage, entries)
            except Exception:
                ledger.put_back(entries)
                raise
            self._apply(*await self.database.run(self._read))
            ledger.restore(day, side, *await self.database.run(_used, day, side, ledger.period.start))
            if self._may_have_sites and not self.limits.site_totals:
                await self.database.run(usage.forget_sites)
            self._may_have_sites = self.limits.site_totals

    def _check(self, changes: LimitChanges) -> None:
        if found := self.conflicts(changes):
            raise ValueError("; ".join(found.values()))

    def _read(self, session: Session) -> tuple[Limits, dict[str, Allowance], tuple[Adjustment, ...]]:
        stored = documents.read(session, KIND, "changes") or {}
        live = {name: each for name, each in stored.items() if each["replaces"] == self._configured.get(name)}
        if live != stored:
            documents.write(session, KIND, "changes", live)
        limits = Limits.model_validate(
            self._configured | {name: each["value"] for name, each in live.items()}
        )
        allowances = documents.read(session, KIND, "allowances") or {}
        general = Allowance(limits.daily_allowance, limits.monthly_allowance)
        adjustments = tuple(
            Adjustment(date.fromisoformat(day), *amounts)
            for day, *amounts in documents.read(session, KIND, "adjustments") or ()
        )
        return limits, {user: replace(general, **own) for user, own in allowances.items()}, adjustments

    def _write(self, session: Session, values: dict[str, Any]) -> None:
        changes = {
            name: {"value": value, "replaces": self._configured[name]} for name, value in values.items()
        }
        documents.write(session, KIND, "changes", documents.lock(session, KIND, "changes", {}) | changes)

    def _apply(
        self, limits: Limits, allowances: dict[str, Allowance], adjustments: tuple[Adjustment, ...]
    ) -> None:
        # A stored floor can meet a ceiling that was configured later. The ceiling holds.
        floor = min(limits.floor, limits.ceiling, key=self.ladder.rank)
        self.limits = limits.model_copy(update={"floor": floor})
        self.servers = (
            dict.fromkeys(limits.video_server, Kind.VIDEO)
            | dict.fromkeys(limits.backup_server, Kind.BACKUP)
            | dict.fromkeys(limits.update_server, Kind.UPDATES)
        )
        size = limits.data_plan
        policy = replace(
            self.governor.policy,
            cap_bps=limits.cap,
            floor=self.ladder.rank(floor),
            ceiling=self.ladder.rank(limits.ceiling),
            allowance=Allowance(limits.daily_allowance, limits.monthly_allowance),
            allowances=allowances,
            plan=Plan(size, limits.billing_day, limits.run_over, adjustments) if size else None,
            unbilled=Hours.parse(limits.unbilled_hours),
            keeps_sites=limits.site_totals,
        )
        if policy != self.governor.policy:
            self.governor.configure(policy)


def has_login(session: Session, name: str) -> bool:
    """A WireGuard device counts as a login."""
    return any(documents.read(session, kind, name) for kind in (accounts.KIND, device_keys.KIND))


def _add_usage(session: Session, entries: Entries) -> None:
    """A login's last bytes may be counted after it was removed. They then count for the link alone."""
    logins = {
        user for _, user, _ in (*entries.wire, *entries.responses, *entries.kinds) if user.startswith(LOGIN)
    }
    usage.add(session, entries, {user for user in logins if not has_login(session, user.removeprefix(LOGIN))})


def _used(session: Session, day: date, side: Side, since: date) -> tuple[dict[str, tuple[int, int]], Used]:
    return usage.used(session, day, side), usage.link_used(session, day, side, since)


def _add_adjustment(session: Session, new: Adjustment) -> None:
    stored = documents.lock(session, KIND, "adjustments", [])
    documents.write(session, KIND, "adjustments", [*stored, [str(new.day), *new[1:]]][-MOST_ADJUSTMENTS:])


def write_allowance(session: Session, user: str, allowance: OwnAllowance | None) -> None:
    allowances = documents.lock(session, KIND, "allowances", {})
    own = allowances.pop(user, {})
    if allowance is not None:
        allowances[user] = own | allowance.model_dump(exclude_unset=True)
    documents.write(session, KIND, "allowances", allowances)
