"""The preferences page. A form changes only the fields that it carries."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from pipeline.preferences import Preferences
from portal.preferences.api import change_of
from portal.preferences.belongings import belongings
from portal.preferences.controls import controls, level_choices
from portal.preferences.record import erase_record, read_record, whole_record
from portal.status import status
from portal.web import CHANGES, Asking, Owner, Running, render

router = APIRouter(prefix="/preferences", include_in_schema=False)


@router.get("")
async def show(request: Request, services: Running, caller: Asking, done: str = "") -> Response:
    return await _page(request, services, caller, done=done)


@router.post("", dependencies=CHANGES)
async def save(request: Request, services: Running, caller: Asking) -> Response:
    """Of two fields with one name the last counts, which is how a checkbox that is not ticked says so."""
    typed = {key: str(value).strip() for key, value in (await request.form()).items() if key != "token"}
    fields = Preferences.model_fields
    values = {key: text or (fields[key].default if key in fields else "") for key, text in typed.items()}
    try:
        await services.users.change(caller.user, change_of(values).applied_to)
    except ValueError as fault:
        return await _page(request, services, caller, fault=str(fault), typed=typed)
    return RedirectResponse("/preferences?done=saved", 303)


@router.get("/export")
async def export(services: Running, caller: Asking, owner: Owner) -> Response:
    text = (await whole_record(services, caller.user, owner)).model_dump_json(indent=2)
    return Response(
        text, 200, {"content-disposition": 'attachment; filename="pared.json"'}, "application/json"
    )


@router.post("/erase", dependencies=CHANGES)
async def erase(
    request: Request, services: Running, caller: Asking, owner: Owner, sure: Annotated[bool, Form()] = False
) -> Response:
    if not sure:
        kept = await services.database.run(belongings, owner)
        return render(request, "preferences/erase.html", caller=caller, belongings=kept)
    await erase_record(services, caller.user, owner)
    return RedirectResponse("/preferences?done=erased", 303)


async def _page(
    request: Request,
    services: Running,
    caller: Asking,
    *,
    done: str = "",
    fault: str = "",
    typed: dict[str, str] | None = None,
) -> Response:
    """After a fault the form keeps what was `typed`."""
    record = await read_record(services, caller.user)
    shown = controls(record.preferences, services.level, services.ladder)
    for control in shown:
        control.value = (typed or {}).get(control.key, control.value)
    return render(
        request,
        "preferences/page.html",
        422 if fault else 200,
        caller=caller,
        record=record,
        controls=shown,
        levels=level_choices(services.ladder),
        status=await status(services, caller),
        allowance=services.governor.policy.allowance_of(caller.user),
        interception=services.interception,
        done=done,
        fault=fault,
    )
