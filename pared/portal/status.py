"""What every admitted client may ask."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field, SkipValidation

from extractors.levels import Level
from pared.portal.plan_status import PlanStatus, plan_status
from pared.portal.web import CurrentCaller, RunningProxy, make_token

router = APIRouter(prefix="/api")


class Status(BaseModel):
    level: Level = Field(description="The highest now imposed on anyone, else the default.")
    rate_bps: int = Field(description="The capped link's mean over ten seconds, in bits a second.")
    cap_bps: int | None
    near_cap: bool = Field(description="Whether work that can wait, such as a crawl, should.")
    your_level: Level = Field(description="What the caller gets now, on a site without an exception.")
    reason: SkipValidation[str] = Field(
        description="Why that is stricter than the caller's own level; empty if it is not."
    )
    plan: PlanStatus | None = Field(description="The data plan that all users share, if there is one.")
    site_totals: bool = Field(description="Whether the operator keeps the link's totals by site.")


@router.get("/status")
async def status(proxy: RunningProxy, caller: CurrentCaller) -> Status:
    now, demand, ladder = proxy.governor.status(), proxy.governor.demand(caller.user), proxy.ladder
    own = (await proxy.preferences.preferences(caller.user)).level or proxy.level
    yours = ladder.highest(own, ladder.levels[demand.rank])
    return Status(
        level=ladder.levels[now.rank],
        rate_bps=now.rate_bps,
        cap_bps=now.cap_bps,
        near_cap=proxy.governor.near_cap(),
        your_level=yours,
        reason="" if yours is own else demand.reason,
        plan=plan_status(proxy.governor),
        site_totals=proxy.controls.limits.site_totals,
    )


@router.get("/token")
async def token(request: Request) -> dict[str, str]:
    """For the `Pared-Token` header, which every request that changes something needs."""
    return {"token": make_token(request)}
