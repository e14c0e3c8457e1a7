"""The pages of jobs. A kind adds to its job's page with the template `KIND/job.html`."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse
from markupsafe import Markup

from pared.export import row_html
from pared.portal.web import CHANGES, Owner, RunningProxy, render
from pared.services.jobs import api, job_store, lifecycle
from pared.services.jobs.api import Answer, JobService, JobView, OwnJob, Renaming, Submit
from pared.services.jobs.job_store import StoredJob
from pared.services.jobs.preview import preview
from pared.services.jobs.service import LONGEST_TITLE
from pared.storage.database import Database

PAGE = 50
VALUE = "value."
"""Begins the names of a question's form fields, which are a site's own and may be anything."""
PageNumber = Annotated[int, Query(ge=1, lt=10**7)]

router = APIRouter(prefix="/jobs", include_in_schema=False)


def to_job(job_id: str) -> Response:
    return RedirectResponse(f"/jobs/{job_id}", 303)


@router.get("")
async def listing(request: Request, proxy: RunningProxy, owner: Owner) -> Response:
    return render(request, "jobs/list.html", jobs=await api.list_jobs(proxy, owner))


@router.get("/{job_id}")
async def one(request: Request, job: OwnJob, proxy: RunningProxy) -> Response:
    active, rerun = job.state in job_store.ACTIVE, lifecycle.rerun_of(job.kind)
    return render(
        request,
        "jobs/job.html",
        job=JobView.model_validate(job),
        active=active,
        table=None if active else await preview(proxy.database, job),
        can_resume=lifecycle.can_resume(job),
        changeable=rerun.fields(job.parameters) if rerun and lifecycle.can_repeat(job) else None,
        secrets=lifecycle.secret_fields(job),
    )


@router.get("/{job_id}/rows")
async def results(request: Request, job: OwnJob, proxy: RunningProxy, page: PageNumber = 1) -> Response:
    return await _rows(request, proxy.database, job, job_store.RESULTS, job.rows, page)


@router.get("/{job_id}/changes")
async def changes(request: Request, job: OwnJob, proxy: RunningProxy, page: PageNumber = 1) -> Response:
    count = sum(job.report.get("changes", {}).values())
    return await _rows(request, proxy.database, job, job_store.CHANGES, count, page)


async def _rows(
    request: Request, database: Database, job: StoredJob, shelf: str, count: int, page: int
) -> Response:
    start = (page - 1) * PAGE
    rows = [Markup(row_html(row)) for row in await database.run(job_store.rows, job.id, start, PAGE, shelf)]
    return render(
        request, "jobs/rows.html", job=job, rows=rows, page=page, start=start, count=count, shelf=shelf
    )


async def _answer(request: Request) -> Answer:
    """A group of checkboxes also sends its name, so that it can be told when none is ticked."""
    form = await request.form(max_fields=20_000)
    values: dict[str, str | list[str]] = {str(name): [] for name in form.getlist("group")}
    for name in form:
        if name.startswith(VALUE):
            values[name.removeprefix(VALUE)] = [str(each) for each in form.getlist(name)]
    return Answer(values=values)


@router.post("/{job_id}/continue", dependencies=CHANGES)
async def go_on(request: Request, job: OwnJob, jobs: JobService) -> Response:
    await api.continue_job(job, jobs, await _answer(request))
    return to_job(job.id)


@router.post("/{job_id}/resume", dependencies=CHANGES)
async def resume(request: Request, job: OwnJob, jobs: JobService) -> Response:
    await api.resume_job(job, jobs, await _answer(request))
    return to_job(job.id)


@router.post("/{job_id}/again", dependencies=CHANGES)
async def again(request: Request, job: OwnJob, submit: Submit) -> Response:
    return to_job((await api.repeat_job(job, submit, await _answer(request))).id)


@router.post("/{job_id}/rename", dependencies=CHANGES)
async def rename(job: OwnJob, proxy: RunningProxy, title: Annotated[str, Form()] = "") -> Response:
    if words := " ".join(title.replace("\0", " ").split()):
        await api.rename_job(job, Renaming(title=words[:LONGEST_TITLE]), proxy)
    return to_job(job.id)


@router.post("/{job_id}/cancel", dependencies=CHANGES)
async def cancel(job: OwnJob, proxy: RunningProxy) -> Response:
    await api.cancel_job(job, proxy)
    return to_job(job.id)


@router.post("/{job_id}/delete", dependencies=CHANGES)
async def delete(job: OwnJob, proxy: RunningProxy) -> Response:
    await api.delete_job(job, proxy)
    return RedirectResponse("/jobs", 303)
