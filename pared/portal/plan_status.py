"""The data plan as the dashboard, the API, the metrics, `pared status` and each user are shown it."""

from datetime import date, datetime, time, timedelta

from pydantic import BaseModel, Field

from monitor.governor import Governor
from monitor.plan import Forecast
from monitor.rationing import NOBODY


class PlanStatus(BaseModel):
    """Amounts are bytes of the whole link in this billing period, outside unbilled hours."""

    size: int = Field(description="With the top-ups.")
    topped_up: int
    used: int
    left: int
    today: int = Field(description="Used today.")
    today_budget: int = Field(description="What today may use before only text is fetched.")
    renews: date
    forecast: int = Field(description="The period's total, were it to go on at its pace so far.")
    runs_out: date | None = Field(description="When that pace would spend the plan, if before it renews.")
    restriction: str = Field(description="Why some traffic is stopped for everyone; empty if none is.")
    is_unbilled: bool = Field(description="Whether the present hour is not billed.")


def plan_status(governor: Governor) -> PlanStatus | None:
    governor.books.enter()
    plan, ledger = governor.policy.plan, governor.ledger
    if plan is None or (budget := governor.rationing.budget) is None:
        return None
    used, day = max(0, budget.used_before + ledger.link.today), timedelta(days=1)
    now = datetime.combine(ledger.today, governor.now().time())
    forecast = Forecast.of(budget, used, (now - datetime.combine(budget.period.start, time())) / day)
    return PlanStatus(
        size=budget.size,
        topped_up=budget.size - plan.size,
        used=used,
        left=max(0, budget.size - used),
        today=ledger.link.today,
        today_budget=round(budget.full),
        renews=budget.period.renews,
        forecast=forecast.total,
        runs_out=forecast.runs_out,
        restriction=governor.rationing.ration(NOBODY).reason,
        is_unbilled=governor.is_unbilled,
    )
