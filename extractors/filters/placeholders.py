"""The link that stands in for an element. It never ends up inside another link, and leads only to the web."""

import re
from urllib.parse import unquote

from turbohtml import Element, Text

from extractors.dom.addresses import ORIGINAL
from extractors.dom.page import Page
from extractors.dom.text import collapse_spaces

LONGEST_NAME = 120
_PIXELS = re.compile(r"\s*(\d{1,6})(?:\.\d*)?(?:px)?\s*", re.ASCII | re.IGNORECASE)


def pixels(length: str | None) -> int | None:
    found = _PIXELS.fullmatch(length or "")
    return int(found[1]) if found else None


def file_name(url: str) -> str:
    return unquote(re.split("[?#]", url, maxsplit=1)[0].rstrip("/").rpartition("/")[2])[-40:]


def label(kind: str, name: str, width: str | None = None, height: str | None = None) -> str:
    """The words of a placeholder, such as `[image: A heron, 640×480]`."""
    name = collapse_spaces(name[: LONGEST_NAME * 20])
    if len(name) > LONGEST_NAME:
        name = name[:LONGEST_NAME] + "…"
    size = f"{pixels(width)}×{pixels(height)}" if pixels(width) and pixels(height) else ""
    details = ", ".join(filter(None, (name, size)))
    return f"[{kind}: {details}]" if details else f"[{kind}]"


def original_of(page: Page) -> str:
    """Where to find what has no address of its own."""
    return page.link_to(ORIGINAL) or page.url or "#"


def make_link(page: Page, url: str, text: str) -> Element:
    page.links += 1
    return Element("a", {"class": "pared", "href": url.strip()}, [Text(text)])


def put_in_place(element: Element, link: Element, name: str) -> None:
    """Swap `element` for `link`. A link or button around it stays usable, under `name` if it has no words."""
    if anchor := element.attr("id"):
        link.attrs["id"] = anchor
    around = element.parent.closest("a[href], button") if isinstance(element.parent, Element) else None
    if around is None:
        element.replace_with(link)
        return
    element.replace_with(Text(" "))
    if not any(around.stripped_strings):
        around.append(Text(name or around.attr("aria-label") or around.attr("title") or "[→]"))
    (around.closest("a[href]") or around).insert_after(Text(" "), link)
