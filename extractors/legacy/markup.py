"""A finished tree as HTML 3.2: no styles, scripts or newer elements, and every optional tag written."""

from functools import cache
from html import escape
from urllib.parse import quote

from turbohtml import Element, Text
from turbohtml.clean import OnDisallowed, Policy, Sanitizer

from extractors.dom.addresses import is_web
from extractors.dom.page import Page
from extractors.dom.visibility import HIDDEN
from extractors.filters.lazy_loading import best_source
from extractors.filters.placeholders import pixels
from extractors.legacy.bridge import onto_bridge
from pared_i18n.messages import Message

_TAGS = (
    "a address area b big blockquote br caption center cite code dd dfn div dl dt em form h1 h2 h3 h4 h5 h6"
    " hr i img input kbd li map ol option p pre samp select small strike strong sub sup table td textarea th"
    " tr tt u ul var"
)
_ATTRIBUTES = {
    "*": "lang dir",
    "a": "href name",
    "area": "href alt shape coords",
    "map": "name",
    "img": "src alt width height usemap ismap",
    "form": "action method enctype accept-charset",
    "input": "type name value checked maxlength disabled",
    "select": "name multiple size",
    "option": "value selected",
    "textarea": "name rows cols",
    "ol": "start type",
    "table": "border",
    "td": "colspan rowspan",
    "th": "colspan rowspan",
}
_BLOCKS = (
    "article aside details fieldset figcaption figure footer header hgroup legend main nav search section"
)
_OLDER_TAGS = dict.fromkeys(_BLOCKS.split(), "div") | {
    "summary": "p",
    "menu": "ul",
    "del": "strike",
    "s": "strike",
    "ins": "u",
    "mark": "b",
}
_UNSEEN = "script, style, template, svg, datalist, dialog:not([open]), iframe"
_HIDDEN = f":is({HIDDEN}):not(input, :has(input, h1))"
_INPUTS = ("text", "password", "checkbox", "radio", "submit", "reset", "file", "hidden", "image")
_URL_ATTRIBUTES = {"a": "href", "area": "href", "img": "src", "form": "action"}
_SAFE_IN_URLS = "!#$%&'()*+,/:;=?@[]"


def write_html32(page: Page) -> bytes:
    """Writes UTF-8 and names no charset in the markup, so that a later step can recode the page."""
    title = page.tree.select_one("head > title")
    head = f"<title>{escape(title.text if title else '')}</title>"
    head += f'<meta name="pared" content="{page.settings.level}">'
    body = page.body
    _spell_out(page)
    body.remove(_UNSEEN)
    # A page that is mostly hidden was to be shown by its scripts.
    if 2 * sum(len(hidden.text) for hidden in body.select(f"{_HIDDEN}:not(:is({HIDDEN}) *)")) < len(
        body.text
    ):
        body.remove(_HIDDEN)
    for image in body.select("img"):
        _fit_image(image, page.settings.width)
    for control in body.select("input, button"):
        _downgrade_control(control, page.settings.say(Message("Send")))
    for table in body.select("table:has(th)"):
        table.attrs["border"] = "1"
    for form in body.select("form:not([accept-charset])"):
        form.attrs["accept-charset"] = "utf-8"
    _anchor_targets(body)
    _rewrite_urls(page)
    clean = _sanitizer().sanitize_node(body)
    # The library keeps the sections that the parser implies.
    markup = clean.strip_tags("tbody, thead, tfoot").inner_html
    return (
        f'<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 3.2 Final//EN">\n<html><head>{head}'
        f'<meta name="viewport" content="width=device-width"></head><body>{markup}</body></html>'
    ).encode(errors="replace")


@cache
def _sanitizer() -> Sanitizer:
    return Sanitizer(
        Policy(
            tags=frozenset(_TAGS.split()),
            attributes={tag: frozenset(names.split()) for tag, names in _ATTRIBUTES.items()},
            url_schemes=frozenset({"http", "https", "mailto", "tel", "ftp", "gopher"}),
            on_disallowed_tag=OnDisallowed.STRIP,
            transform_tags=_OLDER_TAGS,
        )
    )


def _spell_out(page: Page) -> None:
    """Say in words and spaces what styles, icons, frames and redirections did."""
    body = page.body
    for frame in body.select("frame[src], iframe[src]"):
        label = Text(f"[frame: {frame.attr('title') or frame.attr('name') or 'open'}]")
        frame.replace_with(Element("p", None, [Element("a", {"href": frame.attr("src") or ""}, [label])]))
    link_refresh(page)
    for icon in body.select(":is(a, button):is([aria-label], [title]):not(:has(img))"):
        if not "".join(icon.stripped_strings):
            icon.append(Text(icon.attr("aria-label") or icon.attr("title") or ""))
    for link in body.select(":is(a, button, label) + :is(a, button, label)"):
        if isinstance(link.previous_sibling, Element):
            link.insert_before(Text(" "))
    for foot in body.select("#pared-foot"):
        # Lynx opens a tunnel for any address that has "https://" in it.
        foot.attrs["href"] = (foot.attr("href") or "").replace("=https://", "=https%3A//")
        foot.wrap(Element("p"))


def link_refresh(page: Page) -> None:
    """A page that forwards to another by `<meta>` gets a link to it."""
    for meta in page.tree.select("meta[http-equiv=refresh i]"):
        if target := meta.re_first(r"""(?i)^[\s\d.]*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", attr="content"):
            words = page.settings.say(Message("This page leads on to another."))
            link = Element("a", {"href": target}, [Text(words)])
            page.body.insert(0, Element("p", None, [link]))


def _fit_image(image: Element, screen: int) -> None:
    source = best_source(image, screen)
    if not is_web(source) or source.partition("?")[0].lower().endswith(".svg"):
        image.replace_with(Text(image.attr("alt") or ""))
        return
    image.attrs["src"] = source
    image.attrs["alt"] = image.attr("alt") or ""
    width, height = pixels(image.attr("width")), pixels(image.attr("height"))
    if width and height and width > screen and "usemap" not in image.attrs:
        image.attrs.update({"width": str(screen), "height": str(max(1, height * screen // width))})
    elif not (width and height):
        image.attrs.pop("width", None)
        image.attrs.pop("height", None)


def _downgrade_control(control: Element, send: str) -> None:
    """A `<button>` can show other words than it sends; an `<input>` cannot, so the words go beside it."""
    kind = (control.attr("type") or ("submit" if control.tag == "button" else "text")).lower()
    words = " ".join(control.text.split())
    if kind == "button" or (control.tag == "button" and control.closest("form") is None):
        control.replace_with(Text(f" {words} "))
    elif control.tag == "input":
        control.attrs["type"] = kind if kind in _INPUTS else "text"
    elif name := control.attr("name"):
        sent = {"type": kind, "name": name, "value": control.attr("value") or ""}
        control.replace_with(Text("" if words == sent["value"] else f" {words} "), Element("input", sent))
    else:
        control.replace_with(Element("input", {"type": kind, "value": words or send}))


def _anchor_targets(body: Element) -> None:
    """Old browsers jump only to `<a name>`."""
    wanted = {(link.attr("href") or "").partition("#")[2] for link in body.select("a[href*='#']")}
    for element in body.select("[id]:not(option, optgroup, tr, tbody, thead, tfoot)"):
        if (name := element.attr("id")) and (name in wanted or element.tag in ("h1", "h2", "h3")):
            if element.tag == "a":
                element.attrs["name"] = name
            elif element.tag in ("td", "th", "li", "dt", "dd"):
                element.insert(0, Element("a", {"name": name}))
            elif element.closest("a") is None:
                element.insert_before(Element("a", {"name": name}))


def _rewrite_urls(page: Page) -> None:
    """Each address becomes ASCII, and absolute wherever the browser would resolve it wrongly."""
    bridged = page.settings.old is not None and page.settings.old.bridged
    rebased = page.tree.select_one("base[href]") is not None
    for tag, name in _URL_ATTRIBUTES.items():
        for element in page.body.select(f"{tag}[{name}]"):
            address = (element.attr(name) or "").strip()
            if address.startswith("//") or (rebased and address and not address.startswith("#")):
                address = page.absolute(address)
            address = quote(address, _SAFE_IN_URLS, errors="replace")
            element.attrs[name] = onto_bridge(address) if bridged else address
