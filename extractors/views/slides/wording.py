"""The words of PowerPoint's paragraphs, equations and charts, as plain text."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from itertools import groupby
from typing import Any

from extractors.dom.superscripts import Shift, grouped
from extractors.dom.text import collapse_spaces

_SHIFTS = {"sup": Shift.RAISED, "sub": Shift.LOWERED}
_DAY_ZERO = date(1899, 12, 30)
_DATE_FORMAT = re.compile(r"yy|mmm|[dm][/.\\-]+[dm]", re.IGNORECASE)
_MOST_POINTS = 2000


def words_in(element: Any) -> str:
    """A line for each paragraph."""
    return "\n".join(filter(None, map(words_of, element.iter("{*}p"))))


def words_of(element: Any) -> str:
    """Of a paragraph, or of a part of an equation."""
    name = _name(element)
    if name == "t":
        return (element.text or "").replace("\t", " ")
    if name == "br":
        return "\n"
    if name == "Fallback":
        return ""
    if name == "f":
        return "/".join(grouped(words_of(part)) for part in element if _name(part) in ("num", "den"))
    if name == "d":
        return _bracketed(element)
    runs = ((shift, "".join(map(words_of, run))) for shift, run in groupby(element, _shift_of))
    inner = "".join(shift.written(text) if shift else text for shift, text in runs)
    if name == "rad":
        degree, under = (words_of(element.find(part)) for part in ("{*}deg", "{*}e"))
        return f"{Shift.RAISED.written(degree)}√{grouped(under)}"
    return _stated(element, "chr", "∫") + inner if name == "nary" else inner


def table_text(rows: Iterable[Iterable[str]]) -> str:
    return "\n".join("\t".join(collapse_spaces(cell) for cell in row) for row in rows)


def chart_text(chart: Any) -> str:
    """The figures of a `c:chartSpace`, as a table. A series with X values of its own has a row for them."""
    heading = chart.find("{*}chart/{*}title")
    title, rows, labels = "" if heading is None else words_in(heading), list[list[str]](), None
    for series in chart.iter("{*}ser"):
        name = " ".join(value.text or "" for value in series.iterfind("{*}tx//{*}v"))
        if across := _points(series, "xVal"):
            rows += [[title or "Chart"]] * (not rows)
            rows += [[f"{name} X", *across], [f"{name} Y", *_points(series, "yVal")]]
            rows += [[f"{name} ○", *sizes]] if (sizes := _points(series, "bubbleSize")) else []
            continue
        if labels != (labels := _points(series, "cat")):
            rows.append([title or "Chart", *labels])
        rows.append([name, *(_points(series, "val") or _points(series, "yVal"))])
    return table_text(rows) or title or "Chart"


def _points(series: Any, role: str) -> list[str]:
    """Points may be missing, and categories may have several levels."""
    if (holder := series.find(f"{{*}}{role}")) is None:
        return []
    form, found = holder.findtext(".//{*}formatCode"), dict[int, str]()
    for point in holder.iter("{*}pt"):
        if (at := int(point.get("idx", 0))) < _MOST_POINTS:
            found[at] = f"{_value(point.findtext('{*}v') or '', form)} {found.get(at, '')}"
    return [found.get(at, "") for at in range(max(found, default=-1) + 1)]


def _value(text: str, form: str | None) -> str:
    """Only numbers have a `form`. A date is stored as a count of days."""
    with suppress(ValueError, OverflowError):
        if form is not None:
            is_date = _DATE_FORMAT.search(form)
            return str(_DAY_ZERO + timedelta(float(text))) if is_date else f"{float(text):.12g}"
    return text


def _bracketed(element: Any) -> str:
    parts = _stated(element, "sepChr", "|").join(map(words_of, element.iterfind("{*}e")))
    return _stated(element, "begChr", "(") + parts + _stated(element, "endChr", ")")


def _stated(element: Any, name: str, usual: str) -> str:
    """A character among the properties of a part of an equation."""
    values: Iterator[str] = (value for each in element.iterfind(f"*/{{*}}{name}") for value in each.values())
    return next(values, usual)


def _shift_of(element: Any) -> Shift | None:
    baselines = [each.get("baseline", "0") for each in element.iterfind("{*}rPr")]
    if baselines and baselines[0].strip("0.%-"):
        return Shift.LOWERED if baselines[0].startswith("-") else Shift.RAISED
    return _SHIFTS.get(_name(element))


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
