"""Resuming a run of a plan, and running it again. `jobs.lifecycle.Rerun` describes these functions."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from sqlalchemy.orm import Session

from pared.services.fetch_plans.filling import nickname_in, settle
from pared.services.fetch_plans.model import Parameter, Plan
from pared.services.fetch_plans.parameters import Run
from pared.services.jobs.job_store import Row, StoredJob


def erase_secrets(_session: Session, job: StoredJob) -> list[Row]:
    """A login in one of the plan's own addresses cannot be asked for, so such a plan is not kept."""
    asked = Run.model_validate(job.parameters)
    if any("@" in urlsplit(step.open or "").netloc for _, step in asked.plan.walk()):
        job.parameters = {}
        return []
    secret = {name: each for name, each in asked.plan.parameters.items() if each.secret}
    public = {
        name: each for name, each in asked.values.items() if nickname_in(asked.plan, name) not in secret
    }
    job.parameters = job.parameters | {"values": public}
    return [_field(name, each, ()) for name, each in secret.items()]


def fields(parameters: Row) -> list[Row]:
    asked = Run.model_validate(parameters)
    return [each for each in plan_fields(asked.plan, asked.values) if not each["secret"]]


def changed(parameters: Row, values: dict[str, list[str]]) -> Row:
    asked = Run.model_validate(parameters)
    return parameters | {"values": settle(asked.plan, asked.values | values)}


def plan_fields(plan: Plan, values: Mapping[str, Sequence[str]]) -> list[Row]:
    return [
        _field(name, each, values.get(name, each.default or ())) for name, each in plan.parameters.items()
    ]


def _field(nickname: str, parameter: Parameter, values: Sequence[str]) -> Row:
    return {
        "name": nickname,
        "label": nickname,
        "values": list(values),
        "options": [{"value": value, "label": label} for value, label in parameter.choices.items()],
        "multiple": parameter.multiple,
        "secret": parameter.secret,
    }
