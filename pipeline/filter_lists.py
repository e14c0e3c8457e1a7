"""The filter lists in use, compiled once into a file that every process can load quickly."""

import gzip
import multiprocessing
import zlib
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from extractors.ads.blocker import compile_rules
from extractors.ads.lists import BUILT_IN, read_rules
from pipeline.memo import fingerprint, release
from store.files import write_whole

FOLDER = "lists"


class ListError(Exception):
    """A filter list cannot be read."""


def compile_lists(data_dir: Path, named: Sequence[Path]) -> Path:
    """The built-in list, those that `pared lists update` fetched, and those named."""
    contents = {}
    for file in (BUILT_IN, *sorted((data_dir / FOLDER).glob("*.txt")), *named):
        try:
            contents[file] = file.read_bytes()
        except OSError as error:
            raise ListError(f"cannot read the filter list {file}: {error.strerror}") from error
    compiled = data_dir / "compiled" / fingerprint([release(), *contents.values()])[:24]
    if not compiled.exists():
        # In a process of its own, since the memory that it takes would not be given back.
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as elsewhere:
            write_whole(compiled, elsewhere.submit(_compile, contents).result())
        newest_first = sorted(compiled.parent.glob("[0-9a-f]*"), key=lambda file: -file.stat().st_mtime)
        for old in newest_first[8:]:
            old.unlink(missing_ok=True)
    return compiled


def _compile(contents: dict[Path, bytes]) -> bytes:
    return compile_rules([rule for item in contents.items() for rule in rules_in(*item)])


def rules_in(file: Path | str, data: bytes) -> list[str]:
    if data.lstrip()[:9].lower().startswith((b"<!doctype", b"<html")):
        raise ListError(f"{file} is a web page, not a filter list")
    try:
        return list(read_rules(data))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ListError(f"the filter list {file} is a damaged gzip file: {error}") from error
