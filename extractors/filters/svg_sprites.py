"""Icons that `<use>` takes from a file of hundreds are copied into the page, so the file is not loaded."""

import re
from collections import defaultdict
from collections.abc import Mapping

from turbohtml import Element

from extractors.csp import origin_of
from extractors.document import Sheet
from extractors.dom.page import Page, parse_tree

MOST_FILES = 10
_ADDRESSES = ("href", "xlink:href")
_ID_IN_VALUE = re.compile(r"""(^#|url\(\s*["']?#)([^\s"')]+)""")
_NOT_COPIED = "script, style, foreignObject, image, a, [class]"
"""These would act otherwise in the page than in the file."""


def sprite_files(page: Page) -> list[str]:
    return list(_uses(page))


def inline_sprites(page: Page, files: Mapping[str, Sheet | None]) -> None:
    copies: list[Element] = []
    for number, (url, uses) in enumerate(_uses(page).items()):
        file = files.get(url)
        if file is None or not file.is_svg or file.personal or origin_of(file.url) != origin_of(url):
            continue
        sprite, prefix = parse_tree(file.data, file.charset or "utf-8"), f"s{number}-"
        if sprite.select_one("style") is None:
            for element in sprite.select("[class]"):
                del element.attrs["class"]
        known = {one.attr("id") or "": one for one in reversed(sprite.select("svg[id], svg [id]"))}
        parts = _parts({name for _, _, name in uses}, known)
        if any(part.matches(_NOT_COPIED) or part.select_one(_NOT_COPIED) for part in parts):
            continue
        for part in parts:
            _rename(part, prefix)
        for use, attribute, name in uses:
            use.attrs[attribute] = f"#{prefix}{name}"
        copies += parts
    if copies and page.body.tag == "body":
        # Gradients do not work inside what is not displayed.
        page.body.insert_adjacent_html(
            "beforeend",
            '<svg style="position:absolute;width:0;height:0" aria-hidden="true">'
            f"<defs>{''.join(part.html for part in copies)}</defs></svg>",
        )


def _uses(page: Page) -> dict[str, list[tuple[Element, str, str]]]:
    """For each file, the elements that use it, with their attribute and the id that they name."""
    found = defaultdict(list)
    for use in page.tree.select("svg use"):
        attribute = next((name for name in _ADDRESSES if name in use.attrs), "href")
        address, _, name = (use.attr(attribute) or "").partition("#")
        url = page.absolute(address) if address and name else ""
        if url.startswith("http") and url != page.url and origin_of(url) == origin_of(page.url):
            found[url].append((use, attribute, name))
    return dict(list(found.items())[:MOST_FILES])


def _parts(names: set[str], known: dict[str, Element]) -> list[Element]:
    """The named elements, and those that they refer to."""
    found: dict[Element, None] = {}
    waiting = sorted(names)
    while waiting:
        if (part := known.pop(waiting.pop(), None)) is not None:
            found[part] = None
            for element in part.iter_elements(include_self=True):
                values = (element.attr(name) or "" for name in element.attrs)
                waiting += [name for value in values for _, name in _ID_IN_VALUE.findall(value)]
    return [part for part in found if not any(above in found for above in part.ancestors)]


def _rename(part: Element, prefix: str) -> None:
    for element in part.iter_elements(include_self=True):
        for name in list(element.attrs):
            value = element.attr(name) or ""
            if name.startswith("on"):
                del element.attrs[name]
            elif name == "id":
                element.attrs[name] = prefix + value
            elif name in _ADDRESSES or "url(" in value:
                element.attrs[name] = _ID_IN_VALUE.sub(rf"\g<1>{prefix}\2", value)
