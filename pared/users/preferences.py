"""What a user wants. The header, the preferences page and the API all change this one model."""

import re
from dataclasses import replace
from enum import StrEnum
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from extractors.dom.addresses import domains_of
from extractors.filters.names import filter_names
from extractors.legacy import Browser, charset_label
from extractors.levels import Ladder, Level
from extractors.settings import Opening, Quality, Settings, View
from pared.users.site_wrappers import Attached, Pages

AUTO_WIDTH = "auto"


def typed_word(value: Any) -> Any:
    """`No Images` and `no_images` mean `no-images`."""
    return re.sub(r"[\s_]+", "-", value.strip().lower()) if isinstance(value, str) else value


def typed_list(value: Any) -> Any:
    """One string may hold several items."""
    return value.replace(",", " ").replace(";", " ").split() if isinstance(value, str) else value


def _site(text: str) -> str:
    """The host in a name or address as people type it."""
    found = re.fullmatch(r"(?:\w+://)?(?:\*?\.)?([\w.-]{1,253}?)\.?(?::\d+)?(?:/.*)?", text.strip().lower())
    if found is None:
        raise ValueError("takes host names, such as example.org")
    return found[1].encode("idna").decode()


def _tag(text: str) -> str:
    name = text.strip().strip("<>/").lower()
    if not re.fullmatch(r"[^\W\d][\w.:-]{0,63}", name):
        raise ValueError("takes element names, such as iframe")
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
    view: Annotated[View, Word] = Field(
        View.PAGE, description="A map or an outline lets you pick one part of a page; text has no layout."
    )
    width: int = Field(
        360,
        ge=64,
        le=8192,
        title="Screen width",
        description="Pictures are made to fit it. In CSS pixels; with auto, each device gets its own.",
    )
    quality: Annotated[Quality, Word] = Field(
        Quality.MEDIUM, title="Picture quality", description="Lower is smaller."
    )
    grey: bool = Field(False, title="Grey pictures", description="They lose their colour.")
    split: int = Field(
        0,
        ge=0,
        le=100_000_000,
        title="Size of parts",
        description="Bytes at which a reader page is cut into parts; 0 never cuts.",
    )
    blocks: Annotated[Opening, Word] = Field(
        Opening.SPLIT,
        title="Blocks of a map",
        description="Split opens a block as a small page; scroll opens the whole page at that block.",
    )
    thumbnail: bool = Field(
        True, title="Thumbnails in maps", description="Without one, a map is a smaller schematic."
    )
    tags: Annotated[tuple[Annotated[str, AfterValidator(_tag)], ...], Listed] = Field(
        (), max_length=100, title="Extra tags", description="Elements that become links too, such as iframe."
    )
    filters: dict[str, bool] = Field({}, description="Filters that are on or off whatever the level.")
    sites: dict[Site, Annotated[Level, Word]] = Field(
        {}, max_length=1000, description="Sites with a level of their own, which load does not raise."
    )
    tables: dict[Pages, Attached] = Field(
        {}, max_length=50, description="Sites that are shown as the table of a wrapper."
    )
    intercept: bool = Field(
        False, title="Read HTTPS", description="Let pared read it, once the device trusts its certificate."
    )
    tunnel: Annotated[tuple[Site, ...], Listed] = Field(
        (), max_length=1000, title="Never read", description="Sites whose HTTPS is only tunnelled."
    )
    browser: Annotated[Browser, Word] = Field(
        Browser.AUTO, description="An old one gets simple HTML, JPEG and GIF. Auto goes by its name."
    )
    charset: Annotated[str, AfterValidator(charset_label)] = Field(
        "utf-8", description="Of pages, such as iso-8859-1. Any other than utf-8 brings simple HTML."
    )
    bridge: bool = Field(
        False,
        title="Bridge HTTPS to plain HTTP",
        description="For browsers without today's TLS. Anyone on your network can then read those pages.",
    )
    outages: bool = Field(
        True,
        title="Catch up after an outage",
        description="A page that cannot be reached is fetched when it can, and kept under For later.",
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
        # Load drops the thumbnail only in maps: any difference in settings is reported as caused by load.
        save_bytes = self.view is View.MAP and imposed is not Level.OFF
        return replace(chosen, blocks=self.blocks, thumbnail=self.thumbnail and not save_bytes)
