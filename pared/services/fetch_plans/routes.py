"""Starting a run of a plan."""

from fastapi import APIRouter

from pared.portal.web import CHANGES
from pared.services.fetch_plans.filling import settle
from pared.services.fetch_plans.parameters import Run
from pared.services.jobs.api import JobView, Submit, url_as_title
from pared.services.wrappers.saving import (
    explained,
)

router = APIRouter(tags=["wrappers"])


@router.post("/api/plans/run", dependencies=CHANGES, status_code=202)
async def run_plan(asked: Run, submit: Submit) -> JobView:
    """Start a job that follows a plan and reads its pages."""
    return await start(asked, url_as_title(asked.plan.steps[0].open or ""), submit)


async def start(asked: Run, title: str, submit: Submit) -> JobView:
    with explained():
        asked.values = settle(asked.plan, asked.values)
    return await submit("plans", title, asked.model_dump(mode="json", exclude_defaults=True))
