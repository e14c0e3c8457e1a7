"""Writing a changed page, with what pared adds to every such page."""

from contextlib import suppress
from urllib.parse import quote

from turbohtml import Element, Html, Minify, Text

from extractors.charsets import UNDECLARED, UTF8, encode_page
from extractors.dom.page import Page
from extractors.filters.dead_controls import add_notice
from extractors.filters.image_links import LOAD_IN_PLACE
from extractors.legacy.markup import write_html32
from pared_i18n.messages import Message

MARK = "meta[name=pared]"


def write_page(page: Page, *, xhtml: bool = False, encoding: str = UTF8) -> bytes:
    """`encoding` is UTF-8 or the page's own. With the latter this may raise `UnwritableError`."""
    scriptless = "scripts" in page.settings.filters
    if encoding == UTF8:
        _keep_legacy_encoding(page)
    page.tree.remove("meta[charset], meta[http-equiv=content-type i]")
    if page.settings.part and page.url:
        base = Element("base", {"href": page.base})
        page.tree.remove("base")
        page.head.insert(0, base)
    page.head.append(Element("meta", {"name": "pared", "content": page.settings.level.value}))
    if page.body.tag == "body":
        if page.top:
            page.body.insert_adjacent_html("afterbegin", page.top)
        if page.settings.foot:
            page.body.append(_footer_link(page))
        if page.had_scripts:
            add_notice(page)
        if scriptless and page.settings.foot and page.body.select_one("a[data-p]"):
            page.body.append(Element("script", None, [Text(LOAD_IN_PLACE)]))
    if page.settings.old:
        return write_html32(page)
    if xhtml and page.tree.root is not None:
        # The writer declares only foreign namespaces.
        rest = page.tree.root.encode("utf-8", Html(xml=True)).removeprefix(b"<html")
        written = b'<!DOCTYPE html><html xmlns="http://www.w3.org/1999/xhtml"' + rest
        if encoding == UTF8:
            return written
        return encode_page(page, f'<?xml version="1.0" encoding="{encoding}"?>{written.decode()}', encoding)
    # Scripts find their way by comments, and CSS can make any white space count.
    layout = Minify(collapse_whitespace=False, strip_comments=scriptless, omit_optional_tags=scriptless)
    if encoding == UTF8:
        return page.tree.encode("utf-8", Html(layout=layout, meta_charset=True))
    if encoding != UNDECLARED:
        page.head.insert(0, Element("meta", {"charset": encoding}))
    return encode_page(page, page.tree.serialize(Html(layout=layout)), encoding)


def _footer_link(page: Page) -> Element:
    target, words = page.settings.foot, page.settings.say(Message("Original, or settings"))
    style = "display:block;clear:both;padding:12px;font:12px sans-serif;text-align:center;color:gray"
    return Element("a", {"href": target, "id": "pared-foot", "style": style}, [Text(words)])


def _keep_legacy_encoding(page: Page) -> None:
    """Forms, queries, scripts and stylesheets take their encoding from the page, which is about to change."""
    encoding = page.tree.encoding
    if encoding is None or encoding.lower().startswith("utf"):
        return
    if page.tree.encoding_confidence == "tentative" and page.tree.text.isascii():
        return
    for form in page.tree.select("form:not([accept-charset])"):
        form.attrs["accept-charset"] = encoding
    for loaded in page.tree.select(":is(script[src], link[rel~=stylesheet i]):not([charset])"):
        loaded.attrs["charset"] = encoding
    for link in page.tree.select("a[href*='?']"):
        path, _, rest = (link.attr("href") or "").partition("?")
        query, mark, fragment = rest.partition("#")
        if not query.isascii():
            with suppress(LookupError):
                query = quote(query, "!$%&'()*+,/:;=?@[]", encoding, "xmlcharrefreplace")
            link.attrs["href"] = f"{path}?{query}{mark}{fragment}"
