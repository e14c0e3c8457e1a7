"""Following each record's link, and adding the labelled fields of its page to its row."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from extractors.dom.addresses import is_same_site, is_web
from pared.services.jobs.job import Job
from pared.services.jobs.job_store import Row
from pared.services.jobs.polite_client import PASSING, TRIES, FetchError, PoliteClient
from pared.services.scraping.acting_addresses import ACTING
from pared.services.scraping.records.columns import MOST_COLUMNS
from pared.services.scraping.records.labelled_fields import labelled_fields
from pared.services.scraping.records.labels import LEAST_RECORDS
from pared.services.scraping.responses import OUTAGE, is_outage, is_readable, parsed

_BUYS = re.compile(r"add[-_]?to|/(cart|basket|checkout|wishlist|vote)\b|[?&]action=(?!view|show)", re.I)
_SHELF = "details"
_HOPELESS = 20
"""It gives up when this many pages fail in a row."""


def own_links(rows: Sequence[Row]) -> dict[int, str]:
    """Each row's first link within the site that no other row has, and that does not seem to act."""
    links = [
        [
            link
            for link in row.get("links") or [each for each in row.values() if each != row.get("source")]
            if isinstance(link, str) and link.startswith("http") and is_web(link)
        ]
        for row in rows
    ]
    uses = Counter(link for each in links for link in set(each))
    return {
        number: link
        for number, (row, each) in enumerate(zip(rows, links, strict=True))
        for link in reversed(each)
        if uses[link] == 1 and is_same_site(row["source"], link) and not _acts(link)
    }


def _acts(link: str) -> bool:
    return bool(ACTING.search(link) or _BUYS.search(link))


async def add_details(job: Job, web: PoliteClient) -> list[str]:
    """Returns sentences on the pages that could not be read. Those are all that a second call fetches."""
    rows = list(job.saved())
    links, found = own_links(rows), {each["row"]: each["fields"] for each in job.saved(_SHELF)}
    waiting, failures, streak = [number for number in links if number not in found], [], 0
    for number in waiting:
        job.progress("Reading each record's page.", len(found), len(links))
        try:
            found[number] = await _fields(web, links[number])
            await job.save(job.checkpoint, shelves={_SHELF: [{"row": number, "fields": found[number]}]})
            streak = 0
        except FetchError as error:
            failures.append(f"{links[number][:200]}: {error}")
            if (streak := streak + 1) == _HOPELESS:
                break
    names = _column_names(rows, found)
    revised = {
        number: _extended(rows[number], {names[label]: fields[label] for label in names if label in fields})
        for number, fields in found.items()
    }
    await job.save(job.checkpoint, revised=revised)
    added = ", ".join(names.values()) or "no labelled field that differs between records"
    job.report["lines"] = [*job.report.get("lines", ()), f"{len(found):,} records' own pages gave {added}."]
    lacking = f"The own pages of {len(links) - len(found):,} records could not be read."
    return [lacking, f"The first: {failures[0]}"] if failures else []


async def _fields(web: PoliteClient, url: str) -> dict[str, Any]:
    tried = 0
    while True:
        got, tried = await web.fetch(url), tried + 1
        if got.status < 400 and not is_readable(got):
            return {}
        if got.status < 400 and not is_outage(page := parsed(got)):
            return labelled_fields(page)
        if tried == TRIES or got.status in PASSING:
            raise FetchError(f"the site answered {got.status}." if got.status >= 400 else f"{OUTAGE}.")
        await web.back_off(url, tried)


def _cells(row: Row) -> Row:
    return dict(row.get("fields", {})) if "text" in row else row


def _extended(row: Row, more: Row) -> Row:
    return row | ({"fields": _cells(row) | more} if "text" in row and more else more)


def _column_names(rows: list[Row], found: dict[int, Row]) -> dict[str, str]:
    """The column for each label. One that says the same on every page, or what the list did, gets none."""
    names = {}
    counts = Counter(label for fields in found.values() for label in fields)
    for label, count in counts.most_common(MOST_COLUMNS):
        values = {number: fields[label] for number, fields in found.items() if label in fields}
        is_constant = count == len(found) >= LEAST_RECORDS and len(set(map(repr, values.values()))) == 1
        listed = {number: _cells(rows[number]) for number in values}
        twins = [
            name for name in listed[min(listed)] if all(listed[at].get(name) == values[at] for at in values)
        ]
        if not (is_constant or twins or (count == 1 and len(found) > MOST_COLUMNS)):
            is_taken = any(label in cells and cells[label] != values[at] for at, cells in listed.items())
            names[label] = f"page.{label}" if is_taken or label in ("text", "links", "source") else label
    return names
