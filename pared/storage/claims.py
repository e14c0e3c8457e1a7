"""Marks that say "this is being fetched", seen by all proxy processes of a machine.

A claim is a lock on one byte of an empty file, so the kernel takes it back from a process that dies.
"""

import os
import zlib
from contextlib import suppress
from pathlib import Path


class Claims:
    def __init__(self, file: Path | None = None) -> None:
        """Without a file that can be opened, claims hold within this process only."""
        self._taken: set[int] = set()
        self._file: int | None = None
        with suppress(OSError):
            self._file = os.open(file, os.O_RDWR | os.O_CREAT, 0o600) if file else None

    def take(self, key: str) -> bool:
        """False if it is taken already. Otherwise the caller must release it."""
        byte = _byte_of(key)
        if byte in self._taken or not self._lock(byte, os.F_TLOCK):
            return False
        self._taken.add(byte)
        return True

    def is_taken(self, key: str) -> bool:
        return _byte_of(key) in self._taken or self.is_taken_elsewhere(key)

    def is_taken_elsewhere(self, key: str) -> bool:
        return not self._lock(_byte_of(key), os.F_TEST)

    def release(self, key: str) -> None:
        self._taken.discard(byte := _byte_of(key))
        self._lock(byte, os.F_ULOCK)

    def _lock(self, byte: int, command: int) -> bool:
        """False only if another process has the byte. A file system without locks refuses nobody."""
        if self._file is None:
            return True
        try:
            os.lseek(self._file, byte, os.SEEK_SET)
            os.lockf(self._file, command, 1)
        except OSError as error:
            return not isinstance(error, BlockingIOError | PermissionError)
        return True


def _byte_of(key: str) -> int:
    """Two keys that get the same byte only make one request wait for a while."""
    return zlib.crc32(key.encode(errors="replace")) >> 1
