"""The reader level: a page's main content, and nothing that needs another request.

A model gives each block of text a chance of being content (`choice`). The page's own tree is cut down to the
chosen blocks (`prune`, `tidy`) and set in a frame (`frame`). All other blocks make up the page's menu part.
"""

import re
from typing import NamedTuple

import numpy as np
from turbohtml import Element

from extractors.dom.blocks import Layout
from extractors.dom.page import Page
from extractors.dom.pagination.ranking import pager_links
from extractors.dom.visibility import KEEP
from extractors.filters.lazy_loading import resolve_lazy
from extractors.filters.link_lists import MENU
from extractors.filters.placeholders import original_of
from extractors.reader.anchors import anchors_of, send_elsewhere
from extractors.reader.choice import Choice
from extractors.reader.clutter import adverts, clutter
from extractors.reader.context_blocks import add_dependants, free_blocks, link_cards, with_context
from extractors.reader.drawings import DRAWING, Drawings
from extractors.reader.forms import needed_forms, other_forms, search_box
from extractors.reader.frame import About, add_title, frame, link
from extractors.reader.items import cards_of, with_posts
from extractors.reader.looks import Sheets, looks_of
from extractors.reader.media import Media, name_pictures, sort_media, wordless_links
from extractors.reader.model import Model, load_model
from extractors.reader.prune import prune
from extractors.reader.source import layout_of
from extractors.reader.splitting import address_of, keep_part, part_links
from extractors.reader.tidy import ITEM, tidy
from extractors.reader.tree import Array
from extractors.views.text import text_of
from pared_i18n.messages import Message

_PAGER = {str(label): label for label in (Message("Previous page"), Message("Next page"))}


def main_text(page: Page, model: Model | None = None) -> str:
    """The content alone, as plain text."""
    layout = layout_of(page)
    if not layout.blocks:
        return ""
    content = Choice.of(page, layout, model or load_model()).content() | _pinned(layout)
    return text_of(layout, content.nonzero()[0].tolist())


def read(page: Page, sheets: Sheets | None = None) -> None:
    """Turn the page into its reader page, or into the part of it that the settings name.

    `sheets` are the linked stylesheets that are at hand.
    """
    resolve_lazy(page)
    looks = looks_of(page, sheets or {})
    drawings, part = Drawings(page, looks), page.settings.part
    if part.startswith(DRAWING) and (alone := drawings.numbered(part.removeprefix(DRAWING))):
        frame(
            page, About.of(page), Element("main", None, [alone]), [link(page, page.url, Message("Back"))], []
        )
        return
    selection = _select(page, layout_of(page, looks))
    (_show_menu if part == MENU else _show_content)(page, selection, drawings)


class _Selection(NamedTuple):
    layout: Layout
    kept: list[bool]
    """For each block, whether it is on the reader page."""
    adverts: list[bool]
    """For each block, whether it is on no page at all."""
    media: Media


def _select(page: Page, layout: Layout) -> _Selection:
    if not layout.blocks:
        return _Selection(layout, [], [], sort_media(layout, [], [], set()))
    choice = Choice.of(page, layout, load_model())
    kept, posts = with_posts(choice, choice.content())
    kept = with_context(choice, kept)
    kept &= ~clutter(choice, kept)
    add_dependants(choice, kept)
    if _is_only_chance(page):
        kept |= ~choice.evidence.within("nav", "footer", "undisplayed")
    ads = adverts(choice) & ("ads" in page.settings.filters)
    kept = kept & ~ads | _pinned(layout)
    link_cards(layout, kept)
    cards = cards_of(choice, kept)
    for box in (*posts, *cards):
        box.element.attrs[ITEM] = ""
    media = sort_media(layout, kept.tolist(), free_blocks(choice).tolist(), {box.element for box in cards})
    kept[media.captions] = True
    return _Selection(layout, kept.tolist(), ads.tolist(), media)


def _pinned(layout: Layout) -> Array:
    pinned = np.zeros(len(layout.blocks), bool)
    for element in layout.boxes[0].element.select(f"[{KEEP}]")[:1]:
        box = layout.box_of(element)
        for place in range(box.start, box.end):
            pinned[place] = any(element in node.ancestors for node in layout.blocks[place].nodes)
    return pinned


def _is_only_chance(page: Page) -> bool:
    """Whether the page answers a POST to the proxy, so that no link could fetch the rest of it."""
    return bool(page.settings.foot) and not page.settings.proxied


def _show_content(page: Page, selection: _Selection, drawings: Drawings) -> None:
    layout, kept, _, media = selection
    about, pager, forms = About.of(page), pager_links(page), needed_forms(page, layout, kept)
    menu = None if all(kept) and not (media.others or wordless_links(page.body)) else page.link_to(MENU)
    above = [*([link(page, menu, Message("Menu"))] if menu else []), *_site_row(page, forms)]
    anchors, pinned = anchors_of(page.body), page.body.select(f"[{KEEP}]")[:1]
    anchors |= {name for element in pinned if (name := element.attr("id"))}
    for element in pinned:
        if element.select_one("div, p, li, tr") is None and element.tag not in ("img", "tr"):
            element.wrap_children(Element("mark"))
    name_pictures(page, media, menu or original_of(page))
    prune(layout, kept, [*forms, *media.kept, *(one for one in pinned if one.tag == "img")])
    content = _tidied(page, anchors)
    drawings.put_back(content)
    send_elsewhere(content, anchors, menu, "" if _is_only_chance(page) else original_of(page))
    if about.leads_to:
        content.append(Element("p", None, [link(page, about.leads_to, Message("Continue"))]))
    add_title(content, about)
    number, parts = keep_part(page, content)
    below = part_links(page, number, parts)
    if number == parts:
        below += [link(page, href, _PAGER[label]) for label, href in pager.items()]
        below += [link(page, menu, Message("Rest of the page"))] if menu else []
    frame(page, about, content, above, below)


def _show_menu(page: Page, selection: _Selection, drawings: Drawings) -> None:
    """All that the reader page lacks, but for adverts and ornaments. What the site repeats comes once."""
    layout, kept, ads, media = selection
    about, forms, anchors = About.of(page), needed_forms(page, layout, kept), anchors_of(page.body)
    above = [*([link(page, address_of(page, 1), Message("Back"))] if page.url else []), *_site_row(page, [])]
    seen = set()
    left = []
    for block, keep, is_advert in zip(layout.blocks, kept, ads, strict=True):
        key = (block.text, block.link and block.link.attr("href"))
        left.append(not (keep or is_advert or key in seen))
        seen.add(key)
    links = [Element("li", None, [one]) for one in wordless_links(page.body)]
    prune(layout, left, [*other_forms(page, forms), *media.others])
    page.body.append(Element("ul", None, links))
    content = _tidied(page, anchors)
    drawings.put_back(content)
    frame(page, about, content, above, [])


def _site_row(page: Page, forms: list[Element]) -> list[Element]:
    search = search_box(page, forms)
    row = (
        [link(page, original_of(page), Message("Original"))] if page.url and not _is_only_chance(page) else []
    )
    return [*row, search] if search else row


def _tidied(page: Page, anchors: set[str]) -> Element:
    origin = re.match(r"https?://[^/?#]+", page.base) if page.settings.proxied else None
    tidy(page.body, anchors, origin[0] if origin else "", page.settings.say(Message("Submit")))
    return Element("main", None, list(page.body))
