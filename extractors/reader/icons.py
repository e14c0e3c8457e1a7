"""Icons that say something become words: the yes and no of a table, or of a list of what is included."""

import re

from turbohtml import Element, Text

from extractors.dom.text import collapse_spaces
from extractors.dom.tokens import split_identifier
from extractors.dom.visibility import HIDDEN
from extractors.filters.placeholders import file_name, pixels

YES, NO = "✓", "✗"
_ICONS = "img, svg, :is(i, span, div):empty, [class*=material-], input[type=checkbox i]:not([name])"
_SIGNS = {
    NO: re.compile(
        r"\b(no|not|cross|times|xmark|x|close|cancel|clear|false|unavailable|unchecked|excluded)\b"
    ),
    YES: re.compile(r"\b(yes|check|checked|checkmark|tick|ok|done|true|available|included|supported)\b"),
    "–": re.compile(r"\b(minus|dash)\b"),
}
_LAYOUT_CLASS = re.compile(r"\bno-(?!icon)[\w-]+|\S*-x-(?!mark|circle|lg|square)\S+|\dx\d*\b|\bclear\w*fix")
"""Names such as `no-wrap`, `gap-x-2` and `fa-2x`, which do not mean no."""
_FOR_SCREEN_READERS = ".sr-only, .visually-hidden, .screen-reader-text"
_LARGEST = 64
_LONGEST_CELL = 30


def name_icons(body: Element) -> None:
    for cell in body.select(
        f":is(td, th, dd, [role=cell], [role=gridcell]):has({_ICONS}, {_FOR_SCREEN_READERS})"
    ):
        if len(cell.text.strip()) < _LONGEST_CELL and cell.select_one("td, button") is None:
            _name_cell(cell)
    lists: dict[object, list[tuple[Element, str]]] = {}
    for icon in body.select(
        f"li > :is({_ICONS}):first-child, li > span:first-child > :is({_ICONS}):only-child"
    ):
        if (item := icon.closest("li")) and (sign := _sign(icon)) in (YES, NO):
            lists.setdefault(item.parent, []).append((icon, sign))
    for icons in lists.values():
        # Ticks alone are only bullets, and a lone cross closes something.
        if len(icons) > 1 and any(sign == NO for _, sign in icons):
            for icon, sign in icons:
                icon.replace_with(Text(f"{sign} "))


def _name_cell(cell: Element) -> None:
    spoken = cell.select(_FOR_SCREEN_READERS)
    if link := cell.select_one("a[href]"):
        icon = link.select_one(_ICONS)
        if icon and is_small(icon) and not cell.text.strip() and cell.closest("table:has(th)"):
            link.set_text(label_of(link) or label_of(icon) or file_name(link.attr("href") or ""))
        return
    icons = [icon for icon in cell.select(_ICONS) if is_small(icon) and not icon.closest(HIDDEN)]
    unseen = sum(len("".join(one.text.split())) for one in (*spoken, *icons))
    has_words = len("".join(cell.text.split())) > unseen
    if spoken and not has_words:
        cell.set_text(collapse_spaces(" ".join(one.text for one in spoken)))
        return
    for icon in icons:
        words = _sign(icon) if has_words else label_of(icon) or _sign(icon) or _outer_label(icon, cell)
        if words and (words != YES or not has_words or not spoken):
            icon.replace_with(Text(f" {words} "))


def is_small(icon: Element) -> bool:
    return all((pixels(icon.attr(side)) or 0) <= _LARGEST for side in ("width", "height"))


def label_of(element: Element) -> str:
    """The name that a screen reader would give a picture."""
    title = element.select_one(":scope > title")
    said = (
        element.attr("aria-label") or element.attr("alt") or element.attr("title") or (title and title.text)
    )
    return collapse_spaces(said or "")


def _outer_label(icon: Element, cell: Element) -> str:
    holder = icon.closest("[aria-label], [title]")
    is_within = holder is not None and (holder == cell or cell in holder.ancestors)
    return label_of(holder) if holder and is_within and len(cell.select(_ICONS)) == 1 else ""


def _sign(icon: Element) -> str:
    """What an icon shows, by the names of its class, file or glyph."""
    if icon.tag == "input":
        return YES if "checked" in icon.attrs else NO
    symbol = icon.select_one("use") if icon.tag == "svg" else None
    names = (
        icon.attr("class"),
        icon.attr("data-icon") or icon.attr("data-testid"),
        label_of(icon) or icon.text[:30],
        file_name(source) if not (source := icon.attr("src") or "").startswith("data:") else "",
        (symbol.attr("href") or symbol.attr("xlink:href") or "").rpartition("#")[2] if symbol else "",
    )
    words = split_identifier(_LAYOUT_CLASS.sub("", " ".join(filter(None, names)))).lower()
    return next((sign for sign, pattern in _SIGNS.items() if pattern.search(words)), "")
