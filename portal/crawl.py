"""Starting a form crawl, from a page or the API. From then on it is a job like any other."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import ValidationError

from extractors.wrappers import WrapperError, read_wrapper
from harvest.crawl.order import Order, settings_from
from pipeline.faults import describe
from portal.jobs.api import JobView, Submit
from portal.jobs.pages import to_job
from portal.web import CHANGES, Owner, Running, render
from store import designs

router = APIRouter()

Text = Annotated[str, Form(max_length=100_000)]
Ticked = Annotated[bool, Form()]


@router.post("/api/crawl", dependencies=CHANGES, status_code=202, tags=["jobs"])
async def start_crawl(order: Order, submit: Submit) -> JobView:
    """Start a job that fetches all the records behind a search form."""
    return await submit(
        "crawl", order.url.partition("://")[2].rpartition("@")[2], order.model_dump(mode="json")
    )


@router.get("/crawl", include_in_schema=False)
async def blank(request: Request, services: Running, owner: Owner, url: str = "") -> Response:
    return await _page(request, services, owner, {"url": url})


@router.post("/crawl", dependencies=CHANGES, include_in_schema=False)
async def filled(
    request: Request,
    services: Running,
    owner: Owner,
    submit: Submit,
    url: Text = "",
    form: Text = "",
    values: Text = "",
    wrapper: Text = "",
    exhaustive: Ticked = False,
    near: Ticked = False,
) -> Response:
    typed = {"url": url, "form": form.strip() or None, "exhaustive": exhaustive, "near": near}
    try:
        saved = await services.database.run(designs.read, owner, "wrapper", wrapper) if wrapper else None
        more = {
            "values": settings_from(values.splitlines()),
            "wrapper": wrapper and read_wrapper(saved or ""),
        }
        order = Order.model_validate(typed | {name: value for name, value in more.items() if value})
    except (ValueError, WrapperError) as error:
        fault = describe(error, Order.model_fields) if isinstance(error, ValidationError) else str(error)
        return await _page(request, services, owner, typed | {"values": values, "wrapper": wrapper}, fault)
    return to_job((await start_crawl(order, submit)).id)


async def _page(request: Request, services: Running, owner: str, typed: object, fault: str = "") -> Response:
    wrappers = await services.database.run(designs.names, owner, "wrapper")
    return render(
        request, "crawl/start.html", 422 if fault else 200, typed=typed, fault=fault, wrappers=wrappers
    )
