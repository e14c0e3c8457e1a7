"""The cache on disk: one file for each entry, in a folder that several processes share.

- Room is made before an entry is written, under a lock on the folder, so the size is never exceeded.
- The cache takes at most half of the space that the disk has for it beyond a reserve, and gives space back
  when something else fills the disk.
- Every file starts with a checksum. A damaged entry is a miss, and a damaged usage counter is rebuilt.
"""

import asyncio
import fcntl
import hashlib
import os
import re
import time
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from pared.storage.clock import JumpDetector
from pared.storage.files import make_folder

RESERVE, RESERVED_INODES = 32_000_000, 1000
"""What is always left to the database and to the rest of the machine."""
LOW_WATER = 0.9
"""Eviction lists the whole folder. To make it rare, it frees space down to this share of the limit."""
READ_IN_LOOP = 100_000
"""Reading a smaller file costs less than handing it to a thread."""
TOUCH_SECONDS = 600
"""An entry that is read gets a new date, which keeps it from eviction, if its date is older than this."""
LOCK_SECONDS = 2
_BLOCK, _DIRECTORY_ENTRY, _CHECKSUM = 4096, 128, 4
_USAGE_FILE = "bytes-used"
_ENTRY = re.compile(r"[0-9a-f]{32}")
_DISKCACHE_FILES = ("cache.db*", "[0-9a-f][0-9a-f]/[0-9a-f][0-9a-f]/*.val")


class DiskBackend:
    def __init__(self, folder: Path, size: int) -> None:
        """Gives back at once whatever is over `size`, or is needed on a full disk."""
        self._folder, self._size, self._clock = folder, size, JumpDetector()
        self._reader, self._writer = ThreadPoolExecutor(2), ThreadPoolExecutor(1)
        self._emptying: Future[None] | None = None
        self._recounted = False
        with suppress(OSError):
            _remove_earlier_format(folder)
        with suppress(OSError):
            self._trim()

    async def get(self, key: str) -> bytes | None:
        if self._is_being_emptied():
            return None
        name = _name(key)
        try:
            with (self._folder / name).open("rb", buffering=0) as file:
                found = os.fstat(file.fileno())
                if found.st_mtime < time.time() - TOUCH_SECONDS:
                    with suppress(OSError):
                        os.utime(file.fileno())
                if found.st_size <= READ_IN_LOOP:
                    return _checked(name, file.read())
                loop = asyncio.get_running_loop()
                return await loop.run_in_executor(self._reader, lambda: _checked(name, file.read()))
        except OSError:
            return None

    async def has(self, key: str) -> bool:
        return not self._is_being_emptied() and (self._folder / _name(key)).exists()

    async def put(self, key: str, value: bytes) -> None:
        await self._attempt(partial(self._write, _name(key), value))

    async def drop(self, key: str) -> None:
        await self._attempt((self._folder / _name(key)).unlink)

    async def tidy(self) -> None:
        """Call this regularly. The first call recounts the files, in case of an earlier crash."""
        self._is_being_emptied()
        await self._attempt(partial(self._trim, recount=not self._recounted))
        self._recounted = True

    def _is_being_emptied(self) -> bool:
        """A clock that is set back would make stale entries look fresh, so then all are deleted."""
        if self._clock.jumped_back():
            self._emptying = self._writer.submit(self._empty)
        return self._emptying is not None and not self._emptying.done()

    async def _attempt(self, change: Callable[[], None]) -> None:
        with suppress(OSError):
            await asyncio.get_running_loop().run_in_executor(self._writer, change)

    def _write(self, name: str, value: bytes) -> None:
        file, needed = self._folder / name, _size_on_disk(_CHECKSUM + len(value))
        with suppress(FileNotFoundError):
            file.unlink()  # The older value must go even if the newer cannot be stored.
        make_folder(self._folder)
        with self._locked():
            used = self._make_room(needed, self._read_usage())
            if used + needed <= self._limit(used):
                self._write_usage(used + needed)
                with open(file, "wb", opener=_open_private) as stream:
                    stream.writelines((_checksum(name, value), value))

    def _trim(self, *, recount: bool = False) -> None:
        with self._locked():
            self._make_room(0, None if recount else self._read_usage())

    def _empty(self) -> None:
        with self._locked():
            self._write_usage(self._evict(lambda _: 0))

    def _make_room(self, needed: int, used: int | None) -> int:
        """Returns the bytes in use afterwards. With `used` unknown, the files are counted."""

        def target(now_used: int) -> float:
            limit = self._limit(now_used)
            return now_used if now_used + needed <= limit else LOW_WATER * limit - needed

        if used is None or used + needed > self._limit(used):
            used = self._evict(target)
            self._write_usage(used)
        return used

    def _evict(self, target: Callable[[int], float]) -> int:
        """Deletes the least recently used entries until `target(bytes in use)` is met. Returns the rest."""
        entries, soon = [], time.time() + 60
        for entry in os.scandir(self._folder):
            with suppress(FileNotFoundError):
                if _ENTRY.fullmatch(entry.name) and entry.is_file():
                    found = entry.stat()
                    # A file from the future was written under a wrong clock, and would stay for good.
                    written = found.st_mtime if found.st_mtime < soon else 0
                    size = _size_on_disk(max(found.st_size, found.st_blocks * 512))
                    entries.append((written, entry.name, size))
        used = self._folder.stat().st_size + 3 * _BLOCK + sum(cost for _, _, cost in entries)
        most = target(used)
        for _, name, cost in sorted(entries):
            if used <= most:
                break
            (self._folder / name).unlink(missing_ok=True)
            used -= cost
        return used

    def _limit(self, used: int) -> int:
        disk = os.statvfs(self._folder)
        limit = min(self._size, (used + disk.f_bavail * disk.f_frsize - RESERVE) // 2)
        return min(limit, used // 2) if disk.f_files and disk.f_favail < RESERVED_INODES else limit

    def _read_usage(self) -> int | None:
        """Entries that were replaced or dropped count until the next eviction, so this may be high."""
        with suppress(FileNotFoundError):
            if count := _checked(_USAGE_FILE, (self._folder / _USAGE_FILE).read_bytes()):
                return int.from_bytes(count)
        return None

    def _write_usage(self, used: int) -> None:
        count = used.to_bytes(8)
        # Written in place, since some file systems flush a file that is emptied and written again.
        with os.fdopen(os.open(self._folder / _USAGE_FILE, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.write(_checksum(_USAGE_FILE, count) + count)
            file.truncate()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Raises `BlockingIOError` rather than wait long for a process that hangs."""
        folder, deadline = os.open(self._folder, os.O_RDONLY), time.monotonic() + LOCK_SECONDS
        try:
            while True:
                try:
                    fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    if time.monotonic() > deadline:
                        raise
                    time.sleep(0.002)
            yield
        finally:
            os.close(folder)


def _name(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:32]


def _size_on_disk(size: int) -> int:
    return -(-size // _BLOCK) * _BLOCK + _DIRECTORY_ENTRY


def _checksum(name: str, value: bytes) -> bytes:
    return zlib.crc32(value, zlib.crc32(name.encode())).to_bytes(_CHECKSUM)


def _checked(name: str, stored: bytes) -> bytes | None:
    value = stored[_CHECKSUM:]
    return value if stored[:_CHECKSUM] == _checksum(name, value) else None


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _remove_earlier_format(folder: Path) -> None:
    """The first release kept the cache with diskcache. Its files would take space for good."""
    for pattern in _DISKCACHE_FILES:
        for file in folder.glob(pattern):
            file.unlink()
    for pattern in ("[0-9a-f][0-9a-f]/[0-9a-f][0-9a-f]/", "[0-9a-f][0-9a-f]/"):
        for emptied in folder.glob(pattern):
            emptied.rmdir()
