"""The keys with which each user's part of the cache is encrypted. Deleting a key erases that part."""

import secrets

from sqlalchemy.exc import SQLAlchemyError

from pared.storage import documents
from pared.storage.database import Database
from pared.storage.document_cache import DocumentCache
from pared.storage.ttl_store import SharedTtlStore

KIND = "cache-key"


class CacheKeys:
    def __init__(self, database: Database, ttl_store: SharedTtlStore) -> None:
        self._database = database
        self._known: DocumentCache[str] = DocumentCache(
            database, ttl_store, KIND, lambda stored: stored or "", fresh_seconds=30
        )

    async def of(self, user: str, *, create: bool) -> bytes:
        """Empty if the user has none, or the database cannot take a new one."""
        if not (key := await self._known.get(user)) and create:
            try:
                key = await self._database.run(documents.lock, KIND, user, secrets.token_hex(32))
            except SQLAlchemyError:
                return b""
            self._known.publish(user, key)
        return bytes.fromhex(key)

    async def erase(self, user: str) -> None:
        await self._database.run(documents.erase, KIND, user)
        self._known.publish(user, "")
