"""Replace a page's stylesheets with the rules that can match it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from turbohtml import Element, Text
from turbohtml.clean import minify_css

from extractors.css import syntax
from extractors.css.backgrounds import with_pictures_reduced
from extractors.css.cascade import SIZE_PROPERTIES, VISIBILITY_PROPERTIES, Cascade, own_style
from extractors.css.compact import collapse_white_space
from extractors.css.display_sizes import SizeEstimator
from extractors.css.font_faces import FontUsage, family_of
from extractors.css.hidden import empty_hidden, hidden_elements
from extractors.css.media_queries import Screen, Widths
from extractors.css.menus import add_menu, unreachable_links
from extractors.css.reveal import reveal_content
from extractors.css.rules import ANY_WIDTH, Flattener, Rule, blocks, matching, without_obsolete
from extractors.css.selectors import Matcher
from extractors.css.sheets import SheetReader
from extractors.css.syntax import Block, Items
from extractors.css.unused_definitions import drop_unused, filter_blocks
from extractors.document import Sheet
from extractors.dom.page import Page
from extractors.filters.svg_sprites import inline_sprites, sprite_files
from extractors.images.options import DisplaySize
from extractors.media.fonts import reduce_embedded_font

PHONE_WIDTH, WORTH_TRIMMING = 600, 15_000
"""On a narrower screen than this, more characters of CSS than that lose their layouts for other screens."""
NARROWEST, WIDEST = 0.85, 1.25
"""The range of widths whose layouts then stay, as multiples of the screen's."""
WORTH_INLINING = 40_000
"""Smaller sheets stay linked where they may, since the browser keeps them for the site's other pages."""


@dataclass(frozen=True, slots=True)
class Styles:
    glyphs: frozenset[int] | None
    """The code points that the page may draw in icon fonts, if all its styles are known."""
    shown: dict[str, DisplaySize]


def wanted_sheets(page: Page, have: Mapping[str, Sheet | None]) -> list[str]:
    """The addresses still to fetch. Ask again once they are there, since sheets import others."""
    reader = SheetReader(page, have, imports_only=True)
    reader.sources()
    icons = sprite_files(page) if "scripts" in page.settings.filters else []
    return list(dict.fromkeys(reader.missing + [url for url in icons if url not in have]))


def inline_styles(page: Page, sheets: Mapping[str, Sheet | None]) -> Styles:
    """A sheet that is missing stays linked, and then nothing goes that it might use or show.

    A page that never had scripts loses only the rules that cannot match.
    """
    scriptless = "scripts" in page.settings.filters
    inlinable = [sheet for sheet in sheets.values() if sheet and not sheet.personal]
    if not scriptless and sum(len(sheet.data) for sheet in inlinable) < WORTH_INLINING:
        return Styles(None, {})
    page.tree.remove("template:not([shadowrootmode])")
    sources = SheetReader(page, sheets).sources()
    complete = None not in sources.values()
    readable = {owner: items for owner, items in sources.items() if items is not None}
    screen, matcher = Screen.of(page), Matcher(page.tree)
    widths = ANY_WIDTH if scriptless else None
    chosen = [matching(items, matcher, widths) for items in readable.values()]
    if scriptless and complete and (widths := _widths(page, screen, chosen)) != ANY_WIDTH:
        chosen = [matching(items, matcher, widths) for items in chosen]
    # What is out of reach on this screen is revealed, even if the rules for other screens stay.
    near, applying = _near_widths(page, screen) if scriptless else None, chosen
    if scriptless and any(sheet and sheet.personal for sheet in sheets.values()):
        likely = {url: sheet and replace(sheet, personal=False) for url, sheet in sheets.items()}
        applying = [
            matching(items or [], matcher, near) for items in SheetReader(page, likely).sources().values()
        ]
    elif near != widths:
        applying = [matching(items, matcher, near) for items in chosen]
    for owner in readable:
        owner.clear()

    with_pictures = "images" not in page.settings.filters
    cascade = Cascade(
        _rules(applying, screen),
        matcher,
        VISIBILITY_PROPERTIES | SIZE_PROPERTIES if with_pictures else VISIBILITY_PROPERTIES,
    )
    hidden = reveal_content(page, cascade, list(readable.values())) if scriptless else {}
    menu = unreachable_links(page, hidden)
    if complete and hidden:
        anywhere = (
            cascade if near == widths else Cascade(_rules(chosen, screen), matcher, VISIBILITY_PROPERTIES)
        )
        empty_hidden(page, hidden if near == widths else hidden_elements(anywhere), anywhere)
        matcher = Matcher(page.tree)
        chosen = [matching(items, matcher, widths) for items in chosen]
    shown = SizeEstimator(page, cascade, screen).hints() if complete and with_pictures else {}

    glyphs = None
    if complete:
        chosen = drop_unused(chosen, _other_uses(page))
        families = {family_of(one) for one in blocks(*chosen) if one.keyword == "@font-face"}
        rules = _rules(chosen, screen) if families or scriptless else []
        faces = FontUsage(families - {""}, rules, matcher)
        needed = faces.icons if "fonts" in page.settings.filters else faces.named
        chosen = [
            filter_blocks(items, lambda one: one.keyword != "@font-face" or family_of(one) in needed)
            for items in chosen
        ]
        glyphs = None if page.tree.select_one("template") else faces.code_points()
        if scriptless and glyphs is not None:
            collapse_white_space(page, rules, matcher)
    for owner, items in zip(readable, chosen, strict=True):
        _write(page, owner, items, glyphs)
    for element in page.tree.select("[style*='url(' i], [style*='image-set(' i]"):
        element.attrs["style"] = syntax.joined(
            with_pictures_reduced(own_style(element), page.settings, own=True)
        )
    add_menu(page, menu)
    if scriptless:
        inline_sprites(page, sheets)
    return Styles(glyphs, shown)


def _widths(page: Page, screen: Screen, chosen: list[Items]) -> Widths:
    """The screen widths to keep rules for. A phone that is turned then shows its upright layout, wider."""
    is_large = sum(len(syntax.write(items)) for items in chosen) > WORTH_TRIMMING
    return _near_widths(page, screen) if is_large else ANY_WIDTH


def _near_widths(page: Page, screen: Screen) -> Widths:
    is_phone = page.settings.width < PHONE_WIDTH
    return (screen.width * NARROWEST, screen.width * WIDEST) if is_phone else ANY_WIDTH


def _rules(chosen: list[Items], screen: Screen) -> list[Rule]:
    flattener = Flattener(screen)
    return [rule for items in chosen for rule in flattener.rules(items)]


def _other_uses(page: Page) -> str:
    """Text outside the sheets that may name a custom property or an animation."""
    parts = [one.attr("style") or "" for one in page.tree.select("[style]")]
    parts += [one.html for one in page.tree.select("template, style")]
    painted = page.tree.select(":is([fill*='--'], [stroke*='--'], [stop-color*='--'])")
    parts += [str(one.attrs.copy()) for one in painted]
    return ";".join(parts) + ";"


def _write(page: Page, owner: Element, items: Items, glyphs: frozenset[int] | None) -> None:
    def reduced(text: str, block: Block) -> str:
        if block.keyword != "@font-face":
            pairs = without_obsolete(syntax.declarations(text))
            return syntax.joined(with_pictures_reduced(pairs, page.settings))
        if "fonts" not in page.settings.filters:
            return text
        return syntax.replace_urls(text, lambda url: syntax.url_token(reduce_embedded_font(url, glyphs)))

    css = minify_css(syntax.write(filter_blocks(items, change=reduced)))
    if not css:
        owner.decompose()
        return
    safe = Text(re.sub(r"(?i)</(?=style)", r"<\\/", css))
    if owner.tag == "style":
        owner.attrs.clear()
        owner.append(safe)
    else:
        owner.replace_with(Element("style", None, [safe]))
