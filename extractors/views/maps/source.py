"""A page made ready for a map or an outline."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import cast
from urllib.parse import urlsplit

from turbohtml import Element, Node

from extractors.document import Document, Sheet
from extractors.dom.addresses import part_url
from extractors.dom.page import Page
from extractors.dom.visibility import INLINE
from extractors.filters.lazy_loading import resolve_lazy
from extractors.views.maps.excerpts import excerpt, make_plain, note_hidden, refill
from extractors.views.maps.geometry import Rect
from extractors.views.maps.regions import RegionTree
from extractors.views.maps.styles import Styles


@dataclass
class Source:
    page: Page
    document: Document
    regions: list[Rect] = field(default_factory=list)
    """Of a display: where each child of the body is on its screen."""
    screen: Rect | None = None
    map_title: str = ""
    """Set if the page has become its top map, which the site index lists."""
    is_refilled: bool = False

    def read(self, sheets: Mapping[str, Sheet | None]) -> None:
        page = self.page
        page.tree.remove("script")
        resolve_lazy(page)
        page.tree.strip_tags("noscript")
        _make_shallow(page)
        self.styles = Styles(page, sheets)
        note_hidden(self.styles.hidden, self.styles.notices)
        self.parts = RegionTree(page.body, self.styles.hidden | self.styles.notices)

    def say(self, text: str) -> str:
        return self.page.settings.say(text)

    def link(self, part: str) -> str:
        """For a page without a base of another origin; the host would be much of a map's bytes."""
        scheme, host = urlsplit(self.page.url)[:2]
        url = part_url(self.page.url, part)
        return (
            url.removeprefix(f"{scheme}://{host}") if urlsplit(self.page.base)[:2] == (scheme, host) else url
        )

    def plain(self, start: int, end: int) -> Element:
        return make_plain(self.page, excerpt(self.page, self.parts, start, end))

    def show(self, nodes: list[Node | str], style: str = "", *, top: str = "") -> None:
        """Makes the page one of only these `nodes`. Markup for the `top` is spared the filters."""
        base, has_base = self.page.base, bool(self.page.settings.part)
        if base and (not has_base or "base-uri" in " ".join(self.document.policies).lower()):
            for node in nodes:
                if not isinstance(node, str):
                    node.resolve_links(base)
        refill(self.page, nodes, style)
        self.page.top, self.is_refilled = top, True


def _make_shallow(page: Page) -> None:
    """Tags that were never closed can nest a page deeper than a piece of it can be copied from."""
    deep = cast("list[Element]", page.body.xpath("/*" * 350))
    for wrapper in {above for element in deep for above in list(element.ancestors)[:250]}:
        assert isinstance(wrapper, Element)
        if wrapper.tag not in INLINE:
            wrapper.insert_before(Element("br"), Element("br"))
        wrapper.unwrap()
