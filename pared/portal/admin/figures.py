"""What the operator is shown. The dashboard, the JSON API and `pared status` all present these models."""

from datetime import timedelta

from pydantic import BaseModel, Field

from extractors.levels import Level
from monitor.policy import Side
from pared.link import near_end
from pared.portal.components import Components
from pared.portal.controls import Controls
from pared.portal.plan_status import PlanStatus, plan_status
from pared.users import usage


class LinkStatus(BaseModel):
    """Rates are means over the last ten seconds, both directions together."""

    level: Level = Field(description="The highest now imposed on anyone, else the default.")
    common_level: Level = Field(description="The level in force for everyone.")
    rate_bps: int = Field(description="On the capped link, by the chosen source.")
    cap_bps: int | None
    side: Side = Field(description="Which side is capped.")
    client_bps: int
    origin_bps: int
    packets_per_second: float
    connections_per_second: float
    users: int = Field(description="Seen in the last minute.")
    dropped_packets: int = Field(description="Missed by packet capture since the start.")
    source: str
    problem: str = Field(description="Why the source's last reading is incomplete, if it is.")
    processes: int = Field(description="How many share the cap.")
    link: near_end.Status | None = Field(description="At a near end, its link. Counts are since the start.")
    near_ends: list[str] = Field(description="At a far end, those that are connected.")
    plan: PlanStatus | None


class Moment(BaseModel):
    time: float = Field(description="Seconds since 1970.")
    rate_bps: int
    level: Level


class Saving(BaseModel):
    name: str
    responses: int
    original: int = Field(description="Bytes as origins sent them. What was never fetched is not known.")
    sent: int = Field(description="What they took on the capped side.")


class Savings(BaseModel):
    by_day: list[Saving]
    by_type: list[Saving]
    by_user: list[Saving]


class User(BaseModel):
    name: str
    imposed: Level | None
    reason: str
    today: int = Field(description="Bytes on the capped side.")
    month: int
    daily: int | None = Field(description="The allowance in force.")
    monthly: int | None
    own_allowance: bool


def status(proxy: Components) -> LinkStatus:
    now, levels = proxy.governor.status(), proxy.ladder.levels
    same = {name: getattr(now, name) for name in LinkStatus.model_fields if hasattr(now, name)}
    return LinkStatus(
        level=levels[now.rank],
        common_level=levels[now.common_rank],
        side=proxy.governor.policy.side,
        link=proxy.pair_status.link,
        near_ends=proxy.pair_status.near_ends,
        plan=plan_status(proxy.governor),
        **same,
    )


def history(controls: Controls) -> list[Moment]:
    return [
        Moment(time=round(point.time, 1), rate_bps=point.rate_bps, level=controls.ladder.levels[point.rank])
        for point in controls.governor.history
    ]


async def savings(controls: Controls, days: int) -> Savings:
    await controls.save()
    since = controls.governor.ledger.today - timedelta(days=days - 1)
    by_day, by_type, by_user = [
        [Saving(**row._asdict()) for row in await controls.database.run(usage.saved, by, since)]
        for by in ("day", "kind", "owner")
    ]
    return Savings(by_day=by_day, by_type=by_type, by_user=by_user)


def users(controls: Controls) -> list[User]:
    """Those seen this month or given an allowance, the heaviest today first."""
    governor, found = controls.governor, []
    for name in sorted(governor.ledger.users | governor.policy.allowances.keys()):
        demand, used = governor.demand(name), governor.ledger.used(name)
        allowance = governor.policy.allowance_of(name)
        found.append(
            User(
                name=name,
                imposed=controls.ladder.levels[demand.rank] if demand.rank else None,
                reason=demand.reason,
                today=used.today,
                month=used.month,
                daily=allowance.daily,
                monthly=allowance.monthly,
                own_allowance=name in governor.policy.allowances,
            )
        )
    return sorted(found, key=lambda user: (-user.today, -user.month))
