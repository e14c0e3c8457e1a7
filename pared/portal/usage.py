"""Where the counted link's data went in this period: for the operator in all, and for each user their own."""

from datetime import date

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from monitor.ledger import UNBILLED
from pared.http.traffic_kinds import Kind
from pared.portal.controls import Controls
from pared.portal.status import status
from pared.portal.web import CurrentCaller, RunningProxy, render_translated
from pared.users import usage

MOST_SITES = 100

router = APIRouter()


class Usage(BaseModel):
    """Bytes that crossed the counted link, with their packets' headers."""

    since: date = Field(description="The first day of the billing period, or else of the month.")
    total: int
    unbilled: int = Field(description="The part of the total that crossed in unbilled hours.")
    by_kind: dict[Kind, int] = Field(description="The largest first. They add up to the total.")
    by_site: dict[str, int] | None = Field(None, description="The heaviest, if the operator keeps them.")


async def usage_of(controls: Controls, user: str | None = None) -> Usage:
    """Without a `user`, that of the whole link."""
    await controls.save()
    since, side = controls.governor.ledger.period.start, controls.governor.policy.side
    found = await controls.database.run(_read, since, side, user)
    if user is None and controls.limits.site_totals:
        found.by_site = await controls.database.run(usage.by_site, since, MOST_SITES)
    return found


@router.get("/api/usage")
async def own_usage(proxy: RunningProxy, caller: CurrentCaller) -> Usage:
    """The caller's own."""
    return await usage_of(proxy.controls, caller.user)


@router.get("/usage", include_in_schema=False)
async def usage_page(request: Request, proxy: RunningProxy, caller: CurrentCaller) -> Response:
    return render_translated(
        request,
        "usage/page.html",
        usage=await usage_of(proxy.controls, caller.user),
        status=await status(proxy, caller),
        limits=proxy.controls.limits,
    )


def _read(session: Session, since: date, side: str, user: str | None) -> Usage:
    """What no response or tunnel accounts for, such as headers and handshakes, counts as `other`."""
    billed, unbilled = (usage.total(session, since, each, user) for each in (side, UNBILLED))
    stored, total = usage.by_kind(session, since, user), billed + unbilled
    known = {kind: stored.get(kind, 0) for kind in Kind if kind is not Kind.OTHER}
    # A body that was broken off may have been counted beyond what was sent of it.
    scale = min(1, total / max(1, sum(known.values())))
    sizes: dict[Kind, int] = {kind: int(size * scale) for kind, size in known.items()}
    sizes[Kind.OTHER] = total - sum(sizes.values())
    by_kind = dict(sorted(sizes.items(), key=lambda item: -item[1]))
    return Usage(since=since, total=total, unbilled=unbilled, by_kind=by_kind)
