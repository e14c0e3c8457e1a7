"""The first rows of a job's results, as a small table for the pages that show the job."""

from dataclasses import dataclass
from typing import Any

from pared.services.jobs import job_store
from pared.services.jobs.job_store import Row, StoredJob
from pared.storage.database import Database

ROWS, COLUMNS, LONGEST_CELL = 5, 20, 60


@dataclass(frozen=True, slots=True)
class Preview:
    columns: list[str]
    rows: list[list[str]]


async def preview(database: Database, job: StoredJob) -> Preview:
    rows = list(map(_cells, await database.run(job_store.rows, job.id, 0, ROWS)))
    columns = list(dict.fromkeys(name for row in rows for name in row))[:COLUMNS]
    return Preview(columns, [[_shortened(row.get(name)) for name in columns] for row in rows])


def _cells(row: Row) -> Row:
    if "text" in row and isinstance(row.get("fields"), dict):
        return dict(row["fields"])
    return {name: value for name, value in row.items() if name not in ("source", "links", "html")}


def _shortened(value: Any) -> str:
    text = "; ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
    return text if len(text) <= LONGEST_CELL else f"{text[:LONGEST_CELL]}…"
