"""Pages as commands are given them: a file, a URL, or lines of JSON."""

import asyncio
import io
import json
import mimetypes
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from extractors.document import HTML, Document, is_document
from pared.errors import CommandError
from pared.net.route import Route

LARGEST = 32_000_000

type Row = dict[str, Any]

Source = Annotated[str | None, typer.Argument(metavar="FILE|URL", help="The page; - reads standard input.")]
BaseUrl = Annotated[str, typer.Option(metavar="BASE", help="The address that a file came from.")]
JsonLines = Annotated[bool, typer.Option("--jsonl", help='Read {"id","url","html"} lines on standard input.')]


def is_url(source: str) -> bool:
    return source.strip().lower().startswith(("http://", "https://"))


async def read_page(source: str, route: Route, base: str = "", or_json: bool = False) -> Document:
    """A file, `-` for standard input, or a URL, whose own origin is allowed even if it is local."""
    if is_url(source):
        return await _fetch(source.strip(), route, base, or_json)
    try:
        with sys.stdin.buffer if source == "-" else Path(source).open("rb") as file:  # noqa: ASYNC230
            data = file.read(LARGEST + 1)
    except OSError as error:
        raise CommandError(f"cannot read {source}: {error.strerror}") from None
    if len(data) > LARGEST:
        raise CommandError(f"{source} is larger than {LARGEST // 1_000_000} MB")
    named, coding = mimetypes.guess_type(source.lower())
    if coding:
        raise CommandError(f"{source} is compressed; unpack it first")
    return Document(data, base, named if named and is_document(named) else HTML)


async def _fetch(url: str, route: Route, base: str, or_json: bool) -> Document:
    from pared.net.client import FETCH_ERRORS, describe_failure, fetch, open_client

    try:
        async with open_client(route.allowing(url), cookies=True) as client:
            got = await fetch(client, url, headers={"accept": "text/html,*/*;q=0.8"}, limit=LARGEST)
    except (*FETCH_ERRORS, ValueError) as error:
        raise CommandError(f"cannot fetch {url}: {describe_failure(error)}") from None
    if got.status >= 400:
        raise CommandError(f"cannot fetch {url}: the server answered {got.status}")
    if got.media_type and not (is_document(got.media_type) or (or_json and got.media_type.endswith("json"))):
        raise CommandError(f"{url} is {got.media_type}, not a page")
    return Document(got.body, base or got.url, got.media_type or HTML, got.charset)


def read_file[T](file: Path, read: Callable[[bytes], T]) -> T:
    """Gives the bytes of a wrapper, a plan or another small file to `read`."""
    from extractors.wrappers.errors import WrapperError
    from extractors.wrappers.files import LARGEST_FILE

    try:
        with file.open("rb") as stream:
            return read(stream.read(LARGEST_FILE + 1))
    except OSError as error:
        raise CommandError(f"cannot read {file}: {error.strerror}") from None
    except WrapperError as error:
        raise CommandError(f"{file}: {error}") from None


def check_source(source: str | None, jsonl: bool) -> None:
    if jsonl == (source is not None):
        raise CommandError("give either a file or URL, or --jsonl")


async def answer_lines(answer: Callable[[Document], Awaitable[Row]], *, ahead: int = 1) -> bool:
    """For each `{"id","url","html"}` on standard input, write `answer`'s row with that id, in order.

    A line that fails, or whose answer raises `StopError`, gives a row with `error`. Up to `ahead` are
    worked on at once. Returns whether all succeeded.
    """

    async def row_for(line: bytes) -> Row:
        known: Row = {"id": None}
        try:
            given = json.loads(line)
            if not isinstance(given, dict):
                raise CommandError('a line must be an object with "html"')
            known["id"], url = given.get("id"), given.get("url") or ""
            if not isinstance(given.get("html"), str) or not isinstance(url, str):
                raise CommandError('"html" and "url" must be strings')
            return known | await answer(
                Document(given["html"].encode(errors="replace"), url, charset="utf-8")
            )
        except (ValueError, RecursionError) as error:
            return known | {"error": f"not JSON: {error}"}
        except CommandError as error:
            return known | {"error": str(error)}

    async def feed() -> None:
        lines = io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False), 1 << 20)  # A line is a page.
        while line := await asyncio.to_thread(lines.readline):
            if line.strip(b"\xef\xbb\xbf \t\r\n"):
                await pending.put(asyncio.create_task(row_for(line)))
        await pending.put(None)

    pending: asyncio.Queue[asyncio.Task[Row] | None] = asyncio.Queue(ahead)
    feeder, whole = asyncio.create_task(feed()), True
    while task := await pending.get():
        row = await task
        whole = whole and "error" not in row
        write_row(row)
    await feeder
    return whole


def write_row(row: Row) -> None:
    sys.stdout.buffer.write(json.dumps(row, ensure_ascii=False).encode(errors="backslashreplace") + b"\n")
    sys.stdout.buffer.flush()
