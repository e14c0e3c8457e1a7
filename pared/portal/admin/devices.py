"""The dashboard's page of WireGuard devices."""

import base64
import re
from typing import Annotated

import segno
from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse
from markupsafe import Markup

from pared.portal.admin import figures
from pared.portal.admin.access import OPERATOR
from pared.portal.caller import LOGIN
from pared.portal.form_faults import FormError
from pared.portal.settings.record import remove_device
from pared.portal.web import CHANGES, RunningProxy, as_http_error, render
from pared.users import device_keys
from pared.users.accounts import plain_name

router = APIRouter(prefix="/admin/devices", include_in_schema=False, dependencies=OPERATOR)
Name = Annotated[str, Form()]


@router.get("")
async def list_devices(request: Request, proxy: RunningProxy) -> Response:
    used = {user.name: user.month for user in figures.users(proxy.controls)}
    devices = await proxy.database.run(device_keys.devices)
    return render(
        request,
        "admin/devices.html",
        endpoint=proxy.wireguard,
        devices={device.name: used.get(LOGIN + device.name, 0) for device in devices},
        removed="removed" in request.query_params,
    )


@router.post("", dependencies=CHANGES)
async def add(request: Request, proxy: RunningProxy, name: Name = "") -> Response:
    """The answer is the only place where the private key ever appears, so it cannot be a redirect."""
    try:
        configuration = await proxy.database.run(device_keys.add, plain_name(name), proxy.wireguard)
    except ValueError as error:
        raise FormError({"name": str(error)}) from None
    return render(
        request,
        "admin/new_device.html",
        name=plain_name(name),
        configuration=configuration,
        code=Markup(segno.make(configuration).svg_inline(omitsize=True, light="#fff", title="QR code")),
        download=base64.b64encode(configuration.encode()).decode(),
        # The apps name a tunnel after its file, and take only what may name an interface.
        file_name=re.sub(r"[^a-z0-9_.+-]", "", f"pared-{plain_name(name)}")[:15] + ".conf",
    )


@router.post("/remove", dependencies=CHANGES)
async def remove(proxy: RunningProxy, name: Name = "") -> Response:
    with as_http_error(404):
        await proxy.database.run(remove_device, plain_name(name), proxy.erase_user_data)
    return RedirectResponse("/admin/devices?removed", 303)
