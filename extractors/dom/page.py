"""A parsed document: a page on its way through the filters, or an answer that a scraper reads."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import turbohtml
import webencodings
from turbohtml import Document, Element

from extractors.csp import Policy
from extractors.document import HTML, XHTML
from extractors.dom.addresses import part_url, resolve
from extractors.dom.text import collapse_spaces
from extractors.settings import Settings

type Json = dict[str, Any] | list[Any]

_NO_SETTINGS = Settings()


@dataclass
class Page:
    tree: Document
    url: str
    settings: Settings = _NO_SETTINGS
    embeds: set[str] = field(default_factory=set)
    """Addresses of documents that became links. Following one gives the document untouched."""
    links: int = 0
    """How many elements have become links."""
    had_scripts: bool = False
    """Whether it has lost scripts that its controls may need."""
    top: str = ""
    """pared's own markup for the start of the body, which no filter touches."""
    policies: list[Policy] = field(default_factory=list)
    """The content security policies that it came with."""
    markup: str | bytes = ""
    """The source of the tree. Only `parse_response` sets this and the fields below."""
    charset: str = "utf-8"
    link_header: str = ""
    data: Json | None = None
    """A JSON answer, or the JSON that a browsable API shows in a `<pre>`."""

    @classmethod
    def parse(cls, markup: str | bytes, url: str, settings: Settings, charset: str | None = None) -> "Page":
        """Build the tree that the browser would: `<noscript>` holds elements only if scripts are to go."""
        return cls(parse_tree(markup, charset, scripting="scripts" not in settings.filters), url, settings)

    @property
    def head(self) -> Element:
        return self._section("head")

    @property
    def body(self) -> Element:
        return self._section("body, frameset")

    @property
    def title(self) -> str:
        found = self.tree.select_one("title:not(svg *)")
        return collapse_spaces(found.text) if found is not None else ""

    def _section(self, selector: str) -> Element:
        found = self.tree.select_one(selector)
        assert found is not None, "the HTML parser always makes a head, and a body or frameset"
        return found

    @cached_property
    def base(self) -> str:
        return self.tree.base_url(self.url)

    def absolute(self, reference: str) -> str:
        """Resolve an address found in the page. One that is malformed gives the empty string."""
        return resolve(self.base, reference)

    def link_to(self, part: str) -> str | None:
        """The address of another part of this page, or None if no proxy would answer it."""
        return part_url(self.url, part) if self.settings.proxied else None


def parse_tree(
    markup: str | bytes, charset: str | None = None, *, scripting: bool = False, positions: bool = False
) -> Document:
    """Parse as a browser does, which ignores a charset that it does not know."""
    return turbohtml.parse(
        markup,
        encoding=charset if charset and webencodings.lookup(charset) else None,
        detect_encoding=True,
        positions=positions,
        scripting=scripting,
        allow_declarative_shadow_roots=False,
    )


def parse_response(
    body: bytes | str, url: str = "", media_type: str = HTML, charset: str | None = None, link: str = ""
) -> Page:
    """Parse HTML or JSON for the readers of forms, records and pagers, which leave the tree as it is."""
    if media_type not in (HTML, XHTML) or body.lstrip()[:1] in ("{", "[", b"{", b"["):
        with suppress(ValueError, RecursionError):
            if isinstance(data := json.loads(body), dict | list):
                return Page(parse_tree(""), url, link_header=link, data=data)
    tree = parse_tree(body, charset, positions=True)
    charset = tree.encoding or charset or "utf-8"
    return Page(tree, url, markup=body, charset=charset, link_header=link, data=_shown_json(tree))


def _shown_json(tree: Document) -> Json | None:
    """The JSON in a `<pre>` that follows an HTTP status line, or that is most of the page."""
    for block in tree.select("pre")[:5]:
        text = block.text.strip()
        head, _, rest = text.partition("\n\n") if text.startswith("HTTP") else ("", "", text)
        if rest.lstrip().startswith(("{", "[")) and (head or 2 * len(text) > len(tree.text)):
            with suppress(ValueError, RecursionError):
                data: Json = json.loads(rest)
                return data
    return None
