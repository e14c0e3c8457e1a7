"""Top-ups of the data plan and corrections from the carrier's figure, by the API and the dashboard's form."""

import re
from typing import Annotated

from fastapi import APIRouter, HTTPException
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from pared.portal.admin.access import OPERATOR_API
from pared.portal.components import Components
from pared.portal.limits import SIZE, Size
from pared.portal.plan_status import PlanStatus, plan_status
from pared.portal.web import RunningProxy, as_http_error

router = APIRouter(prefix="/api/admin/plan", dependencies=OPERATOR_API, tags=["operator"])

_NOTHING = re.compile(r"0+([.,]0+)? *([kmgt]i?)?b?", re.IGNORECASE)


def _given(size: int | None) -> int:
    if size is None:
        raise ValueError("takes a size, such as 5 GB")
    return size


class TopUp(BaseModel):
    model_config = ConfigDict(extra="forbid")

    size: Annotated[Size, AfterValidator(_given)]


def _size_or_zero(value: object) -> int:
    return 0 if _NOTHING.fullmatch(str(value).strip()) else _given(SIZE.func(value))  # type: ignore[call-arg]


class CarrierFigure(BaseModel):
    model_config = ConfigDict(extra="forbid")

    used: Annotated[int, BeforeValidator(_size_or_zero, json_schema_input_type=int | str)]


@router.get("")
async def plan(proxy: RunningProxy) -> PlanStatus:
    return _status(proxy)


@router.post("/top-ups")
async def top_up(proxy: RunningProxy, added: TopUp) -> PlanStatus:
    """Adds to this billing period."""
    with as_http_error(409):
        await proxy.controls.top_up(added.size)
    return _status(proxy)


@router.delete("/top-ups")
async def remove_top_ups(proxy: RunningProxy) -> PlanStatus:
    with as_http_error(409):
        await proxy.controls.top_up(None)
    return _status(proxy)


@router.put("/used")
async def correct(proxy: RunningProxy, figure: CarrierFigure) -> PlanStatus:
    """Counting goes on from the carrier's figure for this billing period."""
    with as_http_error(409):
        await proxy.controls.correct(figure.used)
    return _status(proxy)


def _status(proxy: Components) -> PlanStatus:
    if found := plan_status(proxy.governor):
        return found
    raise HTTPException(404, "There is no data plan.")
