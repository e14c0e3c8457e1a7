"""`pared crawl`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pared.commands.options import ROUTE, STORE, Near, RecordsFile, checked_input, configured
from pared.config import Config

if TYPE_CHECKING:
    from pared.services.jobs.job_store import StoredJob

app = typer.Typer()

_ADVICE = {
    "further": "--exhaustive fills it in.",
    "confirm": "Nothing was submitted. --confirm submits it.",
}


@app.command()
@configured(*STORE, "chromium", "job_requests", "job_bytes", *ROUTE)
def crawl(
    config: Config,
    url: Annotated[str, typer.Argument(help="The page that has the form.")],
    form: Annotated[
        int | None, typer.Option(metavar="INDEX", help="The form, as `pared inspect` counts.")
    ] = None,
    values: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Fix a field. May be repeated.")
    ] = None,
    exhaustive: Annotated[
        bool, typer.Option("--exhaustive", help="Go on after the sample and try words, unasked.")
    ] = False,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="Submit --form even if it is no search.")
    ] = False,
    details: Annotated[
        bool, typer.Option("--details", help="Add the labelled fields of each record's own page.")
    ] = False,
    near: Near = False,
    scripts: Annotated[
        bool | None, typer.Option(help="Run the page's scripts. Default: if the form seems to need it.")
    ] = None,
    wrapper: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Read pages with this wrapper.")
    ] = None,
    delay: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Between requests. Default: 1.")
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="How long the site may be silent.")] = 30,
    seed: Annotated[int, typer.Option(metavar="N", help="Draws another sample.")] = 0,
    output: RecordsFile = None,
) -> None:
    """Fetch all the records behind a search form, each once."""

    from extractors.wrappers import read_wrapper
    from pared.commands.inputs import read_file
    from pared.commands.outputs import check_output, write_rows
    from pared.services.form_crawl.parameters import CrawlParameters
    from pared.services.jobs.foreground import run_here
    from pared.services.scraping.user_input import parse_assignments

    flags = {"form": form, "exhaustive": exhaustive, "confirm": confirm, "near": near, "scripts": scripts}
    with checked_input(CrawlParameters.model_fields):
        given = {
            "url": url,
            "details": details,
            "values": parse_assignments(values or []),
            "wrapper": wrapper and read_file(wrapper, read_wrapper),
        }
        order = CrawlParameters.model_validate(
            flags | given | {"delay": delay, "timeout": timeout, "seed": seed}
        )
    check_output(output)
    parameters = order.model_dump(mode="json", exclude={"delay"})
    route = config.make_route().allowing(order.url)
    with run_here(config, "crawl", parameters, route, _decide, delay=delay) as (job, rows):
        if job.rows or job.state == "done":
            write_rows(rows, output, order.url)
    _conclude(job)


def _decide(job: "StoredJob") -> dict[str, Any] | None:
    """Only someone at a terminal is asked."""
    from pared.services.jobs.foreground import printable, tell

    if not (sys.stdin.isatty() and sys.stderr.isatty() and job.question):
        return None
    tell(*job.report.get("lines", ()))
    if not job.question.get("fields"):
        return {} if typer.confirm(printable(job.question["text"]), err=True) else None
    tell(job.question["text"])
    values = {
        field["name"]: typer.prompt(
            printable(field["label"]), "", hide_input=field["secret"], show_default=False, err=True
        )
        for field in job.question["fields"]
    }
    if any(values.values()):
        return {"values": values}
    otherwise = job.question.get("otherwise")
    return {} if otherwise and typer.confirm(f"{otherwise}?", err=True) else None


def _conclude(job: "StoredJob") -> None:
    from pared.services.jobs.foreground import conclude, tell

    question = job.question or {}
    if question.get("topic") in ("exhaustive", "probe"):
        conclude(job, may_wait=True)
        tell("There may be more. --exhaustive goes on.")
        return
    names = " or ".join(f"--set {field['name']}=VALUE" for field in question.get("fields", ()))
    probing = " Or --exhaustive tries words from the site." if question.get("otherwise") else ""
    conclude(job, f"Give one with {names}.{probing}" if names else _ADVICE.get(question.get("topic", ""), ""))
