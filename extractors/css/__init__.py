"""Styles of a page whose scripts are gone, so that its tree is final."""

from collections.abc import Mapping
from dataclasses import dataclass

from extractors.page import Page
from extractors.pictures.wanted import Shown


@dataclass(frozen=True, slots=True)
class Sheet:
    url: str
    data: bytes
    charset: str | None


@dataclass(frozen=True, slots=True)
class Styles:
    glyphs: frozenset[int] | None
    shown: dict[str, Shown]


def wanted_sheets(page: Page, have: Mapping[str, Sheet | None]) -> list[str]:
    links = (page.absolute(link.attr("href") or "") for link in page.tree.select("link[rel~=stylesheet]"))
    return [url for url in dict.fromkeys(links) if url not in have]


def inline_styles(page: Page, sheets: Mapping[str, Sheet | None]) -> Styles:
    return Styles(None, {})


def slim(page: Page) -> None:
    page.tree.remove("template:not([shadowrootmode])")
