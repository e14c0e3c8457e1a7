"""What a user wants. The header, the preferences page and the API all change this one model."""

import re
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from extractors.dom.addresses import domains_of
from extractors.filters.names import filter_names
from extractors.legacy import Browser, charset_label
from extractors.levels import Ladder, Level
from extractors.settings import Opening, Quality, Settings, View
from monitor.units import parse_size
from pared.users.site_wrappers import Attached, Pages
from pared_i18n.languages import Language
from pared_i18n.messages import Message

AUTO_WIDTH = "auto"
_TYPED_SITE = re.compile(r"(?:\w+://|https?:?/+)?(?:\*?\.)?([\w.-]{1,253}?)\.?(?::\d+)?(?:/(?!/).*|[?#].*)?")


def typed_word(value: Any) -> Any:
    """`No Images` and `no_images` mean `no-images`."""
    return re.sub(r"[\s_]+", "-", value.strip().lower()) if isinstance(value, str) else value


def typed_list(value: Any) -> Any:
    """One string may hold several items."""
    return value.replace(",", " ").replace(";", " ").split() if isinstance(value, str) else value


def _site(text: str) -> str:
    """The host in a name or address as people type it."""
    found = _TYPED_SITE.fullmatch(text.strip().lower())
    with suppress(UnicodeError):
        if found and found[1] not in ("http", "https"):
            return found[1].encode("idna").decode()
    raise ValueError(Message("that is not a site's name; type one such as example.org"))


def readable_site(site: str) -> str:
    """A stored name as people write it: `münchen.de` for `xn--mnchen-3ya.de`."""
    with suppress(UnicodeError):
        return site.encode().decode("idna")
    return site


def _language(value: Any) -> Any:
    """`pt-BR` is `pt`."""
    return re.split("[-_]", value.strip().lower())[0] if isinstance(value, str) else value


def _pixels(value: Any) -> Any:
    return re.sub(r"(?i)(px|pixels?)$", "", value.strip()) if isinstance(value, str) else value


def _bytes(value: Any) -> Any:
    """A bare number is of bytes."""
    if isinstance(value, str) and value.strip()[-1:].isalpha():
        with suppress(ValueError):
            return parse_size(value)
    return value


def _tag(text: str) -> str:
    name = text.strip().strip("<>/").lower()
    if not re.fullmatch(r"[^\W\d][\w.:-]{0,63}", name):
        raise ValueError(Message("that is not an element's name; type one such as iframe"))
    return name


Word = BeforeValidator(typed_word)
Listed = BeforeValidator(typed_list)
Site = Annotated[str, AfterValidator(_site)]


class Https(StrEnum):
    """The operator's HTTPS mode. A user's `intercept` and `tunnel` preferences apply within it."""

    AUTO = "auto"
    INTERCEPT = "intercept"
    TUNNEL = "tunnel"


class Preferences(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    level: Annotated[Level | None, Word] = Field(None, description="Unset, it is the operator's default.")
    language: Annotated[Language, BeforeValidator(_language)] = Field(
        Language.AUTO, title=Message("Language"), description=Message("Of pared's own pages and labels.")
    )
    view: Annotated[View, Word] = Field(
        View.PAGE,
        title=Message("View"),
        description=Message("A map or an outline lets you pick one part of a page; text has no layout."),
    )
    width: Annotated[int, BeforeValidator(_pixels)] = Field(
        360,
        ge=64,
        le=8192,
        title=Message("Screen width"),
        description=Message(
            "Pictures are made to fit it. In CSS pixels; with auto, each device gets its own."
        ),
    )
    quality: Annotated[Quality, Word] = Field(
        Quality.MEDIUM, title=Message("Picture quality"), description=Message("Lower is smaller.")
    )
    grey: bool = Field(False, title=Message("Grey pictures"), description=Message("They lose their colour."))
    ignore_no_transform: bool = Field(
        False,
        title=Message("Shrink what sites protect"),
        description=Message("Also what a site marks no-transform, which may be meant to stay exact."),
    )
    split: Annotated[int, BeforeValidator(_bytes)] = Field(
        0,
        ge=0,
        le=100_000_000,
        title=Message("Size of parts"),
        description=Message(
            "A longer reader page is cut into parts of this size, such as 20 kB. With 0 it is never cut."
        ),
    )
    blocks: Annotated[Opening, Word] = Field(
        Opening.SPLIT,
        title=Message("Blocks of a map"),
    )
    thumbnail: bool = Field(
        True,
        title=Message("Thumbnails in maps"),
        description=Message("Without one, a map is a smaller schematic."),
    )
    tags: Annotated[tuple[Annotated[str, AfterValidator(_tag)], ...], Listed] = Field(
        (),
        max_length=100,
        title=Message("Extra tags"),
        description=Message("Elements that become links too, such as iframe."),
    )
    filters: dict[str, bool] = Field({}, description="Filters that are on or off whatever the level.")
    sites: dict[Site, Annotated[Level, Word]] = Field(
        {}, max_length=1000, description="Sites with a level of their own, which load does not raise."
    )
    tables: dict[Pages, Attached] = Field(
        {}, max_length=50, description="Sites that are shown as the table of a wrapper."
    )
    intercept: bool = Field(
        False,
        title=Message("Read HTTPS"),
        description=Message("Let pared read it, once the device trusts its certificate."),
    )
    tunnel: Annotated[tuple[Site, ...], Listed] = Field(
        (),
        max_length=1000,
        title=Message("Never read"),
        description=Message("Sites whose HTTPS is only tunnelled."),
    )
    browser: Annotated[Browser, Word] = Field(
        Browser.AUTO,
        title=Message("Browser"),
        description=Message("An old one gets simple HTML, JPEG and GIF."),
    )
    charset: Annotated[str, AfterValidator(charset_label)] = Field(
        "utf-8",
        title=Message("Encoding of pages"),
        description=Message("Such as iso-8859-1. Any other than utf-8 brings simple HTML."),
    )
    bridge: bool = Field(
        False,
        title=Message("Bridge HTTPS to plain HTTP"),
        description=Message(
            "For browsers without today's TLS. Anyone on your network can then read those pages."
        ),
    )
    outages: bool = Field(
        True,
        title=Message("Catch up after an outage"),
        description=Message(
            "A page that cannot be reached is fetched when it can, and kept under For later."
        ),
    )

    @field_validator("filters")
    @classmethod
    def _known(cls, filters: dict[str, bool]) -> dict[str, bool]:
        if unknown := sorted(filters.keys() - set(filter_names())):
            raise ValueError(f"there is no filter {unknown[0]!r}; there are {', '.join(filter_names())}")
        return filters

    def changed(self, changes: dict[str, Any]) -> "Preferences":
        """Raises pydantic's `ValidationError`."""
        values = self.chosen() | changes
        if typed_word(values.get("width")) == AUTO_WIDTH:
            del values["width"]
        return Preferences.model_validate(values)

    @property
    def states_width(self) -> bool:
        """If not, `width` is only the last resort, and each device gets that of its own screen."""
        return "width" in self.model_fields_set

    def chosen(self) -> dict[str, Any]:
        """What differs from a new user's preferences, as JSON values."""
        stated = {"width": self.width} if self.states_width else {}
        return self.model_dump(mode="json", exclude_defaults=True) | stated

    def site_level(self, host: str) -> Level | None:
        return next((self.sites[domain] for domain in domains_of(host) if domain in self.sites), None)

    def settings(self, level: Level, ladder: Ladder, *, imposed: Level = Level.OFF) -> Settings:
        """The extraction settings for `level`. A filter that load has `imposed` cannot be switched off."""
        off = frozenset(name for name, on in self.filters.items() if not on) - ladder.filters(imposed)
        on = frozenset(name for name, on in self.filters.items() if on)
        if "reader" in on:
            on |= {"scripts"}
        chosen = Settings(
            level, self.view, ladder, on, off, self.tags, self.width, self.quality, self.grey, self.split
        )
        chosen = replace(chosen, ignore_no_transform=self.ignore_no_transform)
        # Load drops the thumbnail only in maps: any difference in settings is reported as caused by load.
        save_bytes = self.view is View.MAP and imposed is not Level.OFF
        return replace(chosen, blocks=self.blocks, thumbnail=self.thumbnail and not save_bytes)
