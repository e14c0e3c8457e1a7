"""Logins. Passwords are stored as Argon2 hashes, and a right one is hashed only once."""

import asyncio
import hmac
import re
import secrets
import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from cachetools import LRUCache, TTLCache
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from store import documents
from store.database import Database

KIND = "login"
TRIES = 10
TRIES_SECONDS = 300
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


class TooManyTriesError(Exception):
    """An address has given too many wrong passwords lately."""


def plain_name(typed: str) -> str:
    """Phones capitalise the first letter of what is typed."""
    return unicodedata.normalize("NFC", typed.strip()).lower()


def set_password(session: Session, name: str, password: str) -> None:
    if not re.fullmatch(r"[\w.@+-]{1,64}", plain_name(name)):
        raise ValueError("a name has 1 to 64 letters, digits or any of . @ + - _")
    if not password:
        raise ValueError("the password is empty")
    documents.write(session, KIND, plain_name(name), _HASHER.hash(unicodedata.normalize("NFC", password)))


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database, self._salt = database, secrets.token_bytes()
        self._hashes: TTLCache[str, str | None] = TTLCache(10_000, 2)
        self._proved: LRUCache[bytes, str] = LRUCache(10_000)
        self._failures: TTLCache[str, int] = TTLCache(100_000, TRIES_SECONDS)
        self._hashing = asyncio.Lock()

    async def check(self, name: str, password: str, address: str) -> bool:
        """While the database is away, only logins that were proved before hold."""
        proof = hmac.digest(self._salt, f"{name}:{password}".encode(), "sha256")
        try:
            stored = await self._hash_of(name)
        except SQLAlchemyError:
            return proof in self._proved
        if stored is not None and self._proved.get(proof) == stored and self._may_try(address, proof):
            return True
        async with self._hashing:
            if self._failures.get(address, 0) >= TRIES:
                raise TooManyTriesError
            if stored is None or self._proved.get(proof) != stored:
                self._proved.pop(proof, None)
                if not await asyncio.to_thread(_verify, stored, password) or stored is None:
                    self._failures[address] = self._failures.get(address, 0) + 1
                    return False
                self._proved[proof] = stored
        return self._may_try(address, proof)

    def _may_try(self, address: str, proof: bytes) -> bool:
        """A locked-out address keeps the logins that it was using, and cannot guess at others."""
        used_here = proof + address.encode()
        if used_here not in self._proved and self._failures.get(address, 0) >= TRIES:
            return False
        self._proved[used_here] = ""
        return True

    async def _hash_of(self, name: str) -> str | None:
        stored = self._hashes.get(name, "")
        if stored == "":
            stored = self._hashes[name] = await self._database.run(documents.read, KIND, name)
        return stored


def _verify(stored: str | None, password: str) -> bool:
    if stored is None:
        _HASHER.hash(password)  # An unknown name takes as long as a wrong password.
        return False
    try:
        return _HASHER.verify(stored, unicodedata.normalize("NFC", password))
    except VerificationError:
        return False
