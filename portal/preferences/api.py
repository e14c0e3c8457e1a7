"""The caller's own preferences and figures as JSON."""

from typing import Any

from fastapi import APIRouter, HTTPException

from extractors.names import filter_names
from pipeline.preferences import Preferences
from pipeline.prefs_header import Change
from portal.preferences.controls import Control, controls
from portal.preferences.record import Record, erase_record, whole_record
from portal.web import CHANGES, Asking, Owner, Running

router = APIRouter(prefix="/api", tags=["preferences"])


@router.get("/preferences")
async def read_preferences(services: Running, caller: Asking) -> Preferences:
    return await services.users.preferences(caller.user)


@router.put("/preferences", dependencies=CHANGES)
async def replace_preferences(services: Running, caller: Asking, wanted: Preferences) -> Preferences:
    """What is left out returns to its default."""
    return await services.users.change(caller.user, lambda _: wanted)


@router.patch("/preferences", dependencies=CHANGES)
async def change_preferences(services: Running, caller: Asking, changes: dict[str, Any]) -> Preferences:
    """Takes any of the model's fields, and single filters by name. What is left out stays."""
    try:
        return await services.users.change(caller.user, change_of(changes).applied_to)
    except ValueError as fault:
        raise HTTPException(422, str(fault)) from None


@router.get("/preferences/controls")
async def read_controls(services: Running, caller: Asking) -> list[Control]:
    """Each preference with its label, choices and present value, for drawing menus."""
    return controls(await services.users.preferences(caller.user), services.level, services.ladder)


@router.get("/me")
async def export(services: Running, caller: Asking, owner: Owner) -> Record:
    """All that is kept about the caller."""
    return await whole_record(services, caller.user, owner)


@router.delete("/me", dependencies=CHANGES, status_code=204)
async def erase(services: Running, caller: Asking, owner: Owner) -> None:
    """Erases it, but for the bytes that count towards a running allowance."""
    await erase_record(services, caller.user, owner)


def change_of(values: dict[str, Any]) -> Change:
    """Raises `ValueError` with a message for the user."""
    if "except" in values:
        raise ValueError('except: here that is sites, such as {"example.org": "off"}')
    if "filters" in values and not values.keys().isdisjoint(filter_names()):
        raise ValueError("filters: give either all of them here, or single ones by their names")
    unset = {"level": None} if values.get("level") == "default" else {}
    return Change(once=False, reset=False, values=values | unset)
