"""The API and the pages of a user's saved files."""

import asyncio
import re
from datetime import UTC, datetime
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, Request, Response, UploadFile
from fastapi.responses import RedirectResponse

from extractors.wrappers import Wrapper, WrapperError, read_wrapper
from extractors.wrappers.files import LARGEST_FILE, read_json
from pared.portal.form_faults import FormError
from pared.portal.web import CHANGES, CurrentCaller, Owner, RunningProxy, render
from pared.services.fetch_plans import lesson_store
from pared.services.fetch_plans.lesson import Lesson
from pared.services.fetch_plans.model import Plan, read_plan
from pared.services.saved_files import run_pages
from pared.services.wrappers import saved_wrappers
from pared.services.wrappers.saving import (
    Kind,
    Name,
    attach,
    explained,
    free_name,
    keep,
    redirect_to_file,
    text_of,
)

router = APIRouter(tags=["wrappers"])
router.include_router(run_pages.router)


@router.get("/api/files/{kind}")
async def list_files(kind: Kind, proxy: RunningProxy, owner: Owner) -> list[str]:
    """The names of your saved wrappers or plans."""
    return await proxy.database.run(saved_wrappers.names, owner, kind)


@router.get("/api/files/{kind}/{name}")
async def download_file(kind: Kind, name: Name, proxy: RunningProxy, owner: Owner) -> Response:
    headers = {"content-disposition": f"attachment; filename*=UTF-8''{quote(name)}.{kind}.json"}
    return Response(await text_of(kind, name, proxy, owner), media_type="application/json", headers=headers)


@router.put("/api/files/{kind}/{name}", dependencies=CHANGES, status_code=204)
async def put_file(
    kind: Kind, name: Name, request: Request, proxy: RunningProxy, owner: Owner, caller: CurrentCaller
) -> None:
    """Save the request's body, which is a wrapper or a plan."""
    data = b""
    async for piece in request.stream():
        if len(data := data + piece) > LARGEST_FILE:
            break
    with explained():
        file = await asyncio.to_thread(read_file, kind, data)
    await keep(file, name, proxy, owner, caller.user)


@router.delete("/api/files/{kind}/{name}", dependencies=CHANGES, status_code=204)
async def delete_file(
    kind: Kind, name: Name, proxy: RunningProxy, owner: Owner, caller: CurrentCaller
) -> None:
    await text_of(kind, name, proxy, owner)
    await proxy.database.run(saved_wrappers.erase, owner, kind, name)
    if kind == "wrapper":
        await attach(name, None, [], proxy, caller.user)


def read_file(kind: Kind, data: bytes | str) -> Wrapper | Plan:
    return read_wrapper(data) if kind == "wrapper" else read_plan(data)


@router.get("/wrappers", include_in_schema=False)
async def front(request: Request, proxy: RunningProxy, owner: Owner, url: str = "") -> Response:
    files = {kind: await list_files(kind, proxy, owner) for kind in saved_wrappers.KINDS}
    begun = [
        (stored, Lesson.model_validate(stored.state), datetime.fromtimestamp(stored.touched, UTC))
        for stored in await proxy.database.run(lesson_store.owned, owner)
    ]
    return render(request, "files/front.html", url=url, files=files, lessons=begun)


@router.post("/wrappers", dependencies=CHANGES, include_in_schema=False)
async def upload(file: UploadFile, proxy: RunningProxy, owner: Owner, caller: CurrentCaller) -> Response:
    data = await file.read(LARGEST_FILE + 1)
    with explained():
        given = read_json(data)
        kind: Kind = "plan" if isinstance(given, dict) and given.get("format") == "pared-plan" else "wrapper"
        read = await asyncio.to_thread(read_file, kind, data)
    stem = re.sub(r"(\.(plan|wrapper))?\.json$", "", file.filename or "", flags=re.IGNORECASE)
    name = free_name(stem, set(await list_files(kind, proxy, owner)))
    await keep(read, name, proxy, owner, caller.user)
    return redirect_to_file(kind, name)


@router.get("/wrappers/{kind}/{name}/edit", include_in_schema=False)
async def editor(request: Request, kind: Kind, name: Name, proxy: RunningProxy, owner: Owner) -> Response:
    text = await text_of(kind, name, proxy, owner)
    return render(request, "files/edit.html", name=name, kind=kind, text=text)


@router.post("/wrappers/{kind}/{name}/edit", dependencies=CHANGES, include_in_schema=False)
async def edit(
    kind: Kind,
    name: Name,
    proxy: RunningProxy,
    owner: Owner,
    caller: CurrentCaller,
    text: Annotated[str, Form()] = "",
) -> Response:
    try:
        file = await asyncio.to_thread(read_file, kind, text)
    except WrapperError as error:
        raise FormError({"text": str(error)}) from None
    await keep(file, name, proxy, owner, caller.user)
    return redirect_to_file(kind, name)


@router.post("/wrappers/{kind}/{name}/delete", dependencies=CHANGES, include_in_schema=False)
async def delete(
    kind: Kind,
    name: Name,
    proxy: RunningProxy,
    owner: Owner,
    caller: CurrentCaller,
    with_plan: Annotated[bool, Form()] = False,
) -> Response:
    await delete_file(kind, name, proxy, owner, caller)
    if with_plan:
        await proxy.database.run(saved_wrappers.erase, owner, "plan", name)
    return RedirectResponse("/wrappers", 303)
