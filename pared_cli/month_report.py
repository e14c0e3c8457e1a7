"""What `pared simulate` says of a month under a data plan."""

from collections.abc import Sequence
from datetime import date
from itertools import accumulate
from typing import Any

from extractors.levels import Ladder
from monitor.policy import Policy
from monitor.simulation import PageCosts
from monitor.units import format_size
from pared_i18n.messages import format_day


def month_report(
    pages: Sequence[PageCosts], policy: Policy, ladder: Ladder, users: int, demand: float
) -> dict[str, Any]:
    from monitor.month_simulation import play_month

    assert policy.plan
    days, size = play_month(pages, users, policy, demand, date.today()), policy.plan.size
    return {
        "plan": size,
        "users": users,
        "wanted": sum(day.wanted for day in days),
        "used": sum(day.used for day in days),
        "days": [
            {
                "date": day.date.isoformat(),
                "wanted": day.wanted,
                "used": day.used,
                "left": size - so_far,
                "pages": {ladder.levels[rank]: count for rank, count in sorted(day.pages.items())},
                "pages_refused": day.refused,
            }
            for day, so_far in zip(days, accumulate(day.used for day in days), strict=True)
        ],
    }


def show_month(month: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table("Day", "Wanted", "Used", "Left", "Pages opened", "Mostly at", box=None, pad_edge=False)
    for day in month["days"]:
        table.add_row(
            format_day(date.fromisoformat(day["date"])),
            *(format_size(day[name]) for name in ("wanted", "used", "left")),
            _opened(day),
            max(day["pages"], key=day["pages"].get, default=""),
        )
    Console(highlight=False).print(table)
    wanted, used, plan = (format_size(month[name]) for name in ("wanted", "used", "plan"))
    print(
        f"\n{month['users']} users wanted {wanted} and used {used}, which is "
        f"{month['used'] / month['plan']:.1%} of the plan of {plan}. "
        f"Pages opened on the last day: {_opened(month['days'][-1])}."
    )


def _opened(day: dict[str, Any]) -> str:
    opened = sum(day["pages"].values())
    return f"{opened / max(1, opened + day['pages_refused']):.0%}"
