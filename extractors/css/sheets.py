"""A page's stylesheets: which to fetch, and each one's rules with its imports put in their place."""

import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from functools import cache
from urllib.parse import urljoin

import turbohtml.detect  # noqa: F401  (registers the whatwg-* codecs)
from turbohtml import Element

from extractors.css import syntax
from extractors.css.loading import requested_url, would_apply
from extractors.css.rules import blocks
from extractors.css.syntax import Block, Items
from extractors.document import Sheet
from extractors.dom.page import Page

MAX_IMPORTS = 100
_OWNERS = (
    "link[rel~=stylesheet i][href]:not([rel~=alternate i], [disabled])"
    ":is(:not([type]), [type=''], [type^='text/css' i]),"
    " style:not(#pared):is(:not([type]), [type=''], [type='text/css' i])"
)
_IMPORT = re.compile(
    rf"@import\s*(?:url\(\s*({syntax.STRING}|[^)]*)\s*\)|({syntax.STRING}))\s*(layer\b(?:\(([^)]*)\))?)?\s*(.*)",
    re.IGNORECASE | re.DOTALL,
)


class SheetReader:
    def __init__(self, page: Page, sheets: Mapping[str, Sheet | None], *, imports_only: bool = False) -> None:
        self.page, self.sheets, self.imports_only = page, sheets, imports_only
        self.missing: list[str] = []
        self.imports = 0
        self.nested: dict[str, Element] = {}
        """The sheets that other files import, each with the element that leads to it."""
        self._owner: Element
        """The element whose sheet is being read."""

    def sources(self) -> dict[Element, Items | None]:
        """The rules of each `<link>` and `<style>`, or None where some of them could not be read."""
        found, preferred = {}, ""
        for owner in self.page.tree.select(_OWNERS):
            if owner.closest("template"):
                continue
            self._owner, title = owner, owner.attr("title") or ""
            preferred = preferred or title
            items: Items | None
            if title and title != preferred:
                items = []  # Of the sheets with a title, only those with the first title apply.
            elif owner.tag == "style":
                items = self._read(owner.text, self.page.base, ())
            else:
                items = self._fetched(self.page.absolute(owner.attr("href") or ""), (), imported=False)
            if items and (media := (owner.attr("media") or "").strip()):
                items = [Block(f"@media {media}", items)] if not re.search("[{};]", media) else []
            found[owner] = items
        return found

    def _fetched(self, target: str, importers: tuple[str, ...], *, imported: bool = True) -> Items | None:
        """A sheet that the browser would not ask for has no rules. One that it may refuse is left to it."""
        url = requested_url(self.page, target.partition("#")[0], self._owner, imported=imported)
        if url is None or url in importers:
            return []
        if importers:
            self.nested.setdefault(url, self._owner)
        if url not in self.sheets and url.startswith(("http://", "https://")):
            self.missing.append(url)
        sheet = self.sheets.get(url)
        if sheet is None or sheet.personal or sheet.is_svg:
            return None
        if not would_apply(self.page, sheet, self._owner, imported=imported):
            return None
        stated = re.match(rb'@charset "([-\w]{1,40})";', sheet.data)
        label = sheet.charset or (stated[1].decode() if stated else self.page.tree.encoding) or "utf-8"
        try:
            css = sheet.data.decode("utf-8-sig" if sheet.data.startswith(BOM_UTF8) else f"whatwg-{label}")
        except (LookupError, UnicodeError):
            return None
        return self._read(css, sheet.url, (*importers, url))

    def _read(self, css: str, base: str, importers: tuple[str, ...]) -> Items | None:
        if self.imports_only:
            css = css[: max((found.end() for found in re.finditer("(?i)@import[^{]*", css)), default=0)]
        try:
            parsed = syntax.parse(css)
        except ValueError:
            return None
        first_rule = next((at for at, item in enumerate(parsed) if isinstance(item, Block)), len(parsed))
        opening = [self._statement(str(item), base, importers) for item in parsed[:first_rule]]
        if None in opening:
            return None
        rules = parsed[first_rule:]
        if importers:
            _rebase(rules, base, self.page)
        return [item for items in opening for item in items or ()] + rules

    def _statement(self, statement: str, base: str, importers: tuple[str, ...]) -> Items | None:
        found = _IMPORT.match(statement)
        if found is None:
            lowered = statement.lower()
            return None if lowered.startswith("@namespace") else [statement] * lowered.startswith("@layer")
        self.imports += 1
        url = _resolved(base, syntax.unquote(found[1] or found[2] or ""))
        items = self._fetched(url, importers) if self.imports <= MAX_IMPORTS else None
        media, wrappers = found[5], [f"@layer {found[4] or ''}"] if found[3] else []
        if media.lower().startswith("supports("):
            end = syntax.closing(media, len("supports"))
            wrappers.append(f"@supports {media[len('supports') : end]}")
            media = media[end:].strip()
        for wrapper in wrappers + [f"@media {media}"] * bool(media):
            items = items and [Block(wrapper, items)]
        return items


def _resolved(base: str, reference: str) -> str:
    try:
        return urljoin(base, reference)
    except ValueError:
        return ""


def _rebase(items: Items, base: str, page: Page) -> None:
    """Make the addresses in a sheet from `base` mean the same in the page."""
    origin = _resolved(page.base, "/")

    @cache
    def moved(reference: str) -> str:
        if reference and not reference.startswith(("#", "data:")):
            reference = _resolved(base, reference)
            path = reference[len(origin) - 1 :]
            if origin.startswith("http") and reference.startswith(origin) and not path.startswith("//"):
                reference = path
        return syntax.url_token(reference)

    for block in blocks(items):
        for at, item in enumerate(block.items):
            if isinstance(item, str) and "(" in item:
                block.items[at] = syntax.replace_urls(item, moved)
