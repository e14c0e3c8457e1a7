"""The HTML of a map, and of the links that lead from block to block."""

from base64 import b64encode
from collections.abc import Callable
from html import escape
from itertools import pairwise

from extractors.images.options import Picture
from extractors.views.maps.labels import Entry
from extractors.views.maps.tiles import PALETTE, Tile
from pared_i18n.messages import Message

type Say = Callable[[str], str]
"""Puts a message into the user's language."""

PREVIOUS, MAP, NEXT = Message("Previous"), Message("Map"), Message("Next")
_NARROWER_SCREENS = (240, 320, 360, 412, 600)
BAR_STYLE = (
    ".pared-bar{display:flex;flex-wrap:wrap;clear:both;font:16px sans-serif;background:#8882}"
    ".pared-bar a{flex:auto;padding:13px 6px;text-align:center}"
)
LIST_STYLE = (
    ".pared-map{display:block}map+ul{margin:0;padding:0;list-style:none}map+ul small{opacity:.75}"
    "map+ul a{display:block;padding:12px 8px;line-height:20px;margin-top:1px;text-decoration:none}"
)


def data_url(picture: Picture) -> str:
    return f"data:{picture.media_type};base64,{b64encode(picture.data).decode()}"


def shrinking_style(screen: int, margins: int = 0) -> str:
    """Fits a map onto a screen that is narrower than pared thought. `zoom` moves its areas too."""
    steps = pairwise([screen, *sorted((each for each in _NARROWER_SCREENS if each < screen), reverse=True)])
    zooms = ((wider - 1, 100 * (width - margins) // (screen - margins)) for wider, width in steps)
    return "".join(f"@media(max-width:{most}px){{.pared-map{{zoom:{zoom}%}}}}" for most, zoom in zooms)


def map_markup(say: Say, picture: Picture, tiles: list[Tile], entries: list[Entry]) -> str:
    """The picture is part of the page: one request, and nothing to keep between two."""
    width, height = max(one.place[2] for one in tiles), max(one.place[3] for one in tiles)
    areas = "".join(
        f'<area shape="rect" coords="{",".join(map(str, one.place))}" href="{escape(entry.href)}"'
        f' alt="{escape(say(entry.label))}">'
        for one, entry in zip(tiles, entries, strict=True)
    )
    links = "".join(
        f'<li style="border-left:12px solid {PALETTE[at % len(PALETTE)]}">'
        f'<a href="{escape(entry.href)}">{at + 1} {escape(say(entry.label))}'
        f" <small>{escape(say(entry.size))}</small></a>"
        for at, entry in enumerate(entries)
    )
    name = escape(say(Message("Map of the blocks")))
    return (
        f'<img class="pared-map" usemap="#blocks" width="{width}" height="{height}" alt="{name}"'
        f' src="{data_url(picture)}"><map name="blocks">{areas}</map><ul>{links}</ul>'
    )


def bar(say: Say, *links: tuple[str, str | None], anchor: str = "") -> str:
    """A row of those links that lead somewhere. It is a `span`, so it may stand anywhere in a page."""
    relations: dict[str, str] = {PREVIOUS: ' rel="prev"', NEXT: ' rel="next"'}
    row = " ".join(
        f'<a href="{escape(href)}"{relations.get(words, "")}>{escape(say(words))}</a>'
        for words, href in links
        if href
    )
    named = f' id="{anchor}"' if anchor else ""
    return f'<span class="pared-bar" role="navigation" dir="ltr"{named}>{row}</span>' if row else ""
