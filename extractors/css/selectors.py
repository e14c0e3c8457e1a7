"""Which elements a selector can come to match in a page that no script will change.

The answer may hold too many elements, never too few: a part of a selector that depends on the user (`:hover`,
`:checked`, `[open]`) or that is not known here is left out of it.
"""

import re
from dataclasses import dataclass
from functools import cache, cached_property

from turbohtml import Document, Element, SelectorSyntaxError

from extractors.css.syntax import STRING, closing, unescape

NAME = r"(?:[-\w\x80-\U0010ffff]++|\\[0-9a-fA-F]{1,6}\s?|\\.)++"
_PART = re.compile(rf"([.#]{NAME})|\\.|(\[(?:[^]\"']++|{STRING})*+]?)|(::?[-\w]+)(\()?", re.DOTALL)
_LEADING_CLASS = re.compile(r"[\w\s>-]*+([.#][-\w]++)(?![\\\x80-\U0010ffff])")
_OPEN = re.compile(r"\[\s*open\b", re.IGNORECASE)
_STRUCTURAL = re.compile(
    r":(root|(first|last|only)-(child|of-type)|nth-(last-)?(child|of-type)|not|is|where|has)"
)
_PSEUDO_ELEMENT = re.compile(r"::.*|:(before|after|first-line|first-letter)")


@dataclass(frozen=True, slots=True)
class Relaxed:
    """A selector without the parts that depend on the user or are unknown."""

    selector: str
    names: frozenset[str]
    """Classes and ids, in lower case and with their sign, without which it cannot match."""
    certain: bool
    """Whether it matches the same elements whatever the user does."""
    pseudo: bool
    """Whether it styles a part of the element, such as `::before`."""


def relax(selector: str) -> Relaxed:
    kept, names, at, certain, pseudo = "", set(), 0, True, False
    while found := _PART.search(selector, at):
        kept += selector[at : found.start()]
        at = closing(selector, found.start(4)) if found[4] else found.end()
        part = selector[found.start() : at]
        if found[1]:
            names.add(unescape(part).lower())
        if found[3] and _PSEUDO_ELEMENT.fullmatch(found[3].lower()):
            pseudo = True
        elif found[1] or _is_static(part):
            kept += part
            continue
        else:
            certain = False
        if not kept or kept[-1] in " \t\r\n>+~":
            kept += "*"
    return Relaxed(kept + selector[at:], frozenset(names), certain, pseudo)


def _is_static(part: str) -> bool:
    return all(
        _STRUCTURAL.fullmatch(pseudo.lower()) if pseudo else not _OPEN.match(attribute)
        for _, attribute, pseudo, _ in _PART.findall(part)
    )


class Matcher:
    """Matches selectors against a tree. It caches, so make a new one after the tree has changed."""

    def __init__(self, tree: Document) -> None:
        self.tree = tree
        self.relax = cache(relax)
        self.can_match = cache(self._can_match)

    @cached_property
    def names(self) -> set[str]:
        """The tree's classes and ids, in lower case and with their sign."""
        classes = " ".join(element.attr("class") or "" for element in self.tree.select("[class]"))
        ids = {f"#{element.attr('id')}".lower() for element in self.tree.select("[id]")}
        return {f".{name}" for name in set(classes.lower().split())} | ids

    def _can_match(self, selector: str) -> bool:
        leading = _LEADING_CLASS.match(selector)
        if leading and leading[1].lower() not in self.names:
            return False
        relaxed = self.relax(selector)
        try:
            return relaxed.names <= self.names and self.tree.select_one(relaxed.selector) is not None
        except (SelectorSyntaxError, RecursionError):
            return True

    def elements(self, selector: str) -> list[Element]:
        try:
            return self.tree.select(self.relax(selector).selector)
        except (SelectorSyntaxError, RecursionError):
            return []
