"""Records, and what one page of them says."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from extractors.dom.siblings import Item
from extractors.dom.text import collapse_spaces

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Record:
    text: str
    fields: dict[str, Any] = field(default_factory=dict)
    """The columns of a table that has headings, or the members of a JSON object."""
    links: tuple[str, ...] = ()
    identity: str = ""
    """`place=value`: the part of its link, or the field, that tells it from its neighbours."""
    unnumbered: str = ""
    """Its text without its running number, if it has one."""
    counter: str = ""
    """The field that holds that number."""

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Record":
        return cls(words_of(row), dict(row))

    def row(self) -> dict[str, Any]:
        more = {"fields": self.fields, "links": list(self.links)}
        return {"text": self.text} | {name: value for name, value in more.items() if value}

    def dump(self) -> str:
        return json.dumps(
            [FORMAT, self.text, self.fields, self.links, self.identity, self.unnumbered, self.counter]
        )

    @classmethod
    def load(cls, dumped: str) -> "Record":
        version, text, fields, links, *rest = json.loads(dumped)
        if version != FORMAT:
            raise ValueError("this record was stored by a later release of pared")
        return cls(text, fields, tuple(links), *rest)


def words_of(value: Any) -> str:
    """The values in a JSON value, as one line."""
    if isinstance(value, dict) and all(type(each) is str for each in value.values()):
        return collapse_spaces(" ".join(value.values()))
    words, stack = [], [value]
    while stack:
        value = stack.pop()
        if isinstance(value, Mapping | list | tuple):
            stack.extend(reversed(list(value.values() if isinstance(value, Mapping) else value)))
        elif value is not None:
            words.append(json.dumps(value) if isinstance(value, bool) else str(value))
    return collapse_spaces(" ".join(words))


@dataclass(frozen=True, slots=True)
class Shape:
    """Where a site keeps its records, so that a page with one or none can be read like a full one."""

    path: tuple[str, ...]
    """The steps down to their parent, in the tree or in JSON."""
    tag: str = ""
    parts: tuple[str, ...] = ()
    """What most of them are made of."""
    followers: tuple[str, ...] = ()
    """The kinds of sibling that belong to the record before them."""
    width: int = 0
    """How many siblings each is, if always the same."""
    heading: str = ""
    """The text of a row that looks like one of them, but names their columns."""
    identity: str = ""
    """The place in their links that tells them apart."""
    counted: bool = False
    digest: int = 0
    """A checksum of the records' text."""
    others: tuple[int, ...] = ()
    """Digests of the page's other lists. One that comes again is boilerplate."""


@dataclass(frozen=True, slots=True)
class Listing:
    records: list[Record]
    shape: Shape | None = None
    total: int | None = None
    """This and the next two are as the page states them: "1-100 of 367"."""
    first: int | None = None
    last: int | None = None
    structured: bool = True
    """False if nothing repeats, and the records are only the page's text cut at separator tags."""
    says_empty: bool = False
    span: tuple[tuple[int, int], tuple[int, int]] | None = None
    """The line and column in the markup at which its first and last records start."""
    leads: int = 0
    """How many of its first records stand apart, above that span."""
    items: list[Item] = field(default_factory=list, compare=False, repr=False)
    """The nodes of each record, if they are a page's."""
