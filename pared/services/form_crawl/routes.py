"""Starting a form crawl, from a page or the API. From then on it is a job like any other."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request, Response

from extractors.wrappers import read_wrapper
from monitor.policy import Side
from pared.net.client import FETCH_ERRORS, fetch, open_client
from pared.portal.components import Components
from pared.portal.form_faults import Faults
from pared.portal.web import CHANGES, Owner, RunningProxy, as_http_error, in_worker, render
from pared.services.form_crawl import tasks
from pared.services.form_crawl.checkpoints import Checkpoint
from pared.services.form_crawl.parameters import CrawlParameters
from pared.services.form_crawl.rerun import LOGIN
from pared.services.jobs import job_store, lifecycle
from pared.services.jobs.api import JobService, JobView, OwnJob, Submit, url_as_title
from pared.services.jobs.environment import JobError
from pared.services.jobs.job_store import Row
from pared.services.jobs.pages import to_job
from pared.services.jobs.polite_client import ACCEPT
from pared.services.jobs.typed_address import with_scheme
from pared.services.scraping.user_input import parse_assignments
from pared.services.wrappers import saved_wrappers
from pared.services.wrappers.saving import LARGEST_PAGE, text_of

router = APIRouter()

Text = Annotated[str, Form(max_length=100_000)]
Ticked = Annotated[bool, Form()]


@router.post("/api/crawl", dependencies=CHANGES, status_code=202, tags=["jobs"])
async def start_crawl(order: CrawlParameters, submit: Submit) -> JobView:
    """Start a job that fetches all the records behind a search form."""
    return await submit("crawl", url_as_title(order.url), order.model_dump(mode="json"))


@router.get("/crawl", include_in_schema=False)
async def blank(
    request: Request, proxy: RunningProxy, owner: Owner, url: str = "", like: str = "", wrapper: str = ""
) -> Response:
    """With `like`, it is filled in as that job was."""
    typed: Row = {"url": url, "wrapper": wrapper}
    job = await proxy.database.run(job_store.find, like, owner) if like.isalnum() else None
    if job and job.kind == "crawl" and lifecycle.can_repeat(job):
        order = CrawlParameters.model_validate(job.parameters)
        given = order.values | {
            each["name"]: [""] for each in lifecycle.secret_fields(job) if each["name"] != LOGIN
        }
        lines = "\n".join(f"{name}={value}" for name, values in given.items() for value in values)
        kept = await proxy.database.run(saved_wrappers.name_of, owner, order.wrapper) if order.wrapper else ""
        typed = order.model_dump(exclude={"wrapper"}) | {"values": lines, "wrapper": wrapper or kept}
    return await _page(request, proxy, owner, typed)


@router.post("/crawl", dependencies=CHANGES, include_in_schema=False)
async def filled(
    request: Request,
    proxy: RunningProxy,
    owner: Owner,
    submit: Submit,
    url: Text = "",
    form: Text = "",
    values: Text = "",
    wrapper: Text = "",
    questioned: Text = "",
    exhaustive: Ticked = False,
    details: Ticked = False,
    near: Ticked = False,
) -> Response:
    """`questioned` is the last question about a slip. If it would only be asked again, the user meant it."""
    typed = {
        "url": url,
        "form": form.strip() or None,
        "exhaustive": exhaustive,
        "details": details,
        "near": near,
    }
    shown, faults = typed | {"values": values, "wrapper": wrapper}, Faults()
    more: Row = {"url": await with_scheme(url, proxy.route)}
    with faults.of("values"):
        more["values"] = parse_assignments(values.splitlines())
    with faults.of("wrapper"):
        more["wrapper"] = read_wrapper(await text_of("wrapper", wrapper, proxy, owner)) if wrapper else None
    with faults.of():
        order = CrawlParameters.model_validate(typed | more)
    faults.raise_any()
    if order.values and (slip := await _first_slip(proxy, submit.caller.user, order)) not in ("", questioned):
        return await _page(request, proxy, owner, shown, slip)
    return to_job((await start_crawl(order, submit)).id)


async def _first_slip(proxy: Components, user: str, order: CrawlParameters) -> str:
    """If the form cannot be read now, the job will say why."""
    try:
        async with open_client(proxy.route, meter=partial(proxy.governor.count, user, Side.ORIGIN)) as client:
            got = await fetch(client, order.url, headers={"accept": ACCEPT}, limit=LARGEST_PAGE, seconds=10)
        return await in_worker(proxy, user, tasks.first_slip, got.body, got.url, got.charset, order)
    except (*FETCH_ERRORS, ValueError, HTTPException):
        return ""


@router.post("/api/crawl/{job_id}/details", dependencies=CHANGES, status_code=204, tags=["jobs"])
async def add_details(job: OwnJob, jobs: JobService) -> None:
    """Add the labelled fields of each record's own page to a crawl that is done."""
    if job.kind != "crawl" or not lifecycle.can_repeat(job) or job.parameters.get("details"):
        raise HTTPException(409, "This is no finished crawl, or it has read its records' pages already.")
    values = job.parameters.get("values", {})
    checkpoint = Checkpoint(listed=True, values=values, public=set(values)).model_dump(mode="json")
    with as_http_error(409, JobError):
        await jobs.extend(job, job.parameters | {"details": True}, checkpoint)


@router.post("/crawl/{job_id}/details", dependencies=CHANGES, include_in_schema=False)
async def ask_for_details(job: OwnJob, jobs: JobService) -> Response:
    await add_details(job, jobs)
    return to_job(job.id)


async def _page(request: Request, proxy: Components, owner: str, typed: object, slip: str = "") -> Response:
    wrappers = await proxy.database.run(saved_wrappers.names, owner, "wrapper")
    return render(
        request, "crawl/start.html", 422 if slip else 200, typed=typed, slip=slip, wrappers=wrappers
    )
