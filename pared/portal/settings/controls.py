"""The preferences model as a list of controls, from which the page and the extension draw their menus."""

from collections.abc import Mapping
from enum import Enum
from typing import Any, Literal

from pydantic import BaseModel, Field

from extractors.filters.names import filter_names
from extractors.legacy import Browser
from extractors.levels import Ladder, Level
from extractors.settings import Opening, Quality, View
from pared.users.preferences import AUTO_WIDTH, Preferences, readable_site
from pared_i18n.languages import OWN_NAMES, Language
from pared_i18n.messages import Message, joined, translate

LEVELS = {
    Level.OFF: Message("Pages as they are"),
    Level.LEAN: Message("No ads, smaller pictures"),
    Level.NO_MEDIA: Message("Video only on a tap"),
    Level.NO_SCRIPTS: Message("Without scripts"),
    Level.NO_IMAGES: Message("Pictures only on a tap"),
    Level.READER: Message("Main content only"),
}
_REMOVED, _KEPT, _ON_A_TAP = Message("Removed"), Message("Kept"), Message("Only on a tap")
_FILTERS = {
    "ads": (Message("Ads and trackers"), _REMOVED, _KEPT),
    "pictures": (Message("Size of pictures"), Message("Made smaller"), Message("As the site sends them")),
    "fonts": (Message("Fonts"), Message("The device's own"), Message("The site's own")),
    "video": (Message("Size of video"), Message("Made smaller"), Message("As the site sends them")),
    "autoplay": (Message("Video that starts by itself"), _ON_A_TAP, Message("In the page")),
    "media": (Message("Video and sound"), _ON_A_TAP, Message("In the page")),
    "scripts": (Message("Scripts"), _REMOVED, _KEPT),
    "images": (Message("Pictures"), _ON_A_TAP, Message("In the page")),
    "link-lists": (Message("Lists of links"), _REMOVED, _KEPT),
    "empty-tables": (Message("Empty tables"), _REMOVED, _KEPT),
    "reader": (Message("What stands around the main content"), _REMOVED, _KEPT),
}
"""Each filter's subject, and what the user gets with the filter on and with it off."""
CHOICES: dict[str, Mapping[Any, str]] = {
    "language": {Language.AUTO: Message("The browser's"), **OWN_NAMES},
    "view": {
        View.PAGE: Message("The page"),
        View.MAP: Message("A map of its blocks"),
        View.OUTLINE: Message("A list of its sections"),
        View.TEXT: Message("Plain text"),
    },
    "quality": {
        Quality.LOW: Message("Low"),
        Quality.MEDIUM: Message("Medium"),
        Quality.HIGH: Message("High"),
    },
    "blocks": {
        Opening.SPLIT: Message("Open as a small page"),
        Opening.SCROLL: Message("Open the whole page at that block"),
    },
    "browser": {
        Browser.AUTO: Message("Tell by its name"),
        Browser.MODERN: Message("Modern"),
        Browser.OLD: Message("Old"),
    },
}
_GROUPS = {
    "pages": ("level", "language", "view", "quality", "width", "grey", "ignore_no_transform"),
    "https": ("intercept", "tunnel"),
    "old": ("browser", "charset", "bridge"),
}


class Control(BaseModel):
    key: str = Field(description="As in the header.")
    group: str = Field(description="pages, filters, https, old or more.")
    label: str
    help: str = ""
    kind: Literal["menu", "switch", "number", "text", "list"]
    value: str
    choices: dict[str, str] = Field({}, description="A menu's values, each with its words.")


def controls(preferences: Preferences, default: Level, ladder: Ladder, language: Language) -> list[Control]:
    """Fields that hold a table, such as the exceptions, have no control."""
    levels = {"default": Message("The proxy's default (%(level)s)", level=default)} | level_choices(ladder)
    level = {
        "key": "level",
        "label": Message("Level"),
        "help": Message("Each includes those above it. A busy link may raise yours for a while."),
        "kind": "menu",
        "value": preferences.level or "default",
        "choices": levels,
    }
    fields = [
        _field(key, AUTO_WIDTH if key == "width" and not preferences.states_width else value)
        for key, value in preferences
        if key != "level" and isinstance(value, str | int | tuple)
    ]
    filters = [_filter(name, preferences.filters.get(name)) for name in filter_names()]
    return [_control(shape, language) for shape in (level, *fields, *filters)]


def level_choices(ladder: Ladder) -> dict[str, str]:
    return {level.value: joined(LEVELS[level], f" ({level})") for level in ladder.levels}


def _filter(name: str, on: bool | None) -> dict[str, Any]:
    label, when_on, when_off = _FILTERS.get(name, (name, "on", "off"))
    return {
        "key": name,
        "group": "filters",
        "label": label,
        "kind": "menu",
        "value": {True: "on", False: "off", None: "auto"}[on],
        "choices": {"auto": Message("As the level says"), "on": when_on, "off": when_off},
    }


def _field(key: str, value: Any) -> dict[str, Any]:
    field = Preferences.model_fields[key]
    shape = {"key": key, "label": field.title or key, "help": field.description or ""}
    if isinstance(value, Enum):
        return shape | {"kind": "menu", "value": value.value, "choices": CHOICES[key]}
    if isinstance(value, bool):
        return shape | {"kind": "switch", "value": "on" if value else "off"}
    if isinstance(value, tuple):
        return shape | {"kind": "list", "value": " ".join(map(readable_site, value))}
    return shape | {"kind": "number" if field.annotation is int else "text", "value": str(value)}


def _control(shape: dict[str, Any], language: Language) -> Control:
    group = next((group for group, keys in _GROUPS.items() if shape["key"] in keys), "more")
    words = {name: translate(shape.get(name, ""), language) for name in ("label", "help")}
    choices = {str(value): translate(text, language) for value, text in shape.get("choices", {}).items()}
    return Control(**{"group": group, **shape, **words, "choices": choices})
