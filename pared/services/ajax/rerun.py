"""Resuming a crawl of states, and running it again. `jobs.lifecycle.Rerun` describes these functions."""

from sqlalchemy.orm import Session

from pared.services.ajax.parameters import CrawlParameters
from pared.services.jobs.job_store import Row, StoredJob

_LABELS = {"depth": "Most events to a state", "states": "Most states", "seconds": "Most seconds"}


def erase_secrets(_session: Session, _job: StoredJob) -> list[Row]:
    """A login is never stored, and the job asks for it whenever it has none."""
    return []


def fields(parameters: Row) -> list[Row]:
    order = CrawlParameters.model_validate(parameters["order"])
    return [
        {"name": name, "label": label, "value": f"{getattr(order, name):g}"}
        for name, label in _LABELS.items()
    ]


def changed(parameters: Row, values: dict[str, list[str]]) -> Row:
    if strange := values.keys() - _LABELS.keys():
        raise ValueError(f"“{min(strange)}” cannot be changed; {', '.join(_LABELS)} can")
    given = {name: each[-1].strip() for name, each in values.items() if each}
    return parameters | {"order": CrawlParameters.model_validate(parameters["order"] | given).model_dump()}
