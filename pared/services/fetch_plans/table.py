"""The nested table that a user taps example values into."""

from collections.abc import Iterator
from typing import Any, Literal, Self

from pydantic import BaseModel

from extractors.wrappers import Wrapper
from extractors.wrappers.cuts import to_number
from extractors.wrappers.model import Field
from pared.services.fetch_plans.model import PlanError

MOST_COLUMNS = 100
MOST_ROWS = 10
DEEPEST = 4

type Kind = Literal["text", "number", "comma", "link", "picture", "table"]
"""`comma` is a number with a decimal comma."""
type Cursor = tuple[int, ...]
"""A row, a column of it, a row of that if it is a table, and so on. Ending at a row means a new column."""


_NUMBERS: dict[str, Kind] = {".": "number", ",": "comma"}


class Tap(BaseModel):
    """A piece of a page, in each of the ways that it can be taken."""

    text: str = ""
    wider: list[str] = []
    """The texts of the elements around it."""
    link: str = ""
    picture: str = ""
    name: str = ""
    """What the page seems to call it."""
    is_lone: bool = False
    """Whether it has a label that stands nowhere else on the page, as a fact about one record has."""


class Row(BaseModel):
    taps: dict[int, list[Tap]] = {}
    rows: dict[int, list["Row"]] = {}

    @property
    def has_taps(self) -> bool:
        return any(self.taps.values()) or any(inner.has_taps for rows in self.rows.values() for inner in rows)


class Column(BaseModel):
    id: int = 0
    name: str = ""
    kind: Kind = "table"
    many: bool = False
    columns: list["Column"] = []

    def everyone(self) -> Iterator["Column"]:
        yield self
        for column in self.columns:
            yield from column.everyone()

    def value(self, tap: Tap) -> str | float | None:
        if self.kind in ("number", "comma"):
            return to_number(tap.text, "." if self.kind == "number" else ",")
        return (
            tap.link if self.kind == "link" else tap.picture if self.kind == "picture" else tap.text
        ) or None

    def values(self, rows: list[Row]) -> Any:
        """Gives the rows as example values for learning a wrapper."""

        def cell(column: Column, row: Row) -> Any:
            if column.kind == "table":
                return column.values(row.rows.get(column.id, []))
            found = [column.value(tap) for tap in row.taps.get(column.id, [])]
            return found if column.many else next(iter(found), None)

        records = [{column.name: cell(column, row) for column in self.columns} for row in rows]
        return records if self.many else next(iter(records), None)


class Table(BaseModel):
    root: Column = Column()
    examples: dict[int, list[Row]] = {}
    """The example rows of each page of the lesson."""
    cursor: Cursor = (0,)
    page: int = 0
    """Which page the cursor is on."""
    count: int = 0
    decided: bool = False
    """Whether the user has said if a page has one record or many."""
    old: Wrapper | None = None
    """One that is being repaired."""

    @classmethod
    def repairing(cls, wrapper: Wrapper) -> Self:
        if not wrapper.shape.fields:
            raise PlanError("A wrapper of one bare list has no columns; repair it with `pared wrap learn`.")
        table = cls(old=wrapper)

        def column(field: Field) -> Column:
            attribute = next((place.read.attribute for place in field.places), "")
            kind: Kind = "link" if attribute == "href" else "picture" if "src" in attribute else "text"
            kind = "table" if field.fields else _NUMBERS.get(field.decimal, kind)
            table.count += 1
            inner = {"name": field.name, "kind": kind, "many": field.many, "id": table.count}
            return Column.model_validate(inner | {"columns": [column(each) for each in field.fields]})

        table.root = column(wrapper.shape)
        table.cursor = (0, table.root.columns[0].id)
        return table

    def pages(self) -> list[int]:
        """Those on which something has been tapped."""
        return [page for page, rows in self.examples.items() if any(row.has_taps for row in rows)]

    def turn_to(self, page: int) -> None:
        """On another page, the cursor starts at the first cell."""
        if page != self.page:
            self.page, self.cursor = page, (0, *(each.id for each in self.root.columns[:1]))

    def column(self, key: int) -> Column:
        found = next((each for each in self.root.everyone() if each.id == key), None)
        if found is None:
            raise PlanError("That column is gone.")
        return found

    def reach(self, page: int, cursor: Cursor) -> tuple[Column, Row, Column | None]:
        """The table and row that a cursor is in, and its column. The row just past the last is made."""
        table, rows = self.root, self.examples.setdefault(page, [])
        while True:
            at = cursor[0] if cursor else 0
            if not 0 <= at < (MOST_ROWS if table.many else 1):
                raise PlanError(f"A table takes {MOST_ROWS} example rows at most.")
            rows += [Row() for _ in range(at + 1 - len(rows))]
            column = next((each for each in table.columns if cursor[1:2] == (each.id,)), None)
            if column is None or column.kind != "table":
                return table, rows[at], column
            table, rows, cursor = column, rows[at].rows.setdefault(column.id, []), cursor[2:]

    def add_column(self, table: Column, name: str, kind: Kind) -> Column:
        if len(list(self.root.everyone())) > MOST_COLUMNS:
            raise PlanError(f"A table has {MOST_COLUMNS} columns at most.")
        taken = {each.name for each in table.columns}
        name = next(
            each for n in range(1, 2 + len(taken)) if (each := name if n == 1 else f"{name} {n}") not in taken
        )
        self.count += 1
        table.columns.append(Column(id=self.count, name=name, kind=kind, many=kind == "table"))
        return table.columns[-1]

    def nest(self, page: int, row: Cursor) -> None:
        """A table inside this row, which the next taps fill."""
        if len(row) > 2 * DEEPEST:
            raise PlanError(f"Tables nest {DEEPEST} deep at most.")
        self.cursor = (*row, self.add_column(self.reach(page, row)[0], "items", "table").id, 0)

    def put(self, page: int, tap: Tap) -> None:
        """At the cursor, which then moves to the row's next empty cell unless this one takes a list."""
        table, row, column = self.reach(page, self.cursor)
        if column is None:
            column = self.add_column(table, tap.name or "value", "text" if tap.text else "picture")
        if column.value(tap) is None:
            raise PlanError(f"“{column.name}” takes another kind of value than the one you tapped.")
        row.taps[column.id] = [*row.taps.get(column.id, [])[: MOST_ROWS * column.many], tap]
        if not column.many:
            cursor = self.cursor
            at = cursor if len(cursor) % 2 else (*cursor, 0) if cursor[-1] == table.id else cursor[:-1]
            empty = [each.id for each in table.columns if each.kind != "table" and each.id not in row.taps]
            self.cursor = (*at, *empty[:1])

    def rename(self, column: Column, name: str) -> None:
        name = " ".join(name.split())[:100] or column.name
        beside = next(each.columns for each in self.root.everyone() if any(c is column for c in each.columns))
        if any(each.name == name and each is not column for each in beside):
            raise PlanError(f"There is a column “{name}” already.")
        column.name = name

    def drop(self, column: Column) -> None:
        for each in self.root.everyone():
            each.columns = [inner for inner in each.columns if inner is not column]
        self.cursor = (0,)
