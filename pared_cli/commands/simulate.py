"""`pared simulate`."""

import asyncio
import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import typer

from extractors.levels import Ladder
from monitor.plan import Plan
from monitor.policy import Policy
from monitor.simulation import HELD, Run, most_users, simulate
from monitor.units import format_rate, format_size
from pared.commands.inputs import write_row
from pared.commands.options import configured
from pared.config import Config
from pared.errors import CommandError
from pared_cli.month_report import month_report, show_month

MOST_USERS = 10_000
MONTH_USERS = 15

app = typer.Typer()


@app.command("simulate")
@configured(
    *("cap", "data_plan", "billing_day", "level", "floor", "ceiling", "level_order"),
    *("cap_side", "filter_list", "data_dir"),
)
def simulate_command(
    config: Config,
    sources: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[WARC]...", help="WARC files or folders of them. Default: the demo site."),
    ] = None,
    users: Annotated[
        list[int] | None,
        typer.Option(min=1, max=MOST_USERS, metavar="N", help="How many browse at once. May be repeated."),
    ] = None,
    think: Annotated[
        int, typer.Option(min=1, max=3600, metavar="SECONDS", help="The mean time between a user's pages.")
    ] = 30,
    minutes: Annotated[int, typer.Option(min=1, max=120, metavar="N", help="How long they browse.")] = 10,
    demand: Annotated[
        float,
        typer.Option(min=0.01, max=100, metavar="TIMES", help="How many times the data plan users want."),
    ] = 5,
    as_json: Annotated[bool, typer.Option("--json", help="Write the result as one object.")] = False,
) -> None:
    """Show the levels and the rate that a number of users would get under a cap, or a month of a plan."""
    cap, ladder = config.cap, config.ladder
    if cap is None and config.data_plan is None:
        raise CommandError("give the cap or the data plan to try, such as --cap 2mbit or --data-plan 20GB")
    try:
        default, floor, ceiling = map(ladder.rank, (config.level, config.floor, config.ceiling))
        policy = Policy(cap, default, floor, ceiling, config.counted_side)
    except ValueError as error:
        raise CommandError(str(error)) from None
    pages, result = asyncio.run(_weigh(config, sources or [])), {}
    if cap:
        result = _under_cap(pages, policy, ladder, users or [], think, minutes)
    if config.data_plan:
        policy = replace(policy, cap_bps=None, plan=Plan(config.data_plan, config.billing_day))
        result["month"] = month_report(pages, policy, ladder, max(users or [MONTH_USERS]), demand)
    if as_json:
        write_row(result)
        return
    if cap:
        _show(result)
    if config.data_plan:
        show_month(result["month"])


def _under_cap(
    pages: list[list[int]], policy: Policy, ladder: Ladder, users: list[int], think: int, minutes: int
) -> dict[str, Any]:
    cap, ceiling, default = policy.cap_bps or 0, policy.ceiling, policy.default

    def run(count: int, policy: Policy = policy) -> Run:
        return simulate(pages, count, policy, think, 60 * minutes)

    def row(count: int) -> dict[str, Any]:
        adaptive = run(count)
        return {
            "users": count,
            "mean_bps": round(adaptive.mean_bps),
            "peak_bps": round(adaptive.peak_bps),
            "held": round(adaptive.held(cap), 3),
            "reversals_per_minute": round(adaptive.reversals_per_minute, 2),
            "pages": {ladder.levels[rank]: served for rank, served in sorted(adaptive.pages.items())},
            "unextracted_bps": round(run(count, Policy(default=0)).mean_bps),
        }

    result: dict[str, Any] = {
        "cap_bps": cap,
        "pages": len(pages),
        "page_bytes": {
            level: round(fmean(page[at] for page in pages)) for at, level in enumerate(ladder.levels)
        },
    }
    if not users:
        # Searched at the ceiling, where more users can only mean more traffic.
        strictest = Policy(default=max(ceiling, default))
        most = result["most_users"] = most_users(lambda n: run(n, strictest).held(cap) >= HELD, MOST_USERS)
        users = [max(1, round(most * share)) for share in (0.01, 0.03, 0.1, 0.25, 0.5, 1)]
    result["runs"] = [row(count) for count in sorted(set(users))]
    return result


async def _weigh(config: Config, sources: list[Path]) -> list[list[int]]:
    """Each page's bytes at each rank."""
    from contextlib import AsyncExitStack

    from extractors.filters.ads.blocker import Blocker
    from extractors.settings import Settings
    from pared.commands.data_dir import compiled_lists
    from pared.pipeline.core import Pipeline
    from pared.storage.cache import Cache
    from pared_cli.archives import captures, folder_captures, warc_files
    from pared_cli.demo import SITE
    from pared_cli.page_costs import Archive, Scales

    loads = [(str(file), captures(file)) for source in sources for file in warc_files(source.expanduser())]
    if not sources:
        loads = [("the demo site", folder_captures(SITE, "http://127.0.0.1/"))]
        config = config.model_copy(update={"filter_list": (*config.filter_list, SITE / "filters.txt")})
    ads, costs = compiled_lists(config), []
    scales = Scales(Blocker(ads), config.counted_side)
    ladder = [Settings(level, ladder=config.ladder) for level in config.ladder.levels]
    async with AsyncExitStack() as stack:
        pipeline = Pipeline(Cache(None, 0), ads, await stack.enter_async_context(scales.client))
        stack.push_async_callback(pipeline.close)
        for name, found in loads:
            archive = Archive(found)
            print(f"Pages in {name}: {len(archive.pages)}", file=sys.stderr, flush=True)
            for page in archive.pages:
                sizes = [await scales.weigh(pipeline, archive, page, settings) for settings in ladder]
                costs.append(sizes)
    if not costs:
        raise CommandError(f"found no WARC file with an HTML page in {', '.join(map(str, sources))}")
    return costs


def _show(result: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.table import Table

    sizes = ", ".join(f"{level} {format_size(size)}" for level, size in result["page_bytes"].items())
    print(f"The mean page load: {sizes}.\n")
    table = Table("Users", "No extraction", "Adaptive", "Peak", "Cap held", "Pages", box=None, pad_edge=False)
    for row in result["runs"]:
        total = sum(row["pages"].values())
        table.add_row(
            str(row["users"]),
            *(format_rate(row[name]) for name in ("unextracted_bps", "mean_bps", "peak_bps")),
            f"{row['held']:.0%}",
            "\n".join(f"{count / total:.0%} {level}" for level, count in row["pages"].items()),
        )
    Console(highlight=False).print(table)
    if (most := result.get("most_users")) is not None:
        limit = "at least " if most == MOST_USERS else ""
        print(f"\nUsers who fit under {format_rate(result['cap_bps'])} at the ceiling: {limit}{most}.")
