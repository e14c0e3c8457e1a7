"""Dedup of uploaded files: a page, and `POST /api/dedup`."""

import asyncio
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Annotated
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, BeforeValidator, ValidationError
from starlette.datastructures import FormData, UploadFile

from pared.export import Format
from pared.pipeline.workers import WorkError, Workers
from pared.portal.form_faults import FormError
from pared.portal.web import SANDBOX, is_token, render
from pared.services.dedup.files import Summary, dedup_files
from pared.validation import faults_by_field

router = APIRouter()

SECONDS = 600
_NAMES = {each.media_type: f"upload.{each}" for each in Format}
_slots = asyncio.Semaphore(2)

type Files = list[tuple[str, Path]]


class Choices(BaseModel):
    format: Annotated[Format | None, BeforeValidator(lambda given: str(given).lower() if given else None)] = (
        None
    )
    near: bool = False
    ignore: list[str] = []
    compare: list[str] = []
    encoding: str | None = None
    header: bool | None = None


@router.get("/dedup", include_in_schema=False)
async def upload_page(request: Request) -> Response:
    return render(request, "dedup.html")


@router.post("/dedup", include_in_schema=False)
@router.post("/api/dedup")
async def dedup(request: Request, choices: Annotated[Choices, Query()]) -> Response:
    """Send files as multipart form data, or one file as the body. The answer is their records, each once.

    Nothing is stored or changed, so no token is needed.
    """
    with tempfile.TemporaryDirectory(prefix="pared-dedup-") as folder:
        media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if media_type == "multipart/form-data":
            async with request.form() as form:
                request.state.has_token = is_token(request, str(form.get("token", "")))
                choices = _with_form(choices, form)
                files = await asyncio.to_thread(_save_uploads, form, Path(folder))
        else:
            files = await _save_body(request, _NAMES.get(media_type, "upload"), Path(folder, "body"))
        if not files:
            raise HTTPException(422, "Choose a file: HTML, JSON Lines or CSV.")
        output = Path(folder, "result")
        format, done = await _in_worker(files, output, choices)
        headers = {
            "content-disposition": f'attachment; filename="{done.kept}-of-{done.read}-records.{format}"',
            "content-security-policy": SANDBOX,
            "pared-records": str(done.read),
            "pared-kept": str(done.kept),
            "pared-ignored": _listed(done.ignored),
            "pared-suggested": _listed(done.suggested),
            "pared-notes": _listed(done.notes),
        }
        result = await asyncio.to_thread(output.open, "rb")
        return StreamingResponse(_pieces(result), headers=headers, media_type=format.media_type)


def _listed(texts: list[str]) -> str:
    return ", ".join(quote(text, errors="replace") for text in texts)[:1000]


def _with_form(choices: Choices, form: FormData) -> Choices:
    single = {name: form[name] for name in ("format", "near", "encoding", "header") if form.get(name)}
    lists = {name: list(filter(None, form.getlist(name))) for name in ("ignore", "compare") if name in form}
    try:
        return Choices.model_validate(choices.model_dump() | single | lists)
    except ValidationError as error:
        raise FormError(faults_by_field(error)) from None


def _save_uploads(form: FormData, folder: Path) -> Files:
    files: Files = []
    for _, upload in form.multi_items():
        if isinstance(upload, UploadFile) and (upload.filename or upload.size):
            path = folder / str(len(files))
            with path.open("wb") as file:
                shutil.copyfileobj(upload.file, file)
            files.append((upload.filename or "upload", path))
    return files


async def _save_body(request: Request, name: str, path: Path) -> Files:
    with path.open("wb") as file:
        async for piece in request.stream():
            file.write(piece)
        return [(name, path)] if file.tell() else []


async def _in_worker(files: Files, output: Path, choices: Choices) -> tuple[Format, Summary]:
    """Runs in a process of low priority, so that nobody's browsing waits for it."""
    if _slots.locked():
        raise HTTPException(503, "Other files are being worked on. Try again shortly.", {"retry-after": "10"})
    async with _slots:
        workers = Workers(1, niceness=10, seconds=SECONDS)
        try:
            return await workers.run(
                dedup_files,
                files,
                output,
                choices.format,
                choices.near,
                choices.ignore,
                choices.compare,
                choices.encoding,
                choices.header,
            )
        except WorkError as error:
            cause = "" if error.kind == "DedupError" else "These files cannot be done here: "
            raise HTTPException(422, f"{cause}{error}") from None
        finally:
            await workers.close()


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from iter(lambda: file.read(1 << 16), b"")
