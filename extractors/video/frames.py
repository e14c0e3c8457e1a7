"""Other sites' players, maps and chats load on a tap. Their frames stay, and show a link until then."""

import re
from html import escape
from urllib.parse import urlsplit

from turbohtml import Element

from extractors.dom.addresses import host_of, is_same_site, site_of
from extractors.dom.page import Page
from extractors.dom.visibility import INVISIBLE
from extractors.filters.placeholders import pixels
from pared_i18n.messages import Message

SMALLEST_SIDE = 60
"""A smaller frame has no room for a link, and may be a channel that scripts wait for."""
_KINDS = {
    "map": re.compile(r"(?:^|[./])(?:(?:u|google|open[a-z]+)?maps?|mapbox|mapquest|mapy)[./]"),
    "chat": re.compile(r"(?:^|[./])(?:live|web)?_?chat[./]"),
    "player": re.compile(r"(?:^|[./])(?:players?|videos?|videoembed|youtube(?:-nocookie)?)[./]"),
}
"""Each is matched against a host and a path."""
_ACTIONS = {"player": Message("Play"), "map": Message("Load the map"), "chat": Message("Load the chat")}
_PLAYER_FEATURES = re.compile("encrypted-media|picture-in-picture")
_TASK_FEATURES = re.compile("payment|camera|microphone|credentials")
_YOUTUBE = re.compile(
    r"https?://(?:www\.)?youtube(?:-nocookie)?\.com/embed/(?!videoseries)([\w-]{11})(?![\w-])"
)
_STYLE = (
    "position:fixed;inset:0;display:grid;place-content:center;text-align:center;text-decoration:none;"
    "font:16px sans-serif;color:#fff;background:#444 center/cover"
)


def embed_kind(url: str) -> str:
    """`player`, `map` or `chat`, as far as an absolute address tells, or else the empty string."""
    place = f"{host_of(url)}{urlsplit(url).path.lower()}/"
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(place)), "")


def defer_frames(page: Page) -> bool:
    """Returns whether any frame now waits. A frame with a `srcdoc` does not load its `src`."""
    deferred = False
    for frame in page.tree.select("iframe[src]:not([srcdoc])"):
        url, features = page.absolute(frame.attr("src") or ""), frame.attr("allow") or ""
        if not url.startswith("http") or is_same_site(page.url, url) or _TASK_FEATURES.search(features):
            continue
        kind = embed_kind(url) or ("player" if _PLAYER_FEATURES.search(features) else "")
        if kind and _is_seen(frame) and not _is_scripted(frame, url):
            frame.attrs["srcdoc"] = _stand_in(
                url, kind, page.settings.say(_ACTIONS[kind]), frame.attr("title") or ""
            )
            deferred = True
    return deferred


def _is_seen(frame: Element) -> bool:
    sides = (pixels(frame.attr(name)) for name in ("width", "height"))
    return not frame.matches(INVISIBLE) and all(side is None or side >= SMALLEST_SIDE for side in sides)


def _is_scripted(frame: Element, url: str) -> bool:
    """The page's own buttons drive such a frame, or it lies behind them and cannot be tapped."""
    is_driven = re.search(r"[?&](?:(?:enablejs)?api=(?:1|true)|background=1|controls=0)", url)
    return bool(is_driven) or "name" in frame.attrs


def _stand_in(url: str, kind: str, action: str, title: str) -> str:
    style = _STYLE
    if found := _YOUTUBE.match(url):
        style += f" url(https://i.ytimg.com/vi/{found[1]}/mqdefault.jpg)"
    if kind == "player" and "autoplay=" not in url and re.search(r"youtube|vimeo|dailymotion", host_of(url)):
        address, mark, fragment = url.partition("#")
        url = f"{address}{'&' if '?' in address else '?'}autoplay=1{mark}{fragment}"
    words = "▶ " * (kind == "player") + escape(action)
    return (
        f"<body bgcolor=silver><a id=pared-frame target=_self href='{escape(url)}' style='{style}'>"
        f"<span style='padding:12px;border-radius:6px;background:#000c'><b>{words}</b><br>"
        f"{escape(title[:80] or site_of(host_of(url)))}</span></a>"
    )
