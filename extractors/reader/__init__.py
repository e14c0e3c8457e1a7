"""The reader level: a page's main content, and nothing that needs another request.

A model gives each block of text a chance of being content (`choice`). The page's own tree is cut down to the
chosen blocks (`prune`, `tidy`) and set in a frame (`frame`). All other blocks make up the page's menu part.
"""

from urllib.parse import urlsplit

from turbohtml import Element, Text

from extractors.blocks import Layout
from extractors.link_lists import MENU
from extractors.page import Page
from extractors.reader.choice import choose
from extractors.reader.forms import needed_forms, other_forms, search_box
from extractors.reader.frame import About, add_title, frame, link
from extractors.reader.media import content_media
from extractors.reader.model import Model, load_model
from extractors.reader.onward import onward_links
from extractors.reader.parts import address_of, keep_part
from extractors.reader.prune import prune
from extractors.reader.source import layout_of
from extractors.reader.tidy import tidy
from extractors.tags.lazy import resolve_lazy
from extractors.tags.links import original_of
from extractors.text_view import text_of


def main_text(page: Page, model: Model | None = None) -> str:
    """The content alone, as plain text."""
    layout = layout_of(page)
    kept = choose(page, layout, model or load_model())
    return text_of(layout, (place for place, keep in enumerate(kept) if keep))


def read(page: Page) -> None:
    """Turn the page into its reader page, or into the part of it that the settings name."""
    resolve_lazy(page)
    layout = layout_of(page)
    kept = choose(page, layout, load_model())
    about, search = About.of(page), search_box(page)
    forms = needed_forms(page, layout, kept)
    original = [link(original_of(page), "Original")] if page.url else []
    boxes = [search] if search and not any(map(_is_search, forms)) else []
    if page.settings.part == MENU:
        prune(layout, _leftovers(layout, kept), other_forms(page, forms))
        frame(page, about, _tidied(page), [link(address_of(page, 1), "Back"), *original, *boxes], [])
        return

    onward = onward_links(page)
    prune(layout, kept, [*forms, *content_media(layout, kept)])
    content = _tidied(page)
    if about.leads_to:
        content.append(Element("p", None, [link(about.leads_to, "Continue")]))
    add_title(content, about)
    number, parts = keep_part(page, content)
    if parts > 1:
        onward = _between_parts(page, number, parts) + (onward if number == parts else [])
    menu = page.link_to(MENU)
    frame(
        page,
        about,
        content,
        [*([link(menu, "Menu")] if menu and not all(kept) else []), *original, *boxes],
        onward,
    )


def _is_search(form: Element) -> bool:
    return form.matches("[role=search], :has([type=search])")


def _leftovers(layout: Layout, kept: list[bool]) -> list[bool]:
    """What the reader page lacks. A link that the site has in several menus comes once."""
    seen = set()
    left = []
    for block, keep in zip(layout.blocks, kept, strict=True):
        key = (block.text, block.link.attr("href")) if block.link else id(block)
        left.append(not keep and key not in seen)
        seen.add(key)
    return left


def _tidied(page: Page) -> Element:
    scheme, host, *_ = urlsplit(page.base)
    tidy(page.body, f"{scheme}://{host}" if host and page.settings.proxied else "")
    return Element("main", None, list(page.body))


def _between_parts(page: Page, number: int, parts: int) -> list[Element]:
    row = [Element("span", None, [Text(f"Part {number} of {parts}")])]
    if number > 1:
        row.insert(0, link(address_of(page, number - 1), "Previous part"))
    if number < parts:
        row.append(link(address_of(page, number + 1), "Next part"))
    return row
