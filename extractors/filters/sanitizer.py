"""A foreign page made harmless, for the gateway: it runs nothing, and loads and links only through it.

This is the last step, and trusts nothing that came before it.
"""

import re
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from turbohtml import Element, Html, Minify, Text
from turbohtml.clean import OnDisallowed, Policy, Sanitizer

from extractors.dom.addresses import PICTURE, part_url
from extractors.dom.page import Page
from extractors.legacy.markup import link_refresh
from extractors.levels import Level
from extractors.settings import Settings
from pared_i18n.languages import Language
from pared_i18n.messages import Message, translate

TICKET = "pared-ticket"
LEAST_TEXT = 20
_EMPTY = Message("This page shows little or nothing without its scripts.")
_DEAD_FORM = Message("[This form does not work through the gateway.]")
_OWN = "pared-gateway:"
"""Marks the links made here. The sanitiser admits no other address but `data:`, which loads nothing."""
_TAGS = (
    "html head body style a abbr address article aside b bdi bdo big blockquote br button caption center"
    " cite code col colgroup dd del details dfn div dl dt em fieldset figcaption figure font footer form h1"
    " h2 h3 h4 h5 h6 header hgroup hr i img input ins kbd label legend li main mark menu nav ol optgroup"
    " option p pre q rp rt ruby s samp search section select small span strike strong sub summary sup table"
    " tbody td textarea tfoot th thead time tr tt u ul var wbr svg g path circle ellipse rect line polyline"
    " polygon defs symbol use math mi mn mo ms mtext mspace mrow mfrac msqrt mroot msub msup msubsup munder"
    " mover munderover mtable mtr mtd mstyle semantics map area"
)
_ATTRIBUTES = (
    "id class style title lang dir role hidden open href src alt width height colspan rowspan scope start"
    " reversed align valign border bgcolor color action method accept-charset name type value placeholder"
    " checked selected multiple disabled required maxlength min max step size for label display"
    " viewBox d points x y x1 y1 x2 y2 cx cy r rx ry fill fill-rule stroke stroke-width transform"
    " usemap shape coords loading"
)
_CONTROLS = "input, select, textarea, button"
_PERSONAL = "input:is([type=password i], [type=file i], [autocomplete*=cc- i])"
_WRITING = "textarea, input:is([type=email i], [type=tel i])"
_PROPERTY = re.compile(r"(?<![\w-])[\w-]++(?=\s*+:)")


@dataclass(frozen=True, slots=True)
class GatewayLinks:
    prefix: str
    """The path to which a link's scheme, host, path and query are appended. Without it, links are direct."""
    ticket: str
    """Sent with a search by POST, to show that the gateway served the form."""
    bar: str
    """The gateway's own markup, for the top of the page."""
    has_pictures: bool = False
    """Whether pictures load through the gateway. Otherwise each leaves its `alt` text."""
    language: Language = Language.ENGLISH


def gate_path(prefix: str, url: str) -> str:
    """The gateway's path for `url`, without any login in it. It is empty if `url` is not on the web."""
    try:
        scheme, authority, path, query, fragment = urlsplit(url)
    except ValueError:
        return ""
    if scheme not in ("http", "https") or not (host := authority.rpartition("@")[2]):
        return ""
    # A browser would resolve dots against the gateway's own path, and so climb out of it.
    steps: list[str] = []
    for step in [host, *re.split(r"[/\\]", path)[1:]]:
        dots = step.lower().replace("%2e", ".")
        if dots not in (".", ".."):
            steps.append(step)
        elif not steps:
            return ""
        elif dots == ".." and len(steps) > 1:
            steps.pop()
    rest = "/".join(steps if len(steps) > 1 else [*steps, ""])
    rest += f"{'?' if query else ''}{query}{'#' if fragment else ''}{fragment}"
    return f"{prefix}/{scheme}/{quote(rest, "!#$%&'()*+,/:;=?@[]", errors='replace')}"


def sanitize(markup: bytes, charset: str | None, url: str, gate: GatewayLinks) -> str:
    page = Page.parse(markup, url, Settings(Level.NO_SCRIPTS), charset)
    title = page.tree.select_one("head > title")
    for frame in page.tree.select("frame[src]"):
        frame.replace_with(
            Element("p", None, [Element("a", {"href": frame.attr("src") or ""}, [Text("[frame]")])])
        )
    page.body.tag = "body"
    link_refresh(page)
    page.tree.remove(
        "script, template, title, iframe, noframes, annotation, details.pared:has(> ul > li > .pared)"
    )
    for image in page.tree.select("img:not([src^='data:image/' i])"):
        _route_picture(page, image, gate)
    for form in page.tree.select("form"):
        _route_form(page, form, gate)
    for link in page.tree.select("[href]"):
        _route_link(page, link, gate)
    for stray in page.tree.select(":not(form)[action], :not(img)[src]"):
        stray.attrs.pop("action", None)
        stray.attrs.pop("src", None)
    tree = Sanitizer(_policy(page)).sanitize_node(page.tree)
    for name in ("href", "action", "src"):
        for element in tree.select(f"[{name}^='{_OWN}']"):
            element.attrs[name] = (element.attr(name) or "").removeprefix(_OWN)
    sealed = Page(tree, url, page.settings)
    if len("".join(sealed.body.stripped_strings)) < LEAST_TEXT and not sealed.body.select_one(
        "a[href], input"
    ):
        sealed.body.append(Element("p", None, [Text(translate(_EMPTY, gate.language))]))
    sealed.body.insert_adjacent_html("afterbegin", gate.bar)
    sealed.head.append(Element("title", None, [Text(title.text if title else url)]))
    sealed.head.append(Element("meta", {"name": "viewport", "content": "width=device-width,initial-scale=1"}))
    sealed.head.append(Element("link", {"rel": "icon", "href": "data:,"}))
    assert tree.root is not None
    layout = Minify(collapse_whitespace=False, omit_optional_tags=False)
    return "<!DOCTYPE html>" + tree.root.serialize(Html(layout=layout))


def _policy(page: Page) -> Policy:
    """Every property may stay: it is the addresses in their values that the library refuses."""
    css = [style.text for style in page.tree.select("style")]
    css += [element.attr("style") or "" for element in page.tree.select("[style]")]
    return Policy(
        tags=frozenset(_TAGS.split()),
        attributes={"*": frozenset(_ATTRIBUTES.split())},
        attribute_prefixes=frozenset({"aria-", "data-"}),
        url_schemes=frozenset({_OWN[:-1], "data", "mailto", "tel"}),
        allow_relative_urls=False,
        allow_fragment_urls=True,
        on_disallowed_tag=OnDisallowed.STRIP,
        css_properties=frozenset(_PROPERTY.findall(" ".join(css).lower())),
    )


def _route_picture(page: Page, image: Element, gate: GatewayLinks) -> None:
    url = page.absolute(image.attr("src") or "")
    if gate.has_pictures and image.attr("src") and gate_path(gate.prefix, url):
        image.attrs["src"] = _OWN + gate_path(gate.prefix, part_url(url, PICTURE))
    else:
        image.replace_with(Text(image.attr("alt") or ""))


def _route_link(page: Page, link: Element, gate: GatewayLinks) -> None:
    address = (link.attr("href") or "").strip()
    if address.startswith("#") or (link.tag == "a" and address.lower().startswith(("mailto:", "tel:"))):
        return
    if link.tag in ("a", "area") and (path := gate_path(gate.prefix, page.absolute(address))):
        link.attrs["href"] = _OWN + (path if gate.prefix else path[1:].replace("/", "://", 1))
    else:
        del link.attrs["href"]


def _route_form(page: Page, form: Element, gate: GatewayLinks) -> None:
    """Searches work. Logging in, paying and writing are kept off a site that is not their own."""
    posts = (form.attr("method") or "").strip().lower() == "post"
    action = (form.attr("action") or "").strip()
    path = gate_path(gate.prefix, page.absolute(action) if action else page.url)
    if not path or form.select_one(f"{_PERSONAL}, {_WRITING}" if posts else _PERSONAL):
        form.remove(_CONTROLS)
        form.tag = "div"
        form.append(Element("p", None, [Text(translate(_DEAD_FORM, gate.language))]))
        return
    form.attrs["action"] = _OWN + path
    if posts:
        form.append(Element("input", {"type": "hidden", "name": TICKET, "value": gate.ticket}))
