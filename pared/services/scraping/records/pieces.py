"""A record cut into the pieces that could each fill a cell, with what its markup says of them."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from turbohtml import Element, Node, Text

from extractors.dom.page import Page
from extractors.dom.siblings import cells_of, classes_of
from extractors.dom.text import collapse_spaces, text_of
from extractors.dom.tokens import ALNUM
from extractors.dom.visibility import BOXES, HEADINGS, TEXTLESS
from extractors.wrappers.finding import is_caption
from pared.services.scraping.records.value_kinds import kind_of

FOLDER = "/"
"""Begins the pseudo-class that names the part of the site to which a link leads."""
_CONTROLS = "button, select, textarea, input, [role=button]"
_DECORATION = "mark, sup, sub, wbr, [class*=highlight i], [class*=searchword i]"
_EMPHASIS = f"{_DECORATION}, b, strong, i, em, u, code, abbr, br"
_SUMMARY = re.compile(r"summary|description|excerpt|snippet|abstract|teaser", re.I)
_BULLETS = re.compile(r"\s*[·•|｜]\s*")
_PROSE, _DEEPEST, _MOST = 120, 25, 1000

type Step = tuple[str, ...]
"""An element's tag, and then its classes."""


class Role(StrEnum):
    TEXT = ""
    HEADING = "heading"
    LINK = "link"
    PROSE = "prose"
    PICTURE = "picture"
    CAPTION = "caption"
    """Text that stands where the name of a value would."""


class Piece(NamedTuple):
    text: str
    path: tuple[Step, ...]
    line: int
    role: Role = Role.TEXT
    name: str = ""
    """The name that microdata or a label gives it."""
    hint: str = ""
    """The words just before it, if every record has them."""

    @property
    def is_struck(self) -> bool:
        return any(step[0] in ("del", "s", "strike") for step in self.path)

    @classmethod
    def load(cls, stored: Sequence[Any]) -> "Piece":
        text, path, line, role, *rest = stored
        return cls(text, tuple(map(tuple, path)), line, Role(role), *rest)


def pieces_of(item: Sequence[Node], page: Page) -> list[Piece]:
    cutter = _Cutter(page)
    first = item[0]
    is_whole = len(item) == 1 and isinstance(first, Element) and first.tag not in (*HEADINGS, "a", "img")
    cutter.walk(list(first) if is_whole else item, (), Role.TEXT, "")
    return cutter.pieces[:_MOST]


class _Cutter:
    def __init__(self, page: Page) -> None:
        self.pieces: list[Piece] = []
        self._page, self._line = page, 0

    def walk(self, nodes: Sequence[Node], path: tuple[Step, ...], role: Role, name: str) -> None:
        run: list[Node] = []
        for node in nodes:
            if isinstance(node, Text) or (isinstance(node, Element) and _is_decoration(node)):
                run.append(node)
            elif isinstance(node, Element):
                self._add_run(run, path, role, name)
                run = []
                if node.tag == "img" or not (node.tag in TEXTLESS or node.matches(_CONTROLS)):
                    self._line += node.tag in BOXES or node.tag == "br"
                    self._element(node, (*path, self._step(node)), role, name)
                    self._line += node.tag in BOXES
        self._add_run(run, path, role, name)

    def _element(self, element: Element, path: tuple[Step, ...], role: Role, name: str) -> None:
        own = (element.attr("itemprop") or "").split()[:1]
        # The name of a record's author is its author.
        name = name if not own or (name and own[0] in ("name", "url")) else own[0]
        if element.tag == "img":
            sources = (element.attr(each) or "" for each in ("data-src", "data-lazy-src", "src"))
            if source := next((each for each in sources if each and not each.startswith("data:")), ""):
                self.pieces.append(Piece(self._page.absolute(source), path, self._line, Role.PICTURE))
            return
        if element.tag in HEADINGS:
            role = Role.HEADING
        elif element.tag == "a" and role is Role.TEXT and not element.select_one(", ".join(sorted(BOXES))):
            role = Role.LINK
        inner = [each for each in element.iter_elements() if each.text.strip() or each.tag == "img"]
        if (
            not inner
            and element.select_one("br") is None
            and len(element.text) <= _PROSE
            and not _is_summary(element, inner)
        ):
            self._add_run(list(element), path, role, name)
        elif len(path) > _DEEPEST or _is_summary(element, inner):
            self._add(text_of(element), path, Role.PROSE if role is Role.TEXT else role, name)
        elif (role is not Role.TEXT and all(each.matches(_EMPHASIS) for each in inner)) or (
            len(element.text) < _PROSE
            and len(inner) < 4
            and kind_of(text_of(element)) in ("price", "date")
            and not any(kind_of(text_of(each)) in ("price", "date") for each in inner)
        ):
            self._add(text_of(element), path, role, name)
        else:
            self.walk(list(element), path, role, name)

    def _add_run(self, run: list[Node], path: tuple[Step, ...], role: Role, name: str) -> None:
        text = collapse_spaces(text_of(run, guess_style=False))
        if role is Role.TEXT and len(text) > _PROSE and not _BULLETS.search(text):
            role = Role.PROSE
        first = next((each for each in run if isinstance(each, Text) and each.data.strip()), None)
        if role is Role.TEXT and first and is_caption(first):
            role = Role.CAPTION
        for part in _BULLETS.split(text) if role in (Role.TEXT, Role.CAPTION) else [text]:
            self._add(
                part.strip(" ,;/–—").removeprefix(": ") if role is not Role.PROSE else part, path, role, name
            )

    def _add(self, text: str, path: tuple[Step, ...], role: Role, name: str) -> None:
        if ALNUM.search(text) or text.strip("★☆") != text:
            self.pieces.append(Piece(text, path, self._line, role, name))

    def _step(self, element: Element) -> Step:
        if element.tag == "td" and element.parent:
            return (f"td{cells_of(element.parent).index(element)}", *classes_of(element))
        if element.tag != "a":
            return (element.tag, *classes_of(element))
        parts = urlsplit(self._page.absolute(element.attr("href") or ""))
        folders = re.sub(r"index\.\w+$", "", parts.path).strip("/").split("/")[:-1]
        words = [key for key, _ in parse_qsl(parts.query)][-1:] or [
            each for each in folders if each.isalpha()
        ][-1:]
        return ("a", *classes_of(element), *(FOLDER + each for each in words))


def _is_decoration(element: Element) -> bool:
    return element.tag not in BOXES and element.matches(_DECORATION)


def _is_summary(element: Element, inner: list[Element]) -> bool:
    """Whether it is running text, whose links and emphasis are no fields."""
    own = sum(len(node.data.strip()) for node in element if isinstance(node, Text))
    is_called_so = any(map(_SUMMARY.search, classes_of(element)))
    is_plain = all(not classes_of(each) and each.tag not in (*HEADINGS, "img", "dt") for each in inner)
    is_one_line = not element.select_one("br") and not _BULLETS.search(element.text)
    has_labels = any(each.text.rstrip().endswith(":") for each in inner)
    return is_plain and not has_labels and (is_called_so or (own > _PROSE and is_one_line))
