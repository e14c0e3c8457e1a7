"""The one list of features. Modules are named, not imported, so that a command loads only what it needs."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sqlalchemy.orm import Session


@dataclass(frozen=True)
class Feature:
    """A folder of `pared.services`. Its `templates` folder, if it has one, is on the portal's path."""

    name: str
    commands: dict[str, str] = field(default_factory=dict)
    """Maps a command's name to the module that has its Typer `app`."""
    routes: tuple[str, ...] = ()
    """The modules that have a `router` for the portal, in the order in which they are matched."""
    job_kind: str = ""
    """Jobs that are stored with this kind are carried out by `run` in the feature's module `job`."""
    user_data: dict[str, str] = field(default_factory=dict)
    """Maps a heading of a user's export to the module that has `export_owned` and `erase_owned` for it."""

    def load(self, module: str) -> ModuleType:
        return import_module(f"{__package__}.{self.name}.{module}")

    @property
    def templates(self) -> Path:
        return Path(__file__).parent / self.name / "templates"


FEATURES = (
    Feature("jobs", {"worker": "command"}, ("api", "pages"), user_data={"jobs": "job_store"}),
    Feature("scraping", {"inspect": "command"}),
    Feature("dedup", {"dedup": "command"}, ("routes",)),
    Feature("form_crawl", {"crawl": "command"}, ("routes",), job_kind="crawl"),
    Feature(
        "ajax",
        {"states": "states_command", "search": "search_command"},
        ("api", "pages"),
        job_kind="states",
        user_data={"crawled applications": "state_store"},
    ),
    Feature("wrappers", {"wrap": "command"}, ("routes",), user_data={"wrappers and plans": "saved_wrappers"}),
    Feature(
        "fetch_plans",
        {"plan": "command"},
        ("routes", "lesson_pages", "value_pages"),
        job_kind="plans",
        user_data={"unfinished wrappers": "lesson_store"},
    ),
    Feature("saved_files", routes=("routes",)),
    Feature(
        "slides",
        {"slides": "command"},
        ("note_pages", "deck_pages"),
        user_data={"notes on slides": "slide_store"},
    ),
    Feature("later", routes=("routes",), user_data={"kept pages and downloads": "store"}),
    Feature("site_index", routes=("routes",), user_data={"pages in the site index": "map_history"}),
)


def job_function(kind: str) -> Callable[[Any], Awaitable[None]]:
    run: Callable[[Any], Awaitable[None]] = next(f for f in FEATURES if f.job_kind == kind).load("job").run
    return run


def export_user_data(session: "Session", owner: str) -> dict[str, list[Any]]:
    """Lists what the features keep for a login or a device. Empty headings are left out."""
    found = {heading: store.export_owned(session, owner) for heading, store in _stores().items()}
    return {heading: items for heading, items in found.items() if items}


def erase_user_data(session: "Session", owner: str) -> None:
    for store in _stores().values():
        store.erase_owned(session, owner)


def _stores() -> dict[str, ModuleType]:
    return {heading: each.load(module) for each in FEATURES for heading, module in each.user_data.items()}
