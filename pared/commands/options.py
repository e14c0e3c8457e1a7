"""Command-line flags made from the settings, so that each is declared once."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import Enum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_origin

import typer

from monitor.units import format_size
from pared.config import Config, load_config
from pared.errors import CommandError
from pared.validation import describe

ROUTE = ("parent_proxy", "origin_ca", "allow_destination")
"""The settings that `Config.make_route` reads."""
STORE = ("data_dir", "database_url")
"""The settings that `open_database` reads."""

Near = Annotated[bool, typer.Option("--near", help="Merge records that are nearly the same.")]
RecordsFile = Annotated[
    Path | None, typer.Option("-o", "--output", metavar="FILE", help="A .jsonl, .csv, .html or .xml file.")
]

_SHAPES = {
    "cap": "RATE",
    "cap_side": "client|origin",
    "data_dir": "DIR",
    "wireguard": "HOST:PORT",
    "job_bytes": "SIZE",
    "job_delay": "SECONDS",
    **dict.fromkeys(("jobs_at_once", "job_requests"), "N"),
    "listen": "ADDRESS",
    "link": "INVITATION",
    **dict.fromkeys(("parent_proxy", "database_url", "redis_url"), "URL"),
    **dict.fromkeys(("allow_destination", "trusted_proxy"), "CIDR"),
    **dict.fromkeys(("port", "workers", "billing_day"), "N"),
    **dict.fromkeys(("filter_list", "display_vocabulary", "tls_cert", "tls_key", "origin_ca"), "FILE"),
    **dict.fromkeys(("level", "floor", "ceiling", "level_order"), "LEVEL"),
    **dict.fromkeys(("cache_size", "daily_allowance", "monthly_allowance", "data_plan"), "SIZE"),
    **dict.fromkeys(("update_server", "backup_server", "video_server"), "HOST"),
    "unbilled_hours": "HOURS",
}
_FILE = Annotated[
    Path | None, typer.Option("--config", envvar="PARED_CONFIG", help="A TOML file of settings.")
]


def configured(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command `--config` and a flag for each named setting. It receives them as `config`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(*, config: Path | None, **given: Any) -> None:
            flags = {name: value for name in names if (value := given.pop(name)) not in (None, [])}
            command(config=load_config(config, flags), **given)

        own = [each for each in inspect.signature(command).parameters.values() if each.name != "config"]
        added = {name: _flag(name) for name in names} | {"config": _FILE}
        keyword = inspect.Parameter.KEYWORD_ONLY
        more = [
            inspect.Parameter(name, keyword, default=None, annotation=kind) for name, kind in added.items()
        ]
        vars(run)["__signature__"] = inspect.Signature([*own, *more])
        run.__annotations__ = {each.name: each.annotation for each in [*own, *more]}
        return run

    return decorate


@contextmanager
def checked_input(keys: Iterable[str] = ()) -> Iterator[None]:
    """Stops the command with the message of a `ValueError`. `keys` are the fields of a validated model."""
    try:
        yield
    except ValueError as error:
        raise CommandError(describe(error, keys)) from None


def _flag(name: str) -> Any:
    """Values stay text here; the settings' own rules read them, whatever their source."""
    field = Config.model_fields[name]
    words = field.description or ""
    if field.annotation is bool:
        return Annotated[bool | None, typer.Option(help=words, show_default=False)]
    shape = _SHAPES.get(name, "TEXT")
    if isinstance(field.default, Enum) and name not in _SHAPES:
        shape = "|".join(each.value for each in type(field.default))
    if get_origin(field.annotation) is tuple and name != "level_order":
        return Annotated[list[str] | None, typer.Option(help=f"{words} May be repeated.", metavar=shape)]
    if isinstance(field.default, str | int) and field.default:
        words += f" Default: {format_size(int(field.default)) if shape == 'SIZE' else field.default}."
    return Annotated[str | None, typer.Option(help=words, metavar=shape)]
