"""Make a page ask for its pictures no sooner and no larger than it shows them. Its layout stays as it was."""

import math
import re
from dataclasses import replace
from itertools import takewhile

from turbohtml import Element, Text
from turbohtml.cssom import StyleDeclaration

from extractors.csp import inline_attributes
from extractors.css import syntax
from extractors.css.media_queries import Screen
from extractors.data_uris import is_large_picture
from extractors.dom.addresses import ORIGINAL, part_url
from extractors.dom.page import Page
from extractors.filters.placeholders import pixels
from extractors.filters.scripted import withdraw
from extractors.images.embedded import shrink_embedded
from extractors.images.enlarging import ScriptedPictures
from extractors.images.options import DENSITY, DisplaySize
from extractors.images.srcset import candidates, slot_width, smallest_fitting
from pared_i18n.messages import Message

EAGER_PICTURES = 2
"""How many pictures load at once. The browser finds the others that are near the screen after layout."""
ENOUGH_DENSITY = 0.75
"""A candidate with this share of the wanted density is taken over a larger one."""
SMALLEST_BOX = 20
"""A smaller stated size is often only an aspect ratio."""
SMALLEST_STILL = 100
"""A smaller GIF gets no link to its original, and so keeps moving."""
SMALLEST_EMBED = 50
"""A lower frame, or one of unstated height, may be a channel that another frame waits for."""
DEFERRED = "Lazy"
"""Browsers read it as `lazy`; a selector can tell it from the page's own."""
LOAD_HIDDEN = (
    f'addEventListener("load",_=>document.querySelectorAll("[loading={DEFERRED}]").forEach('
    'i=>{i.getClientRects().length||(i.loading="eager")}));document.currentScript.remove()'
)
"""A lazy picture that has no box would begin to load only when a menu or a slide reveals it."""
_OTHER_SOURCES = ("poster", "background", "data-bg", "data-background", "data-background-image")
_LOADS_PICTURE = re.compile(r"Image|img|url\(")
_GIF = re.compile(r"https?://[^?#]*\.gif(?:[?#]|$)", re.IGNORECASE)


def fit_pictures(page: Page) -> dict[str, DisplaySize]:
    """Trims each `srcset`, and returns the size at which each picture shows, by address.

    Only a page without scripts gets lazy loading and links: a script may measure a picture or wait for it.
    """
    screen = Screen.of(page)
    scripts = ScriptedPictures(page, screen)
    density = min(DENSITY[page.settings.quality] * ENOUGH_DENSITY, page.settings.density)
    hints: dict[str, DisplaySize] = {}
    for image in page.tree.select("img"):
        box, source = stated_box(image, screen), image.attr("src") or ""
        if not scripts.opens_in_viewer(image):
            for element in _source_elements(image):
                _keep_one_candidate(element, box, screen, density)
        if scripts.may_be_read(image):
            continue
        box = scripts.allowing_for_scripts(image, box)
        if is_large_picture(source):
            image.attrs["src"] = shrink_embedded(source, page.settings, box)
        elif not scripts.has_scripts:
            _link_original(page, image, box)
            box = replace(box, linked=leads_to_original(image))
        for url, has_descriptor in possible_urls(page, image):
            # A descriptor divides the natural size, so that fewer pixels would show wherever CSS says `auto`.
            add_hint(hints, url, replace(box, fixed=False) if has_descriptor else box)
    for url in _other_pictures(page):
        if url and url not in hints:
            add_hint(hints, url, DisplaySize())
    may_load_hidden = (
        "scripts" in page.settings.filters or inline_attributes("script", page.policies) is not None
    )
    if may_load_hidden and not scripts.has_scripts:
        _defer(page)
    withdraw(page, page.tree.select("link[rel=preload i][as=image i][imagesrcset]"))
    return hints


def load_hidden_pictures(page: Page) -> None:
    """Where scripts may run: once the page has loaded, so do the deferred pictures that it hides."""
    if page.tree.select_one(f"[loading={DEFERRED} s]") is not None:
        page.head.append(Element("script", inline_attributes("script", page.policies), [Text(LOAD_HIDDEN)]))


def _other_pictures(page: Page) -> list[str]:
    """The addresses of pictures that the markup names for show, without telling their size."""
    found = [
        url for one in page.tree.select("[style*='url(' i]") for url in syntax.urls(one.attr("style") or "")
    ]
    for name in _OTHER_SOURCES:
        found += [one.attr(name) or "" for one in page.tree.select(f"[{name}]")]
    return [page.absolute(url) for url in found if not url.startswith("data:")]


def _defer(page: Page) -> None:
    for image in page.tree.select("img")[EAGER_PICTURES:]:
        if "loading" not in image.attrs and image.attr("fetchpriority") != "high":
            image.attrs["loading"] = DEFERRED
    for frame in page.tree.select("iframe[src]:not([loading])"):
        if (pixels(frame.attr("height")) or 0) >= SMALLEST_EMBED:
            frame.attrs["loading"] = DEFERRED


def add_hint(hints: dict[str, DisplaySize], url: str, shown: DisplaySize) -> None:
    if url.startswith(("http://", "https://")):
        url = url.partition("#")[0]
        hints[url] = hints.get(url, shown).merged(shown)


def _source_elements(image: Element) -> list[Element]:
    """The elements that may name the file which `image` shows."""
    if not isinstance(image.parent, Element) or image.parent.tag != "picture":
        return [image]
    before = (node for node in image.previous_siblings if isinstance(node, Element))
    return [*(one for one in takewhile(lambda one: one.tag != "img", before) if one.tag == "source"), image]


def possible_urls(page: Page, image: Element) -> list[tuple[str, bool]]:
    """Each address that `image` may come to show, and whether it has a descriptor."""
    found = [
        (image.attr(name) or "", False) for name in ("src", "data-src", "data-lazy-src", "data-original")
    ]
    for element in _source_elements(image):
        for name in ("srcset", "data-srcset"):
            found += [(url, size not in ("", "1x")) for url, size in candidates(element.attr(name))]
    return [
        (page.absolute(url), has_descriptor)
        for url, has_descriptor in found
        if url and not url.startswith("data:")
    ]


def stated_box(image: Element, screen: Screen) -> DisplaySize:
    style = StyleDeclaration.parse(image.attr("style") or "")
    across, down = (style.get(side) or image.attr(side) or "" for side in ("width", "height"))
    width, height = screen.length(across, screen.width) or 0, screen.length(down) or 0
    if not (fixed := width >= SMALLEST_BOX):
        width = height = 0
    slot = slot_width(image.attr("sizes"), screen)
    if slot and (not width or "%" in across):
        width, height = slot, height if width else 0
    elif slot and width > screen.width:
        width, height = slot, 0
    # A stylesheet can overrule an attribute with `width: auto; max-width: 100%`.
    least = 0 if style.get("width") or not fixed else math.ceil(screen.width * screen.zoom)
    return DisplaySize(
        math.ceil(width * screen.zoom), math.ceil(max(0, height) * screen.zoom), fixed, least=least
    )


def _keep_one_candidate(element: Element, box: DisplaySize, screen: Screen, density: float) -> None:
    """Leave one candidate. It keeps its descriptor, from which the browser works out the natural size."""
    for name in ("srcset", "data-srcset"):
        offers = candidates(element.attr(name))
        if len(offers) > 1:
            slot = slot_width(element.attr("sizes"), screen) or min(
                box.width / screen.zoom or screen.width, screen.width
            )
            element.attrs[name] = " ".join(smallest_fitting(offers, slot, density * screen.zoom)).strip()


def leads_to_original(image: Element) -> bool:
    around = image.closest("a[href]")
    links = (around, around.next_sibling) if around else ()
    return any(
        isinstance(link, Element) and f"/.pared/{ORIGINAL}/" in (link.attr("href") or "") for link in links
    )


def _link_original(page: Page, image: Element, box: DisplaySize) -> None:
    """Give a GIF, which may come as a still, a link to the moving original."""
    url = page.absolute(image.attr("src") or "")
    if not page.settings.proxied or not _GIF.match(url) or 0 < box.width < SMALLEST_STILL:
        return
    link = Element("a", {"href": part_url(url, ORIGINAL)})
    around = image.closest("a[href]")
    if image.closest("a[href], button, label, summary, picture, [onclick], [usemap]") is None:
        link.attrs["style"] = "display:contents"
        image.wrap(link)
    elif around is not None and box.height >= SMALLEST_STILL:
        label = page.settings.say(Message("Play the animation"))
        link.attrs.update({"aria-label": label, "style": "position:absolute"})
        link.append(Text("▶"))
        around.insert_after(link)


def may_show_pictures(page: Page) -> bool:
    """Whether its markup, its styles or its scripts may load any."""
    loaders = "img, [style*='url(' i], [background], [poster], script[src], link[rel~=stylesheet i][href]"
    inline = (one.text for one in page.tree.select("script, style"))
    return page.tree.select_one(loaders) is not None or any(map(_LOADS_PICTURE.search, inline))
