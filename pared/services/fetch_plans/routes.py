"""Running a plan, from the API or from the page of a saved plan."""

import re

from fastapi import APIRouter, HTTPException, Request, Response

from extractors.wrappers import read_wrapper
from pared.portal.web import CHANGES, Owner, RunningProxy, render
from pared.services.fetch_plans.filling import settle
from pared.services.fetch_plans.graph import plan_graph
from pared.services.fetch_plans.model import read_plan
from pared.services.fetch_plans.parameters import Run
from pared.services.jobs.api import JobView, Submit, url_as_title
from pared.services.jobs.pages import to_job
from pared.services.wrappers import saved_wrappers
from pared.services.wrappers.saving import (
    NAME,
    Name,
    explained,
    text_of,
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


@router.get("/wrappers/plan/{name}", include_in_schema=False)
async def show(request: Request, name: Name, proxy: RunningProxy, owner: Owner) -> Response:
    with explained():
        plan = read_plan(await text_of("plan", name, proxy, owner))
    wrappers = await proxy.database.run(saved_wrappers.names, owner, "wrapper")
    values = {"plan": plan, "nodes": plan_graph(plan), "wrappers": wrappers}
    return render(request, "plans/plan.html", name=name, kind="plan", **values)


@router.post("/wrappers/plan/{name}/run", dependencies=CHANGES, include_in_schema=False)
async def run(request: Request, name: Name, proxy: RunningProxy, owner: Owner, submit: Submit) -> Response:
    typed = await request.form(max_fields=20_000)
    chosen = str(typed.get("wrapper", ""))
    if chosen and not re.fullmatch(NAME, chosen):
        raise HTTPException(422, "That is not the name of a wrapper.")
    with explained():
        plan = read_plan(await text_of("plan", name, proxy, owner))
        wrapper = read_wrapper(await text_of("wrapper", chosen, proxy, owner)) if chosen else None
        values = {
            nickname: list(map(str, typed.getlist(f"v{at}"))) for at, nickname in enumerate(plan.parameters)
        }
        asked = Run(plan=plan, wrapper=wrapper, values=values)
    return to_job((await start(asked, name, submit)).id)
