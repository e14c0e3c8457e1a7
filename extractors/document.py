"""What goes into a rewrite and what comes out. Importing this loads no parser."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field

from extractors.images.options import DisplaySize
from extractors.preload import Preloads
from extractors.settings import Settings
from extractors.video.policy import Admitted
from extractors.views.maps.geometry import MeasuredLayout

HTML = "text/html"
XHTML = "application/xhtml+xml"
TEXT = "text/plain"


def short_key(url: str) -> str:
    """Stands for a picture's address outside the worker that read its page, to keep notes small."""
    return hashlib.sha256(url.encode(errors="replace")).hexdigest()[:8]


def is_document(media_type: str) -> bool:
    is_xml = media_type in ("application/xml", "text/xml", "application/smil") or media_type.endswith("+xml")
    return media_type == HTML or (is_xml and not media_type.startswith("image/"))


@dataclass(frozen=True, slots=True)
class Document:
    data: bytes | str
    url: str = ""
    media_type: str = HTML
    charset: str | None = None
    """As the HTTP header gives it."""
    policies: tuple[str, ...] = ()
    """Its `Content-Security-Policy` headers."""
    rendered: bool = False
    """Whether scripts built it. The styles that they set look inline, but no policy refuses them."""
    has_cookies: bool = False
    """Whether it was asked for with a cookie that may stand for a login."""


@dataclass(frozen=True, slots=True)
class Hop:
    """One response on the way to a stylesheet, with the headers that say which pages may use it."""

    url: str
    allow_origin: str = ""
    allow_credentials: bool = False
    resource_policy: str = ""


@dataclass(frozen=True, slots=True)
class Sheet:
    url: str
    """After redirects."""
    data: bytes
    charset: str | None
    hops: tuple[Hop, ...] = ()
    """Each redirect, and then the sheet's own response."""
    personal: bool = False
    """Whether the browser may get another. It then stays linked, and only tells what the page hides."""
    is_svg: bool = False
    """Whether it is no stylesheet but a file of icons, which is fetched in the same way."""


@dataclass(frozen=True, slots=True)
class Missing:
    """The rewrite can go on once these stylesheets have been fetched."""

    sheets: list[str]
    layout: str = ""
    """Or once a browser has laid this markup out."""
    optional: bool = False
    """Whether the sheets are only read, so that they are worth no more than a short wait."""


@dataclass
class Subresources:
    """What has been fetched for a rewrite so far."""

    sheets: Mapping[str, Sheet | None] | None = None
    """By address, with None for one that could not be had. None if no sheet can be fetched at all."""
    layout: MeasuredLayout | None = None
    is_measured: bool = False
    """Whether a browser has been asked for the `layout`."""
    lists_files: bool = False
    """Whether the caller wants to know which files the finished page loads."""
    may_wait: bool = True
    """Whether the rewrite may pause for `optional` sheets."""
    recodes: bool = False
    """Whether smaller copies of video and sound files can be had."""


@dataclass(slots=True)
class Rewritten:
    data: bytes
    """Empty, and not `needed`, if the original stays."""
    media_type: str
    settings: Settings
    """Those applied, which are milder than those asked for if the page needs its scripts."""
    needed: bool = False
    """Whether it spares requests or does what the user asked, and so may be larger than the original."""
    policy: str | None = None
    """The content security policy that replaces the origin's."""
    admitted: Admitted | None = None
    """What the origin's own policies must allow besides."""
    transaction: bool = False
    """Whether it is a step of logging in or paying."""
    application: bool = False
    """Whether load left it whole because it is an application, or the page of a user who is logged in."""
    embeds: frozenset[str] = frozenset()
    shown: dict[str, DisplaySize] = field(default_factory=dict)
    glyphs: frozenset[int] | None = None
    mapped: str = ""
    """The title of the page, if this is its map."""
    preloads: Preloads = field(default_factory=Preloads)
    charset: str | None = "utf-8"
    """Of text. It is another, or undeclared, only for a page that keeps its scripts."""
    spared: frozenset[str] = frozenset()
    """The `short_key` of each font that the page does without, and that is refused."""
    hints: str = ""
    """A `Link` header, which names the hosts that its files will come from."""

    def size_of(self, url: str) -> DisplaySize | None:
        return self.shown.get(short_key(url))
