"""Whether a user's HTTPS to a host is read or tunnelled."""

from cachetools import TTLCache
from sqlalchemy.exc import SQLAlchemyError

from extractors.addresses import domains_of
from pipeline.preferences import Https, Preferences
from store import documents
from store.board import Board
from store.database import Database

KIND = "trusts-ca"
PINNED_SECONDS = 3600
_FRESH_SECONDS = 30


class Interception:
    def __init__(self, mode: Https, never: tuple[str, ...], database: Database, board: Board) -> None:
        self.mode, self._never, self._database, self._board = mode, frozenset(never), database, board
        self._trusting: TTLCache[str, bool] = TTLCache(20_000, _FRESH_SECONDS)

    async def reads(self, user: str, preferences: Preferences, host: str) -> bool:
        domains = domains_of(host)
        if self.mode is Https.TUNNEL or not self._never.union(preferences.tunnel).isdisjoint(domains):
            return False
        if self.mode is Https.INTERCEPT:
            return True
        return (
            preferences.intercept
            and not self._board.get("pinned", user, host)
            and await self.is_trusted(user)
        )

    async def is_trusted(self, user: str) -> bool:
        """Whether this user's device has shown that it trusts the certificate authority."""
        trusted: bool | None = self._board.get(KIND, user)
        if trusted is None:
            trusted = self._trusting.get(user)
        if trusted is None:
            try:
                trusted = self._trusting[user] = bool(await self._database.run(documents.read, KIND, user))
            except SQLAlchemyError:
                return False
        return trusted

    async def set_trusted(self, user: str, trusted: bool) -> None:
        if trusted != await self.is_trusted(user):
            self._board.put([(KIND, user)], trusted, _FRESH_SECONDS + 1)
            if trusted:
                await self._database.run(documents.write, KIND, user, True)
            else:
                await self._database.run(documents.erase, KIND, user)

    def rejected(self, user: str, host: str) -> None:
        """An app that pins its certificates gets a tunnel from its next try."""
        self._board.put([("pinned", user, host)], True, PINNED_SECONDS)
