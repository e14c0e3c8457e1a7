"""`pared status`."""

import asyncio
import secrets
from contextlib import closing, suppress
from datetime import date
from typing import Annotated, Any

import typer

from monitor.units import format_rate, format_size
from pared.commands.inputs import is_url, write_row
from pared.commands.options import STORE, configured
from pared.config import Config
from pared.errors import CommandError
from pared_i18n.messages import format_day

ROWS = 10
ADDRESS_FILE = "address"
"""In the data folder, the address at which the proxy last listened."""

app = typer.Typer()


@app.command()
@configured("port", "listen", *STORE)
def status(
    config: Config,
    url: Annotated[str, typer.Option("--url", metavar="URL", help="A proxy on another machine.")] = "",
    token: Annotated[
        str, typer.Option(envvar="PARED_ADMIN_TOKEN", help="Its admin token, if the data-dir lacks it.")
    ] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Write the API's answers as one object.")] = False,
    link: Annotated[bool, typer.Option("--link", help="Print the dashboard's link, with its token.")] = False,
    new_token: Annotated[
        bool, typer.Option("--new-token", help="Replace the token, and print the new link.")
    ] = False,
) -> None:
    """Show a running proxy's link, rate, levels, data plan, usage and heaviest users."""
    base = _address(config, url.strip())
    token = _stored_token(config, renew=new_token) if new_token or not token.strip() else token.strip()
    if link or new_token:
        print(f"{base}/admin?token={token}")
    elif as_json:
        write_row(asyncio.run(_ask(base, token)))
    else:
        _show(**asyncio.run(_ask(base, token)))


def _address(config: Config, url: str) -> str:
    if url:
        return (url if is_url(url) else f"http://{url}").rstrip("/")
    if config.model_fields_set.isdisjoint(("port", "listen")) or not config.port:
        with suppress(OSError):
            return (config.data_dir / ADDRESS_FILE).read_text().rstrip("/")
    host = str(config.listen) if config.listen and not config.listen.is_unspecified else "127.0.0.1"
    return f"http://{f'[{host}]' if ':' in host else host}:{config.port}"


def _stored_token(config: Config, *, renew: bool) -> str:
    from pared.commands.data_dir import open_database
    from pared.storage import documents

    if not config.data_dir.is_dir():
        raise CommandError(
            f"pared has never run in {config.data_dir}; give the proxy's --data-dir, or --token"
        )
    with closing(open_database(config)) as database:
        if renew:
            database.call(documents.write, "secret", "admin", secrets.token_urlsafe(24))
        return database.call(documents.secret, "admin")


async def _ask(base: str, token: str) -> dict[str, Any]:
    import json

    from pared.net.client import FETCH_ERRORS, describe_failure, fetch, open_client
    from pared.net.route import Route

    answers, headers = {}, {"pared-admin-token": token}
    try:
        async with open_client(Route().allowing(base)) as client:
            client.follow_redirects = False
            for name in ("status", "limits", "savings", "users", "usage"):
                got = await fetch(client, f"{base}/api/admin/{name}", headers=headers, seconds=30)
                if got.status == 401:
                    raise CommandError(f"{base} refused the token; give the proxy's --data-dir, or --token")
                if got.status != 200 or got.media_type != "application/json":
                    raise CommandError(f"{base} did not answer as pared does (status {got.status})")
                answers[name] = json.loads(got.body)
    except (*FETCH_ERRORS, ValueError) as error:
        raise CommandError(
            f"cannot reach pared at {base}: {describe_failure(error)}. Is it running, on that --port?"
        ) from None
    return answers


def _link_lines(link: Any) -> dict[str, str]:
    from pared.portal.pair_status import STATE_WORDS

    if not link:
        return {}
    received, sent, ahead, unused = (
        format_size(link[f"bytes_{name}"]) for name in ("received", "sent", "ahead", "ahead_unused")
    )
    trip = f", {link['round_trip_ms']} ms round trip" if link["state"] == "up" else ""
    return {
        "Link": ": ".join(filter(None, [STATE_WORDS.get(link["state"], link["state"]), link["problem"]])),
        "Far end": link["far_end"] + trip,
        "Crossed": f"{received} received, {sent} sent; {ahead} came ahead, of which {unused} is unused",
    }


def _plan_lines(plan: Any) -> dict[str, str]:
    if not plan:
        return {}
    size, used, left, today, budget, forecast = (
        format_size(plan[name]) for name in ("size", "used", "left", "today", "today_budget", "forecast")
    )
    runs_out = f"; it would run out on {_day(plan['runs_out'])}" if plan["runs_out"] and plan["left"] else ""
    return {
        "Plan": f"{used} used and {left} left of {size}, until {_day(plan['renews'])}",
        "Today": f"{today} of {budget}" + ("; this hour is not billed" if plan["is_unbilled"] else ""),
        "Forecast": f"{forecast} at this pace{runs_out}",
        "Stopped": plan["restriction"],
    }


def _day(text: str) -> str:
    return format_day(date.fromisoformat(text))


def _largest(sizes: dict[str, int]) -> str:
    return ", ".join(f"{name} {format_size(size)}" for name, size in list(sizes.items())[:ROWS] if size)


def _show(status: Any, limits: Any, savings: Any, users: Any, usage: Any) -> None:
    from rich.console import Console
    from rich.table import Table

    cap = format_rate(status["cap_bps"]) if status["cap_bps"] else "none"
    heavy = f", and up to {status['level']} for some" if status["level"] != status["common_level"] else ""
    original, sent = (format_size(sum(day[key] for day in savings["by_day"])) for key in ("original", "sent"))
    side = "link" if status.get("link") else f"{status['side']} side"
    how = "crossed the counted link" if status["side"] == "origin" else "went out"
    lines = {
        **_link_lines(status.get("link")),
        "Serves": ", ".join(f"near end {name}" for name in status.get("near_ends", ())),
        "Rate": f"{format_rate(status['rate_bps'])} on the {side}, by {status['source']}",
        "Cap": cap,
        "Level": f"{status['common_level']}{heavy} (floor {limits['floor']}, ceiling {limits['ceiling']})",
        "Users": f"{status['users']} in the last minute",
        **_plan_lines(status["plan"]),
        "Used": f"{format_size(usage['total'])} since {_day(usage['since'])}",
        "Kinds": _largest(usage["by_kind"]),
        "Sites": _largest(usage["by_site"] or {}),
        "30 days": f"{original} from origins {how} as {sent}",
        "Dropped": f"{status['dropped_packets']} packets" if status["dropped_packets"] else "",
        "Problem": status["problem"],
    }
    print("\n".join(f"{name:9}{text}" for name, text in lines.items() if text))
    table = Table("User", "Today", "This month", "Imposed", box=None, pad_edge=False)
    for user in users[:ROWS]:
        today, month = (
            format_size(user[used]) + (f" of {format_size(user[limit])}" if user[limit] else "")
            for used, limit in (("today", "daily"), ("month", "monthly"))
        )
        table.add_row(user["name"], today, month, user["imposed"] or "")
    if users:
        Console(markup=False, emoji=False, highlight=False).print("", table)
