"""The caller's own preferences and figures as JSON."""

from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Request, Response

from extractors.filters.names import filter_names
from pared.portal.settings.controls import Control, controls
from pared.portal.settings.record import Record, erase_record, whole_record
from pared.portal.web import CHANGES, CurrentClient, Owner, RunningProxy, as_http_error, language_of
from pared.users.preferences import Preferences
from pared.users.prefs_header import Change

router = APIRouter(prefix="/api", tags=["preferences"])


@router.get("/preferences")
async def read_preferences(proxy: RunningProxy, client: CurrentClient) -> Preferences:
    return await proxy.consents.preferences(client)


@router.put("/preferences", dependencies=CHANGES)
async def replace_preferences(proxy: RunningProxy, client: CurrentClient, wanted: Preferences) -> Preferences:
    """What is left out returns to its default."""
    return await proxy.consents.change(client, lambda _: wanted)


@router.patch("/preferences", dependencies=CHANGES)
async def change_preferences(
    proxy: RunningProxy, client: CurrentClient, changes: dict[str, Any]
) -> Preferences:
    """Takes any of the model's fields, and single filters by name. What is left out stays."""
    with as_http_error(422):
        return await proxy.consents.change(client, change_of(changes).applied_to)


@router.get("/preferences/controls")
async def read_controls(
    request: Request, proxy: RunningProxy, client: CurrentClient, response: Response
) -> list[Control]:
    """Each preference with its label, choices and present value, for drawing menus.

    `Pared-User` names the user, unless nothing is stored for them.
    """
    if await proxy.preferences.has_chosen(client.user):
        response.headers["pared-user"] = quote(client.user)
    return controls(await proxy.consents.preferences(client), proxy.level, proxy.ladder, language_of(request))


@router.get("/me")
async def export(proxy: RunningProxy, client: CurrentClient, owner: Owner) -> Record:
    """All that is kept about the caller."""
    return await whole_record(proxy, client, owner)


@router.delete("/me", dependencies=CHANGES, status_code=204)
async def erase(proxy: RunningProxy, client: CurrentClient, owner: Owner) -> None:
    """Erases it, but for the bytes that count towards a running allowance."""
    await erase_record(proxy, client, owner)


def change_of(values: dict[str, Any]) -> Change:
    """Raises `ValueError` with a message for the user."""
    if "except" in values:
        raise ValueError('except: here that is sites, such as {"example.org": "off"}')
    if "filters" in values and not values.keys().isdisjoint(filter_names()):
        raise ValueError("filters: give either all of them here, or single ones by their names")
    unset = {"level": None} if values.get("level") == "default" else {}
    return Change(once=False, reset=False, values=values | unset)
