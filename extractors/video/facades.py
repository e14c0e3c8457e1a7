"""Keeps a video within reach when the script that would have put it behind its thumbnail is removed."""

import re
from collections.abc import Iterator
from html import unescape
from typing import cast
from urllib.parse import urlsplit

from turbohtml import Element

from extractors.dom.addresses import is_web
from extractors.dom.page import Page
from extractors.dom.visibility import PLAYERS
from extractors.filters.placeholders import label, make_link
from extractors.video.frames import embed_kind
from pared_i18n.messages import Message

_EXTENSIONS = "mp4|m4v|webm|mov|ogv|mkv|m3u8|mpd|mp3|m4a|ogg|opus|wav|flac"
MEDIA_FILE = re.compile(rf"\.(?:{_EXTENSIONS})$", re.IGNORECASE)
MOST = 200
_CANDIDATES = (
    "//body//*[@*[starts-with(name(), 'data-') or name()='onclick' or name()='videoid']] | //body//template"
    " | //body//script[contains(@type, 'template') or contains(@type, 'html')]"
)
_OWN_SOURCES = PLAYERS | {"source", "track", "meta", "link", "form", "input"}
_PROVIDERS = {
    re.compile(r"youtube|(?<![a-z])yt(?:id)?(?![a-z])"): (r"[\w-]{11}", "https://www.youtube.com/embed/"),
    re.compile("vimeo"): (r"\d{5,12}", "https://player.vimeo.com/video/"),
    re.compile("dailymotion"): (r"x[a-z\d]{5,8}", "https://www.dailymotion.com/embed/video/"),
}
"""By the words that name a provider: the form of its ids, and the address that an id completes."""
_DESCRIBING = ("class", "id", "onclick", "data-provider", "data-type", "data-plyr-provider", "data-service")
_ID_NAME = re.compile(r"videoid|data-.*(?:id|embed|video|youtube|yt|vimeo)")
_NOT_THE_VIDEO = re.compile("poster|thumb|image|img|bg|background|preview|track|analytics|share|hover")
_ABOUT_VIDEO = re.compile(r"video|player|(?<![a-z])play(?![a-z])|youtube|vimeo|movie|film|iframe")
_HINT = re.compile(rf"embed|video|play|youtube|yt|vimeo|dailymotion|\.(?:{_EXTENSIONS})")
_IN_MARKUP = re.compile(
    r"""<(?:iframe|video|source)\b[^<>]{0,500}?\ssrc=\\?["']?([^\s"'<>\\]+)""", re.IGNORECASE
)
_IN_CODE = re.compile(r"""["'`]((?:https?:)?/[^\s"'`]+)["'`]""")
_ADDRESS = re.compile(r"[^\s{}<>\"'`]*[/.][^\s{}<>\"'`]+")
_OTHER_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|js|json|css|vtt|xml)$", re.IGNORECASE)


def reveal_facades(page: Page) -> None:
    """Puts a link, or a player that will become one, after each thumbnail that stands for a video."""
    reachable = {
        page.absolute(each.attr("href") or each.attr("src") or each.attr("data-src") or "")
        for each in page.tree.select(":is(a[href], iframe, video, audio, source):not(template *)")
    }
    added = 0
    for element in cast("list[Element]", page.tree.xpath(_CANDIDATES)):
        if element.tag in _OWN_SOURCES or added == MOST or not (url := _video_of(page, element)):
            continue
        has_player = element.tag != "template" and element.select_one("iframe[src], video[src], video source")
        if url in reachable or has_player or element.closest("svg, select"):
            continue
        reachable.add(url)
        added += 1
        (element.closest("a[href], button, picture") or element).insert_after(_way_to(page, url, element))


def _way_to(page: Page, url: str, facade: Element) -> Element:
    picture = facade.select_one("img[alt]")
    title = (
        facade.attr("title") or facade.attr("data-title") or (picture.attr("alt") if picture else "") or ""
    )
    if not MEDIA_FILE.search(urlsplit(url).path):
        page.embeds.add(url.partition("#")[0])
    if "media" in page.settings.filters:
        # The reader keeps a player where it might drop a lone link.
        return Element("video", {"src": url, "title": title})
    return make_link(page, url, label(page.settings.say(Message("video")), title))


def _video_of(page: Page, element: Element) -> str:
    if element.tag not in ("template", "script") and not _HINT.search(
        f"{element.tag} {dict(element.attrs)}".lower()
    ):
        return ""
    values = {
        name: element.attr(name) or "" for name in element.attrs if name not in ("style", "href", "src")
    }
    values = {name: value for name, value in values.items() if not _NOT_THE_VIDEO.search(name)}
    about = " ".join([element.tag, *values, *(values.get(name, "") for name in _DESCRIBING)]).lower()
    for reference in _references(element, values):
        url = page.absolute(reference) if is_web(reference) and "{" not in reference else ""
        path = urlsplit(url).path
        if not url or _OTHER_FILE.search(path):
            continue
        signs = ("embed" in path, embed_kind(url) == "player", _ABOUT_VIDEO.search(about) is not None)
        if MEDIA_FILE.search(path) or sum(signs) >= 2:
            return url
    if element.closest("a[href]:not([href^='#'], [href^='javascript:' i])"):
        return ""  # Such an id is as likely that of a link to the site's channel.
    for words, (form, address) in _PROVIDERS.items():
        if words.search(about):
            ids = (value for name, value in values.items() if _ID_NAME.fullmatch(name))
            return next((address + each for each in ids if re.fullmatch(form, each)), "")
    return ""


def _references(element: Element, values: dict[str, str]) -> Iterator[str]:
    """The addresses in an element's data, in its click handler, and in markup that it keeps for later."""
    if element.tag in ("template", "script"):
        yield from map(unescape, _IN_MARKUP.findall(element.html))
    for name, value in values.items():
        if name == "onclick" or name.startswith("data-"):
            if _ADDRESS.fullmatch(value) and name != "onclick":
                yield value
            elif "/" in value:
                yield from map(unescape, _IN_MARKUP.findall(value))
                yield from _IN_CODE.findall(value.replace("\\/", "/"))
