"""`pared plan`."""

from pathlib import Path
from typing import Annotated

import typer

from pared.commands.inputs import read_file
from pared.commands.options import ROUTE, STORE, Near, RecordsFile, checked_input, configured
from pared.config import Config

app = typer.Typer()
plan = typer.Typer(no_args_is_help=True, help="Use a fetch plan that was taught in the portal.")
app.add_typer(plan, name="plan")

PlanFile = Annotated[Path, typer.Argument(metavar="PLAN", help="Downloaded from the portal, or edited.")]


@plan.command()
def show(file: PlanFile) -> None:
    """Print a plan's steps and parameters."""
    from pared.services.fetch_plans.description import outline
    from pared.services.fetch_plans.model import read_plan
    from pared.services.jobs.foreground import printable

    for line in outline(read_file(file, read_plan)):
        print(printable(line))


@plan.command()
@configured(*STORE, "job_requests", "job_bytes", *ROUTE)
def run(
    config: Config,
    file: PlanFile,
    wrapper: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Read the pages with this wrapper. Default: give the pages."),
    ] = None,
    values: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NICKNAME=VALUE", help="A parameter. May be repeated."),
    ] = None,
    near: Near = False,
    delay: Annotated[
        float | None, typer.Option(metavar="SECONDS", min=0, max=900, help="Between requests. Default: 1.")
    ] = None,
    output: RecordsFile = None,
) -> None:
    """Follow a plan, and write each record once."""
    from extractors.wrappers import read_wrapper
    from pared.commands.outputs import check_output, write_rows
    from pared.services.fetch_plans.filling import settle
    from pared.services.fetch_plans.model import read_plan
    from pared.services.fetch_plans.parameters import Run
    from pared.services.jobs.foreground import conclude, run_here
    from pared.services.scraping.user_input import parse_assignments

    asked = Run(
        plan=read_file(file, read_plan),
        wrapper=read_file(wrapper, read_wrapper) if wrapper else None,
        near=near,
    )
    with checked_input():
        asked.values = settle(asked.plan, parse_assignments(values or []))
    check_output(output)
    parameters = asked.model_dump(mode="json")
    with run_here(config, "plans", parameters, config.make_route(), delay=delay) as (job, rows):
        if job.rows or job.state == "done":
            write_rows(rows, output, file.stem)
    conclude(job)
