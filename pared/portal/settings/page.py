"""The preferences page. A form changes only the fields that its user changed."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from pared.portal.form_faults import Faults
from pared.portal.forms import Edit, Edited, shown_field
from pared.portal.settings.api import change_of
from pared.portal.settings.controls import controls, level_choices
from pared.portal.settings.record import erase_record, read_record, whole_record
from pared.portal.setup import screen
from pared.portal.status import status
from pared.portal.web import (
    CHANGES,
    GIVES_COOKIE,
    CurrentCaller,
    CurrentClient,
    Owner,
    RunningProxy,
    language_of,
    make_token,
    render_translated,
)
from pared.users.consent import CONSENTS
from pared.users.preferences import AUTO_WIDTH, Preferences

router = APIRouter(prefix="/preferences", include_in_schema=False)


@router.get("", dependencies=GIVES_COOKIE)
async def show(
    request: Request, proxy: RunningProxy, caller: CurrentCaller, client: CurrentClient, done: str = ""
) -> Response:
    record = await read_record(proxy, client)
    drawn = controls(record.preferences, proxy.level, proxy.ladder, language_of(request))
    return render_translated(
        request,
        "preferences/page.html",
        caller=caller,
        record=record,
        controls=drawn,
        shown=shown_field({control.key: control.value for control in drawn} | {"new_site": ""}),
        levels=level_choices(proxy.ladder),
        status=await status(proxy, caller),
        allowance=proxy.governor.policy.allowance_of(caller.user),
        interception=proxy.interception,
        screen_sources=screen.sources(make_token(request)),
        done=done,
    )


@router.post("", dependencies=CHANGES)
async def save(proxy: RunningProxy, client: CurrentClient, edit: Edited) -> Response:
    """The page is one form, so whichever button is pressed, all that was typed is saved."""
    for key in CONSENTS:
        if edit.unsure.get(key) == "off":  # Doubt about a consent withdraws it.
            edit.changed[key] = edit.unsure.pop(key)
    edit.unsure.pop("new_site", None)
    await proxy.consents.change(client, lambda now: _edited(now, edit))
    edit.saved()
    return RedirectResponse(f"/preferences?done={'unsure' if edit.unsure else 'saved'}", 303)


@router.get("/export")
async def export(proxy: RunningProxy, client: CurrentClient, owner: Owner) -> Response:
    text = (await whole_record(proxy, client, owner)).model_dump_json(indent=2)
    return Response(
        text, 200, {"content-disposition": 'attachment; filename="pared.json"'}, "application/json"
    )


@router.post("/erase", dependencies=CHANGES)
async def erase(
    request: Request,
    proxy: RunningProxy,
    caller: CurrentCaller,
    client: CurrentClient,
    owner: Owner,
    sure: Annotated[bool, Form()] = False,
) -> Response:
    if not sure:
        kept = await proxy.database.run(proxy.export_user_data, owner)
        return render_translated(request, "preferences/erase.html", caller=caller, belongings=kept)
    await erase_record(proxy, client, owner)
    return RedirectResponse("/preferences?done=erased", 303)


def _edited(now: Preferences, edit: Edit) -> Preferences:
    """Raises `FormError` with the fault of every wrong field."""
    faults, typed = Faults(), dict(edit.changed)
    site, level, removed = (typed.pop(name, "") for name in ("new_site", "new_level", "remove"))
    for key, text in typed.items():
        with faults.of(key):
            now = _with(now, key, _value(now, key, text, edit.before.get(key)))
    now = _with(now, "sites", {name: own for name, own in now.sites.items() if name != removed})
    if site:
        with faults.of("new_site"):
            now = _with(now, "sites", now.sites | _with(Preferences(), "sites", {site: level}).sites)
    faults.raise_any()
    return now


def _with(now: Preferences, key: str, value: Any) -> Preferences:
    return change_of({key: value}).validated(now)


def _value(now: Preferences, key: str, text: str, before: str | None) -> Any:
    """An empty field means the default. A list gains and loses only the entries that the user edited."""
    fields = Preferences.model_fields
    if key in fields and before is not None and isinstance(stored := getattr(now, key), tuple):
        old, new = (getattr(_with(Preferences(), key, each), key) for each in (before, text))
        kept = [entry for entry in stored if entry in new or entry not in old]
        return list(dict.fromkeys([*kept, *(entry for entry in new if entry not in old)]))
    return text or (AUTO_WIDTH if key == "width" else fields[key].default if key in fields else "")
