"""`Sec-Pared-Prefs` and `Pared-Applied`, both RFC 9651 dictionaries."""

from dataclasses import dataclass
from typing import Any

import http_sf
from pydantic import ValidationError

from extractors.filters.names import filter_names
from pared.users.preferences import Preferences, typed_list
from pared.validation import describe

HEADER = "sec-pared-prefs"
LONGEST = 16_384


@dataclass(frozen=True, slots=True)
class Change:
    once: bool
    reset: bool
    values: dict[str, Any]

    def applied_to(self, current: Preferences) -> Preferences:
        """Raises `ValueError` with a message for the user."""
        try:
            return self.validated(current)
        except ValidationError as error:
            keys = [*Preferences.model_fields, *filter_names(), "except", "once", "reset"]
            raise ValueError(describe(error, keys)) from None

    def validated(self, current: Preferences) -> Preferences:
        """The same, but raises pydantic's `ValidationError`."""
        base = Preferences() if self.reset else current
        values = dict(self.values)
        switches = {name: values.pop(name) for name in filter_names() if name in values}
        if switches:
            merged = base.filters | switches
            values["filters"] = {name: on for name, on in merged.items() if on != "auto"}
        if "except" in values:
            values["sites"] = _sites(values.pop("except"))
        return base.changed(values)


def parse_change(header: str) -> Change:
    """Raises `ValueError` with a message for the user. Letter case does not matter."""
    if len(header) > LONGEST:
        raise ValueError(f"the header is longer than {LONGEST} bytes")
    try:
        members: Any = http_sf.parse(header.strip().lower().encode(errors="replace"), tltype="dictionary")
    except ValueError as error:
        raise ValueError(f"not a dictionary such as level=reader, width=360: {error}") from None
    values: dict[str, Any] = {}
    for key, (value, parameters) in members.items():
        if parameters:
            raise ValueError(f"{key}: keys are separated by commas, not semicolons")
        if key == "except" and isinstance(value, list):
            values[key] = [(_plain(site), _plain(about.get("level", "off"))) for site, about in value]
        else:
            values[key] = [_plain(item) for item, _ in value] if isinstance(value, list) else _plain(value)
    once, reset = values.pop("once", False), values.pop("reset", False)
    if not isinstance(once, bool) or not isinstance(reset, bool):
        raise ValueError("once and reset take no value")
    if values.get("level") == "default":
        values["level"] = None
    return Change(once, reset, values)


def applied_header(level: str, **details: str) -> str:
    """Single words go as tokens, and anything else as a string."""
    members: Any = {
        key: http_sf.Token(value)
        if value.replace("-", "").isalpha() and value.isascii()
        else printable(value)
        for key, value in ({"level": level} | details).items()
        if value
    }
    return str(http_sf.ser(members))


def printable(text: str) -> str:
    return text[:300].encode("unicode_escape").decode()


def _plain(value: Any) -> Any:
    return str(value) if isinstance(value, http_sf.Token | http_sf.DisplayString) else value


def _sites(value: Any) -> Any:
    if isinstance(value, str):
        return dict.fromkeys(typed_list(value), "off")
    return dict(value) if isinstance(value, list) else value
