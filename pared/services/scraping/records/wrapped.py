"""The rows that a wrapper reads, each with the record that it came from.

Two books may agree in every column that the user picked. So rows are told apart by all that the page shows of
their records, and not by their cells alone.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from turbohtml import Node

from extractors.dom.page import Page
from extractors.dom.siblings import Item
from extractors.dom.text import text_of
from extractors.wrappers import Result, Wrapper
from extractors.wrappers.applying import rows_of
from extractors.wrappers.scope import Spot
from pared.services.scraping.records.model import Listing, Record, words_of
from pared.services.scraping.records.reading import identify, number, read_items


@dataclass(frozen=True, slots=True)
class WrappedRow:
    row: dict[str, Any]
    record: Record
    nodes: Item
    """The whole record in the page, or the page's body if the wrapper reads no list."""


def wrapped_rows(wrapper: Wrapper, result: Result, page: Page, listing: Listing) -> list[WrappedRow]:
    """`listing` is what the search for records found on the same page."""
    rows = rows_of(wrapper, result.data)
    if len(result.spots) < len(rows):
        whole = text_of(page.body) if wrapper.records is None else ""
        return [WrappedRow(row, Record(f"{whole} {words_of(row)}"), [page.body]) for row in rows]
    items = _widened(result.spots[: len(rows)], result.spots)
    records = listing.records
    if len(records) != len(rows) or not all(
        text_of(spot) in record.text for spot, record in zip(result.spots, records, strict=False)
    ):
        records = [next(iter(read_items(page, [item])), Record("")) for item in items]
        records = identify(number(records, False))[0]
    return [
        WrappedRow(row, _with_cells(record, row), item)
        for row, record, item in zip(rows, records, items, strict=True)
    ]


def _widened(spots: Sequence[Spot], every: Sequence[Spot]) -> list[Item]:
    """The outermost element around each spot that holds no other."""
    held = Counter(ancestor for spot in every for ancestor in spot[0].ancestors)

    def widest(spot: Spot) -> Item:
        own: list[Node] = [each for each in spot[0].ancestors if held[each] == 1]
        return own[-1:] if own and len(every) > 1 else list(spot)

    return list(map(widest, spots))


def _with_cells(record: Record, row: dict[str, Any]) -> Record:
    """The row may hold more than its record does, such as the heading of its page."""
    more = " ".join(words for value in row.values() if (words := words_of(value)) not in record.text)
    fields = record.fields | {"\0more": more} if record.fields and more else record.fields
    unnumbered = record.unnumbered and f"{record.unnumbered} {more}"
    return replace(record, text=f"{record.text} {more}", fields=fields, unnumbered=unnumbered)
