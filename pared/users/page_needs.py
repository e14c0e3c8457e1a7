"""Which kinds of file a user's open pages may still ask for: scripts, pictures, or video and sound.

A proxy cannot tell tabs apart, and never learns that one has closed. So a kind of file is refused only if no
recent page of that origin came with it. That costs little, because a stripped page does not ask for what was
removed from it.

What outlasts a restart is kept for each user, not for each origin, so it names no site.
"""

import json
import time
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from extractors.settings import Settings
from pared.http.resource_types import FORBIDDEN_BY
from pared.storage.cache import Cache
from pared.storage.ttl_store import SharedTtlStore
from pared.users.preferences import Preferences

OPEN_SECONDS = 3 * 86400
"""How long a page is taken to stay open."""
RENEWAL_SECONDS = 600
"""A need that was noted more recently than this is not sent to the other processes or saved again."""
REFUSING = frozenset(FORBIDDEN_BY.values())
"""The filters under which requests are refused."""
_ANY_ORIGIN, _BEFORE_RESTART = "any origin", "before the restart"


class _Need(NamedTuple):
    choices: str
    """The user's own level and filters when the page was opened. Choosing others ends the need."""
    since: float


class PageNeeds:
    def __init__(self, ttl_store: SharedTtlStore, cache: Cache) -> None:
        self._ttl_store, self._cache = ttl_store, cache

    def spared(self, user: str, preferences: Preferences, origin: str) -> frozenset[str]:
        """The filters that some open page of `origin` is without. An empty `origin` stands for any."""
        choices = _choices(preferences)
        return frozenset(
            name
            for place in (origin or _ANY_ORIGIN, _BEFORE_RESTART)
            for name, need in self._needs(user, place).items()
            if need.choices == choices
        )

    def add(self, user: str, preferences: Preferences, settings: Settings, origin: str) -> bool:
        """Notes that a page with these `settings` makes requests from `origin`. True if that is news."""
        need, known = _Need(_choices(preferences), time.time()), self._needs(user, origin)
        keys = [
            ("need", user, place, name)
            for name in REFUSING - settings.filters
            if not (
                name in known
                and known[name].choices == need.choices
                and 0 <= need.since - known[name].since < RENEWAL_SECONDS
            )
            for place in (origin, _ANY_ORIGIN)
        ]
        if keys:
            self._ttl_store.put(list(keys), need, OPEN_SECONDS)
        return bool(keys)

    def knows(self, user: str) -> bool:
        """Whether this user has opened any page lately."""
        return bool(self._ttl_store.get("has pages", user))

    async def save(self, user: str) -> None:
        await self._cache.put(_cache_key(user), json.dumps(self._needs(user, _ANY_ORIGIN)).encode())

    async def restore(self, user: str) -> None:
        """Takes over the needs of the pages that a user opened before the proxy started."""
        if self._ttl_store.get("needs restored", user):
            return
        saved: dict[str, tuple[str, float]] = {}
        with suppress(ValueError):
            saved = json.loads(await self._cache.get(_cache_key(user)) or "{}")
        for name, (choices, since) in saved.items():
            if (left := min(OPEN_SECONDS, since + OPEN_SECONDS - time.time())) > 0:
                places = (_ANY_ORIGIN, _BEFORE_RESTART)
                self._ttl_store.put([("need", user, at, name) for at in places], _Need(choices, since), left)
        self._ttl_store.put([("needs restored", user)], True, OPEN_SECONDS)

    def note_visit(self, user: str) -> None:
        """What this process saves from now on is not from before a restart."""
        self._ttl_store.put([("has pages", user), ("needs restored", user)], True, OPEN_SECONDS)

    def _needs(self, user: str, place: str) -> dict[str, _Need]:
        return {name: need for name in REFUSING if (need := self._ttl_store.get("need", user, place, name))}


def without(settings: Settings, spared: frozenset[str]) -> Settings:
    """The strictest settings, up to these, that have none of the `spared` filters."""
    if settings.filters.isdisjoint(spared):
        return settings
    level, ladder = settings.level, settings.ladder
    while not spared.isdisjoint(ladder.filters(level)):
        level = ladder.below(level)
    off = spared | {"reader"} if "scripts" in spared else spared
    return replace(settings, level=level, switched_on=settings.switched_on - off)


def _choices(preferences: Preferences) -> str:
    return f"{preferences.level} {sorted(preferences.filters.items())}"


def _cache_key(user: str) -> str:
    return f"page needs {user}"
