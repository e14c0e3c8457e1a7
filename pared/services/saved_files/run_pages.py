"""The pages of a saved wrapper and of a saved plan. Each can be run there, and shows its latest results."""

import re
from typing import Annotated, Any
from urllib.parse import urlsplit

from fastapi import APIRouter, Form, HTTPException, Request, Response

from extractors.dom.addresses import host_of
from extractors.wrappers import Wrapper, read_wrapper
from extractors.wrappers.files import File
from pared.portal.components import Components
from pared.portal.form_faults import Faults, FormError
from pared.portal.web import CHANGES, CurrentCaller, Owner, RunningProxy, render
from pared.services.fetch_plans.graph import plan_graph
from pared.services.fetch_plans.model import Plan, Step, Thread, read_plan
from pared.services.fetch_plans.parameters import Run
from pared.services.fetch_plans.routes import start
from pared.services.jobs import job_store
from pared.services.jobs.api import JobView, Submit
from pared.services.jobs.pages import to_job
from pared.services.jobs.preview import preview
from pared.services.jobs.typed_address import with_scheme
from pared.services.wrappers import saved_wrappers
from pared.services.wrappers.saving import NAME, Kind, Name, explained, sites_of, text_of

router = APIRouter(prefix="/wrappers", include_in_schema=False)


@router.get("/wrapper/{name}")
async def show_wrapper(
    request: Request, name: Name, proxy: RunningProxy, owner: Owner, caller: CurrentCaller
) -> Response:
    with explained():
        wrapper = read_wrapper(await text_of("wrapper", name, proxy, owner))
        text = await proxy.database.run(saved_wrappers.read, owner, "plan", name)
        plan = read_plan(text) if text else None
    values = {"wrapper": wrapper, "plan": plan, "sites": await sites_of(name, proxy, caller.user)}
    latest = await _latest_run("wrapper", wrapper, proxy, owner)
    return render(
        request, "files/wrapper.html", name=name, kind="wrapper", pages=_pages_of(wrapper), **values, **latest
    )


@router.get("/plan/{name}")
async def show_plan(request: Request, name: Name, proxy: RunningProxy, owner: Owner) -> Response:
    with explained():
        plan = read_plan(await text_of("plan", name, proxy, owner))
    wrappers = await proxy.database.run(saved_wrappers.names, owner, "wrapper")
    values = {"plan": plan, "nodes": plan_graph(plan), "wrappers": wrappers}
    latest = await _latest_run("plan", plan, proxy, owner)
    return render(request, "files/plan.html", name=name, kind="plan", **values, **latest)


@router.post("/plan/{name}/run", dependencies=CHANGES)
async def run_plan(
    request: Request, name: Name, proxy: RunningProxy, owner: Owner, submit: Submit
) -> Response:
    typed = await request.form(max_fields=20_000)
    chosen = str(typed.get("wrapper", ""))
    if chosen and not re.fullmatch(NAME, chosen):
        raise HTTPException(422, "That is not the name of a wrapper.")
    if not chosen and "whole" not in typed:
        raise FormError({"wrapper": "Choose a wrapper, or fetch the pages as HTML."})
    with explained():
        plan = read_plan(await text_of("plan", name, proxy, owner))
        is_read = chosen and "whole" not in typed
        wrapper = read_wrapper(await text_of("wrapper", chosen, proxy, owner)) if is_read else None
        values = {
            nickname: list(map(str, typed.getlist(f"v{at}"))) for at, nickname in enumerate(plan.parameters)
        }
        asked = Run(plan=plan, wrapper=wrapper, values=values)
    return to_job((await start(asked, name, submit)).id)


@router.post("/wrapper/{name}/run", dependencies=CHANGES)
async def run_wrapper(
    name: Name,
    proxy: RunningProxy,
    owner: Owner,
    submit: Submit,
    url: Annotated[str, Form(max_length=8000)] = "",
) -> Response:
    """Without a plan: read one address and, if the wrapper reads a list, the list's further pages."""
    with explained():
        wrapper, faults = read_wrapper(await text_of("wrapper", name, proxy, owner)), Faults()
    with faults.of("url"):
        step = Step(open=await with_scheme(url, proxy.route), thread=Thread() if wrapper.records else None)
    faults.raise_any()
    asked = Run(plan=Plan(format="pared-plan", version=1, steps=(step,)), wrapper=wrapper)
    return to_job((await start(asked, name, submit)).id)


async def _latest_run(kind: Kind, file: File, proxy: Components, owner: str) -> dict[str, Any]:
    """The last job that was given this very file, and the first of its rows."""
    dumps = [file.model_dump(mode="json", exclude_defaults=short) for short in (True, False)]
    jobs = await proxy.database.run(job_store.owned, owner)
    job = next((each for each in jobs if each.parameters.get(kind) in dumps), None)
    return {"job": job and JobView.model_validate(job), "table": job and await preview(proxy.database, job)}


def _pages_of(wrapper: Wrapper) -> str:
    """The part of its site that the example page stands for."""
    parts = urlsplit(wrapper.url)
    first, slash, _ = parts.path.strip("/").partition("/")
    return host_of(wrapper.url) + (
        f"/{first}" if first and (slash or parts.query) and not first.isdigit() else ""
    )
