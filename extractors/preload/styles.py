"""The files that a stylesheet loads: its imports, and the pictures and fonts of the rules that apply."""

import re
from collections.abc import Iterator
from contextlib import suppress

from extractors.css import syntax
from extractors.css.media_queries import Screen
from extractors.document import short_key
from extractors.preload import Kind, Preload, Preloads
from extractors.preload.addresses import as_requested

LARGEST_BACKGROUND = 15_000
LARGEST_FONT = 100_000
_IMPORT = re.compile(r"""@import\s*(?:url\(\s*)?["']?([^"'\s);]+)""", re.IGNORECASE)
_NAME = re.compile(r"[.#]?-?[^\W\d][\w-]*")
_WITHOUT_EFFECT = re.compile(
    r"::?(?:before|after|root|first-[\w-]+|last-[\w-]+)\b|:(?:not|nth-[\w-]+)\([^()]*\)"
)
_READABLE_FONT = re.compile(r"\.(woff2?|[to]tf)([?#]|$)", re.IGNORECASE)
_COVERS_LATIN = re.compile(r"u\+0{0,4}[0-2]?[0-9a-f]-|u\+[ef]", re.IGNORECASE)


def files_of_sheet(css: str, base: str, page: Preloads, *, blocking: bool) -> list[Preload]:
    items: syntax.Items = []
    with suppress(ValueError):
        items = syntax.parse(css)
    imports = (_IMPORT.match(item) for item in items if isinstance(item, str))
    files = [Preload(as_requested(base, found[1]), Kind.STYLE, blocking) for found in imports if found]
    backgrounds: dict[str, list[str]] = {}
    faces, families = [], []
    for block in _applying(items, page):
        said = dict(
            pair for text in block.items if isinstance(text, str) for pair in syntax.declarations(text)
        )
        if block.keyword:
            faces.append(said)
            continue
        families += [value.lower() for name, value in said.items() if name.startswith(("font", "--"))]
        for name in said.keys() & {"background", "background-image"}:
            # A later rule for the same selector overrides an earlier one.
            backgrounds[block.prelude] = [] if "image-set" in said[name] else syntax.urls(said[name])
    pictures = (as_requested(base, url) for urls in backgrounds.values() for url in urls)
    files += [Preload(url, Kind.PICTURE, largest=LARGEST_BACKGROUND) for url in pictures]
    fonts = _fonts(faces, " ".join(families), base)
    files += [font for font in fonts if short_key(font.url) not in page.spared]
    return [file for file in files if file.url]


def _applying(items: syntax.Items, page: Preloads) -> Iterator[syntax.Block]:
    """Font faces, and the rules that name a file or a font and whose selector can match the page as it is."""
    for block in (item for item in items if isinstance(item, syntax.Block)):
        if block.keyword == "@font-face":
            yield block
        elif block.keyword == "@layer" or (
            block.keyword == "@media" and Screen(page.width, 1).matches(block.condition)
        ):
            yield from _applying(block.items, page)
        elif not block.keyword:
            is_of_interest = any(
                isinstance(text, str) and ("url(" in text or "font" in text) for text in block.items
            )
            if is_of_interest and any(
                _can_match(each, page.names) for each in syntax.split_list(block.prelude)
            ):
                yield block


def _can_match(selector: str, names: frozenset[str]) -> bool:
    """A selector that waits for a state, such as `:hover`, or asks for an attribute, cannot."""
    plain = _WITHOUT_EFFECT.sub("", selector)
    return not any(sign in plain for sign in ":[\\") and names.issuperset(_NAME.findall(plain))


def _fonts(faces: list[dict[str, str]], families: str, base: str) -> list[Preload]:
    used = []
    for face in faces:
        source = next(filter(_READABLE_FONT.search, syntax.urls(face.get("src", ""))), "")
        is_used = syntax.unquote(face.get("font-family", "?")).lower() in families
        if (
            source
            and "/.pared/" not in source
            and is_used
            and _COVERS_LATIN.search(face.get("unicode-range", "U+0-FF"))
        ):
            used.append(Preload(as_requested(base, source), Kind.FONT, cors=True, largest=LARGEST_FONT))
    return used
