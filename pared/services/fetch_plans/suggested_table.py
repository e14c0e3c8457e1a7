"""An example table filled in from the columns that a crawl would give, for the user to correct."""

from typing import Any

from extractors.dom.page import Page
from pared.services.fetch_plans.table import MOST_ROWS, Kind, Row, Table, Tap
from pared.services.scraping.records import find_records
from pared.services.scraping.records.columns import columns_of
from pared.services.scraping.records.pieces import pieces_of

_EXAMPLES = 4


def suggested_table(page: Page, number: int) -> Table | None:
    """`number` is the page's in its lesson. None if the page has no list with columns."""
    listing = find_records(page)
    found = [record.fields for record in listing.records]
    if not any(found):
        found = columns_of([pieces_of(item, page) for item in listing.items])
    rows = [{name: value for name, value in row.items() if value} for row in found]
    examples = _examples(rows)
    if not examples:
        return None
    table = Table(page=number, decided=True)
    table.root.many = True
    table.examples[number] = [Row() for _ in examples]
    for name in dict.fromkeys(name for row in examples for name in row):
        kind: Kind = "picture" if name.startswith("picture") else "text"
        column = table.add_column(table.root, name, kind)
        column.many = any(isinstance(row.get(name), list) for row in examples)
        for row, example in zip(table.examples[number], examples, strict=True):
            if value := example.get(name):
                texts = value[:MOST_ROWS] if isinstance(value, list) else [value]
                row.taps[column.id] = [
                    Tap(picture=each) if kind == "picture" else Tap(text=each) for each in texts
                ]
    return table


def _examples(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The fullest record, and then those that have a column which the others lack."""
    chosen: list[dict[str, Any]] = []
    for row in sorted(rows, key=len, reverse=True):
        if row.keys() - {name for each in chosen for name in each} and len(chosen) < _EXAMPLES:
            chosen.append(row)
    return chosen
