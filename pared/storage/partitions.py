"""The cache is divided into one partition for everyone and one for each user.

A user's entries are encrypted, and filed under names that only that user's key gives. Once the key is deleted
they can be neither found nor read, on any disk or Redis server, and eviction takes their space back.
"""

import hmac
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from pared.storage.cache import Cache

_NONCE = 12


class Partition:
    """`get` and `put` go through memory. `read` and `write`, for pieces of large bodies, do not."""

    def __init__(self, cache: Cache, secret: bytes = b"") -> None:
        """Without a `secret` it is everyone's."""
        self.cache, self._secret = cache, secret
        self._cipher = AESGCM(hmac.digest(secret, b"", "sha256")) if secret else None

    @classmethod
    async def of_user(cls, cache: Cache, user: str, *, create: bool = False) -> "Partition | None":
        secret = await cache.keys.of(user, create=create) if user and cache.keys and cache.size else b""
        return cls(cache, secret) if secret else None

    @property
    def is_shared(self) -> bool:
        return not self._secret

    def name_of(self, key: str) -> str:
        return "own:" + hmac.digest(self._secret, key.encode(), "sha256").hex() if self._secret else key

    async def get(self, key: str, *, latest: bool = False) -> bytes | None:
        return self._decrypted(key, await self.cache.get(self.name_of(key), latest=latest))

    async def put(self, key: str, value: bytes) -> None:
        await self.cache.put(self.name_of(key), self._encrypted(key, value))

    async def written(self, key: str) -> None:
        await self.cache.written(self.name_of(key))

    async def drop(self, key: str) -> None:
        await self.cache.drop(self.name_of(key))

    async def read(self, key: str) -> bytes | None:
        backend = self.cache.backend
        return self._decrypted(key, await backend.get(self.name_of(key))) if backend else None

    async def write(self, key: str, value: bytes | None) -> None:
        """None deletes it."""
        if backend := self.cache.backend:
            name = self.name_of(key)
            await (backend.drop(name) if value is None else backend.put(name, self._encrypted(key, value)))

    async def has(self, key: str) -> bool:
        return self.cache.backend is not None and await self.cache.backend.has(self.name_of(key))

    def _encrypted(self, key: str, value: bytes) -> bytes:
        if self._cipher is None:
            return value
        nonce = os.urandom(_NONCE)
        return nonce + self._cipher.encrypt(nonce, value, key.encode())

    def _decrypted(self, key: str, value: bytes | None) -> bytes | None:
        if self._cipher is None or value is None:
            return value
        try:
            return self._cipher.decrypt(value[:_NONCE], value[_NONCE:], key.encode())
        except (InvalidTag, ValueError):
            return None
