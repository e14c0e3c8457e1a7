"""Video, sound, frames and plug-ins become links."""

from turbohtml import Element, Text

from extractors.dom.addresses import is_web
from extractors.dom.page import Page
from extractors.dom.visibility import INVISIBLE
from extractors.filters.placeholders import file_name, label, make_link, original_of, pixels, put_in_place
from extractors.video.addresses import CopyAddress, Version
from extractors.video.manifests import names_manifest
from extractors.video.players import is_fed_by_script
from pared_i18n.messages import Message

_HYDRATED = (
    "#root, #app, #__next, #__nuxt, #___gatsby, [data-reactroot], [data-server-rendered], [ng-version],"
    " astro-island"
)
_KINDS = {
    "video": Message("video"),
    "audio": Message("audio"),
    "bgsound": Message("audio"),
    "iframe": Message("frame"),
}


def link_media(page: Page, *, offers_copies: bool = False) -> None:
    for element in page.tree.select("video, audio, bgsound, iframe, embed, object, applet"):
        if element.closest("html") is not None and not _belongs_to_scripts(page, element):
            _link(page, element, offers_copies)
    page.tree.remove("link[rel~=preload i]:is([as=video i], [as=audio i], [as=track i], [as=document i])")


def source_of(element: Element) -> str:
    """The first web address that the element or its children name as their content."""
    holders = [
        element,
        *element.select("source, embed, param:is([name=movie i], [name=src i], [name=url i])"),
    ]
    found = (holder.attr(name) or "" for holder in holders for name in ("src", "data", "data-src", "value"))
    return next(filter(is_web, found), "")


def _belongs_to_scripts(page: Page, element: Element) -> bool:
    """A player that scripts feed or hydrate stays while they do, and waits for a tap."""
    if element.tag not in ("video", "audio") or "scripts" in page.settings.filters:
        return False
    if page.tree.select_one("script:not([type*=json i])") is None:
        return False
    return is_fed_by_script(element) or names_manifest(source_of(element)) or bool(element.closest(_HYDRATED))


def _link(page: Page, element: Element, offers_copies: bool) -> None:
    source = source_of(element)
    width, height = element.attr("width"), element.attr("height")
    if element.tag == "iframe":
        unseen = any(pixels(length) in (0, 1) for length in (width, height))
        unseen = unseen or element.matches(INVISIBLE)
        if unseen or not (source or element.attr("srcdoc")):
            # Scripts and forms use such frames as channels, so they go only with the scripts.
            if "scripts" in page.settings.filters:
                element.decompose()
            return
    if element.tag == "object" and not source:
        element.replace_with(Text(" "), *element.children, Text(" "))
        return
    if source and element.tag in ("iframe", "embed", "object"):
        page.embeds.add(page.absolute(source).partition("#")[0])
    name = element.attr("title") or element.attr("aria-label") or file_name(source)
    text = label(page.settings.say(_KINDS.get(element.tag, Message("embed"))), name, width, height)
    link = make_link(page, source or original_of(page), text)
    put_in_place(element, link, name)
    if offers_copies and source and element.tag in ("video", "audio"):
        _link_copies(page, link, page.absolute(source), list(Version)[: 2 if element.tag == "video" else 1])


def _link_copies(page: Page, link: Element, url: str, versions: list[Version]) -> None:
    """A plain page is no sign that its user lets pared read HTTPS, without which it answers no such link."""
    is_read = url.startswith("http:") or (url.startswith("https:") and page.url.startswith("https:"))
    if is_read and not names_manifest(url) and url.partition("#")[0] not in page.embeds:
        for version in reversed(versions):
            text = f"[{page.settings.say(version.label).lower()}]"
            link.insert_after(Text(" "), make_link(page, CopyAddress(url, version).url, text))
