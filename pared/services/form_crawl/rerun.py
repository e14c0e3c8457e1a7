"""Resuming a form crawl, and running it again. `jobs.lifecycle.Rerun` describes these functions."""

import httpx
from sqlalchemy.orm import Session

from pared.services.form_crawl.checkpoints import PAGES, START
from pared.services.form_crawl.parameters import CrawlParameters
from pared.services.jobs import job_store
from pared.services.jobs.job_store import Row, StoredJob

LOGIN = "user:password"
"""The name under which a login that was part of the address is asked for."""


def erase_secrets(session: Session, job: StoredJob) -> list[Row]:
    """A value is kept only if its field has been seen, and is no password."""
    checkpoint: Row = job.checkpoint or {}
    values: Row = (checkpoint or job.parameters).get("values", {})
    public = {name: each for name, each in values.items() if name in checkpoint.get("public", ())}
    asked = [{"name": name, "label": name, "secret": True} for name in values if name not in public]
    job.parameters = job.parameters | {"values": public}
    if "@" in job.parameters["url"] and (url := httpx.URL(job.parameters["url"])).userinfo:
        job.parameters = job.parameters | {"url": str(url.copy_with(userinfo=b""))}
        asked.append({"name": LOGIN, "label": f"The site's login, as {LOGIN}", "secret": True})
    if checkpoint:
        job.checkpoint = (
            checkpoint
            | {"values": public, "tokens": {}}
            | ({"acted": False, "retried": [], "example": ""} if asked else {})
        )
    if asked:
        job.report = {name: value for name, value in job.report.items() if name != "example"}
        job_store.clear(session, job.id, PAGES, START)  # The requests that they hold may repeat a password.
    return asked


def fields(_parameters: Row) -> list[Row]:
    """A crawl is changed on the page that starts one, which has all its choices."""
    return []


def changed(parameters: Row, values: dict[str, list[str]]) -> Row:
    given = {name: each for name, each in values.items() if name != LOGIN}
    order = CrawlParameters.model_validate(parameters | {"values": parameters.get("values", {}) | given})
    if login := "".join(values.get(LOGIN, ())):
        user, _, password = login.partition(":")
        order.url = str(httpx.URL(order.url).copy_with(username=user, password=password))
    return order.model_dump(mode="json")
