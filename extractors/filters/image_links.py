"""Pictures become links. Where pared's own script may run, a tap shows the picture in the link's place."""

import hashlib
from urllib.request import urlopen

from turbohtml import Element, Text

from extractors.dom.addresses import INLINE, PICTURE, is_web
from extractors.dom.page import Page
from extractors.filters.lazy_loading import best_source
from extractors.filters.placeholders import label, make_link, original_of, pixels, put_in_place
from pared_i18n.messages import Message

SMALL_DATA = 600
"""A `data:` picture of at most this many characters is a symbol or a spacer, and no dearer than its link."""

LOAD_IN_PLACE = (
    'onclick=e=>{let a=e.target.closest("a[data-p]"),i=new Image;if(a){e.preventDefault();'
    'i.alt=a.text;i.style="max-width:100%;height:auto";i.onload=_=>a.replaceWith(i);'
    "i.onerror=_=>location=a.href;a.style.opacity=.5;"
    f'i.src=/^..pared/.test(a.pathname)?a.href:a.origin+"/.pared/{PICTURE}"+a.pathname+a.search}}}}'
)


def link_images(page: Page) -> None:
    for image in page.tree.select("img"):
        _link(page, image)
    for drawn in page.tree.select("svg image"):
        drawn.decompose()
    for button in page.tree.select("input[type=image i]"):
        # Without a source it shows its alt text, and still submits the coordinates that the server expects.
        button.attrs.pop("src", None)
        button.attrs["alt"] = (
            button.attr("alt") or button.attr("value") or page.settings.say(Message("Submit"))
        )
    for area_map in page.tree.select("map:has(area[href])"):
        _link_areas(area_map)
    for element in page.tree.select("[background], video[poster]"):
        element.attrs.pop("background", None)
        element.attrs.pop("poster", None)
    page.tree.remove("picture > source, link[rel~=preload i][as=image i]")
    page.tree.strip_tags("picture")
    remove_icon(page)


def remove_icon(page: Page) -> None:
    """Browsers fetch a tab's icon on a connection of its own, and look for one if the page names none."""
    page.tree.remove("link[rel*=icon i]")
    page.head.append(Element("link", {"rel": "icon", "href": "data:,"}))


def inline_picture(page: Page, part: str) -> tuple[bytes, str] | None:
    """The bytes and media type of the `data:` picture that `part` names."""
    for image in page.tree.select("img[src^='data:image/' i]"):
        source = image.attr("src") or ""
        if _inline_part(source) == part:
            with urlopen(source) as decoded:
                return decoded.read(), decoded.headers.get_content_type()
    return None


def _inline_part(source: str) -> str:
    return INLINE + hashlib.sha256(source.encode(errors="replace")).hexdigest()[:12]


def _link(page: Page, image: Element) -> None:
    source = best_source(image, round(page.settings.width * min(2, page.settings.density)))
    width, height = image.attr("width"), image.attr("height")
    name = (image.attr("alt") or image.attr("title") or "").strip()
    if source[:11].lower() == "data:image/":
        if len(source) <= SMALL_DATA:
            return
        source = page.link_to(_inline_part(source)) or original_of(page)
    is_spacer = any((side := pixels(length)) is not None and side <= 2 for length in (width, height))
    if not is_web(source) or (is_spacer and not name):
        image.replace_with(Text(name or " "))
        return
    link = make_link(page, source, label(page.settings.say(Message("image")), name, width, height))
    link.attrs["data-p"] = ""
    put_in_place(image, link, name)


def _link_areas(area_map: Element) -> None:
    """With its picture gone, an image map can only be followed as text."""
    for area in area_map.select("area[href]"):
        target = area.attr("href") or ""
        area.replace_with(Element("a", {"href": target}, [Text(area.attr("alt") or target)]), Text(" "))
