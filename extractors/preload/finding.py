"""Finds the files that a finished page loads, and those that its stylesheets and modules name in turn."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from turbohtml import Element

from extractors.css.media_queries import Screen
from extractors.document import short_key
from extractors.dom.page import Page
from extractors.images.srcset import candidates
from extractors.media.glyph_parts import GLYPHS
from extractors.preload import Kind, Preload, Preloads
from extractors.preload.addresses import as_requested
from extractors.preload.styles import files_of_sheet

NEAR_THE_TOP, LARGEST_LAZY = 6, 30_000
"""A browser loads the lazy pictures that lie within some screens of the top, which the first few do."""
LARGEST_ICON = 1500
_SCRIPT_TYPES = re.compile(r"|module|(text|application)/(x-)?(java|ecma)script")
_INERT = ":not(template *, noscript *, svg *, [referrerpolicy])"
_CUT_FONT = re.compile(rf'"(https?://[^/"]+)/\.pared/{GLYPHS}[^/"]+([^"]+)')
_MODULE_IMPORT = re.compile(
    r"""(?:^|[;}\n])\s*(?:import|export)\s*(?:[\w*{}\s,$]{1,2000}?from\s*)?["']((?:\.{0,2}/|https:)[^"'\s]+)["']"""
)


def files_of_page(page: Page, spared: frozenset[str] = frozenset()) -> Preloads:
    tree = page.tree
    classes = " ".join(cast("list[str]", tree.xpath("//@class"))).split()
    names = {f".{name}" for name in classes} | {f"#{name}" for name in cast("list[str]", tree.xpath("//@id"))}
    policy = ",".join(meta.attr("content") or "" for meta in tree.select("meta[name=referrer i]"))
    found = Preloads(
        (), frozenset(names | {each.tag for each in tree.select("*")}), Screen.of(page).width, policy
    )
    elements = tree.select(f":is(script[src]:not([nomodule]), link[href]:not([disabled])){_INERT}")
    files = [*(_named_by(element, page.base) for element in elements), *_pictures(page)]
    css = "".join(style.text for style in tree.select(f"style:not([media=print]){_INERT}"))
    for number, styled in enumerate(tree.select(f"[style*=url]{_INERT}")):
        css += f":nth-child({number}){{{styled.attr('style')}}}"  # A selector of its own, which can match.
    # An icon font of which the page names a cut is seldom loaded whole.
    cut = (short_key(origin + path) for origin, path in _CUT_FONT.findall(css))
    found = replace(found, spared=spared.union(cut))
    files += files_of_sheet(css, page.base, found, blocking=True)
    first_named = {file.url: file for file in reversed(files) if file and file.url}
    return replace(found, files=tuple(reversed(first_named.values())))


def files_in(file: Preload, content: bytes, page: Preloads) -> tuple[Preload, ...]:
    """What a stylesheet or a module names."""
    text = content.decode(errors="replace")
    if not file.module:
        return tuple(files_of_sheet(text, file.url, page, blocking=file.blocking))
    urls = dict.fromkeys(as_requested(file.url, found[1]) for found in _MODULE_IMPORT.finditer(text))
    return tuple(replace(file, url=url) for url in urls if url)


def _pictures(page: Page) -> Iterator[Preload]:
    """One that offers the browser a choice is left to it."""
    lazy = 0
    for image in page.tree.select(f"img:not(picture > source ~ *){_INERT}"):
        offers = candidates(image.attr("srcset"))
        url = as_requested(page.base, offers[0].url if offers else image.attr("src") or "")
        if not url or len(offers) > 1:
            continue
        picture = Preload(url, Kind.PICTURE, cors="crossorigin" in image.attrs)
        if (image.attr("loading") or "").lower() != "lazy":
            yield picture
        elif url.partition("?")[0].endswith(".svg"):
            yield replace(picture, largest=LARGEST_ICON)
        elif (lazy := lazy + 1) <= NEAR_THE_TOP:
            yield replace(picture, largest=LARGEST_LAZY)


def _named_by(element: Element, base: str) -> Preload | None:
    url, cors = (
        as_requested(base, element.attr("src") or element.attr("href") or ""),
        "crossorigin" in element.attrs,
    )
    if element.tag == "script":
        kind = (element.attr("type") or "").strip().lower()
        waits = kind == "module" or "async" in element.attrs or "defer" in element.attrs
        blocking = not waits and element.closest("head") is not None
        is_module = kind == "module"
        return (
            Preload(url, Kind.SCRIPT, blocking, cors or is_module, is_module)
            if _SCRIPT_TYPES.fullmatch(kind)
            else None
        )
    relations, media = (element.attr("rel") or "").lower().split(), (element.attr("media") or "").lower()
    if "stylesheet" in relations and "alternate" not in relations:
        return Preload(url, Kind.STYLE, "print" not in media, cors)
    if "modulepreload" in relations:
        return Preload(url, Kind.SCRIPT, cors=True, module=True)
    wanted = (element.attr("as") or "").lower()
    if "preload" in relations and wanted in Kind and not media and "imagesrcset" not in element.attrs:
        return Preload(url, Kind(wanted), wanted in (Kind.STYLE, Kind.FONT), cors)
    return None
