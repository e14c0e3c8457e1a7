"""What is remembered of the pages that a user has just opened, so that their parts get the same level."""

import re
from dataclasses import dataclass, field, replace

from extractors.images.options import DisplaySize
from extractors.settings import Settings
from pared.storage.cache import Cache
from pared.storage.ttl_store import SharedTtlStore
from pared.users.page_needs import REFUSING, PageNeeds, without
from pared.users.preferences import Preferences
from pared.users.screens import Screen
from pared.users.sessions import Sessions

PAGE_SECONDS = 3600
"""After this, only `PageNeeds` remembers a page."""
SHOWN_SECONDS = 600
"""The sizes of a page's pictures are most of its note. Without them, pictures only fit the screen."""
LATEST_SECONDS = 30
GRANT_SECONDS = 60
_ORIGIN = re.compile(r"[^/]*//[^/?#]*")


@dataclass(frozen=True, slots=True)
class OpenPage:
    url: str
    settings: Settings
    preferences: Preferences
    """The stored ones at the time; a change of them ends the visit."""
    imposed: bool = False
    """Whether load raised its level."""
    exempt: bool = False
    """Whether load may not raise it, so that it is paced."""
    shown: dict[str, DisplaySize] = field(default_factory=dict)
    glyphs: frozenset[int] | None = None
    has_shown: bool = False
    screen: Screen | None = None
    """The screen that it was made for, unless its user stated a width."""
    spared: frozenset[str] = frozenset()
    """The short keys of the font files that it does without."""


class OpenPages:
    def __init__(self, ttl_store: SharedTtlStore, cache: Cache | None = None) -> None:
        self._ttl_store = ttl_store
        self.needs, self.sessions = PageNeeds(ttl_store, cache or Cache(None, 0)), Sessions(ttl_store)

    def begin(self, user: str, opened: OpenPage, *, top: bool) -> None:
        """A cross-origin `Referer` gives only the origin, so a top page is known by that too."""
        names = [opened.url, origin_of(opened.url)] if top else [opened.url]
        if opened.shown:
            self._ttl_store.put([("shown", user, opened.url)], opened.shown, SHOWN_SECONDS)
        bare = replace(opened, shown={}, has_shown=bool(opened.shown))
        self._ttl_store.put([("visit", user, name) for name in names], bare, PAGE_SECONDS)
        if top:
            self._ttl_store.put([("latest", user)], opened.url, LATEST_SECONDS)
        else:
            self.include(user, opened, opened.url)

    async def delivered(self, user: str, url: str) -> None:
        """Notes what a document will need, now that it is certain whether it was stripped."""
        opened: OpenPage | None = self._ttl_store.get("visit", user, url)
        if opened:
            self.needs.note_visit(user)
            if self.needs.add(user, opened.preferences, opened.settings, origin_of(url)):
                await self.needs.save(user)

    def settings_for_part(
        self,
        user: str,
        preferences: Preferences,
        referer: str,
        page: OpenPage | None,
        settings: Settings,
        own: Settings,
    ) -> Settings:
        """`settings`, made mild enough for every open page that may have sent a request with this `referer`.

        `page` is the newest such page, if any is known, and `own` is what the user gets without load.
        """
        if settings.filters.isdisjoint(REFUSING):
            return settings
        spared = self.needs.spared(user, preferences, origin_of(referer))
        if page is None and (referer or not self.needs.knows(user)):
            spared |= REFUSING - own.filters  # The page may be older than the load.
        if page is None and (earlier := self.find(user, referer)):
            spared |= {"scripts"} - earlier.settings.filters  # It is older than the user's preferences.
        return without(settings, spared)

    def include_script(self, user: str, opened: OpenPage, script: str) -> None:
        """A module is the referrer of the modules that it imports."""
        self.needs.add(user, opened.preferences, opened.settings, origin_of(script))

    def include(self, user: str, opened: OpenPage, stylesheet: str) -> None:
        """A stylesheet is the referrer of its own pictures and fonts."""
        if stylesheet != opened.url:
            self.needs.add(user, opened.preferences, opened.settings, origin_of(stylesheet))
        self._ttl_store.put(
            [("sheet", user, stylesheet), ("sheet", user, origin_of(stylesheet))], opened.url, PAGE_SECONDS
        )

    def find(self, user: str, referer: str) -> OpenPage | None:
        for url in (referer, origin_of(referer)):
            page = url if self._ttl_store.get("visit", user, url) else self._ttl_store.get("sheet", user, url)
            opened: OpenPage | None = self._ttl_store.get("visit", user, page)
            if opened:
                return self._whole(user, opened)
        return None

    def latest(self, user: str) -> OpenPage | None:
        opened: OpenPage | None = self._ttl_store.get("visit", user, self._ttl_store.get("latest", user))
        return opened and self._whole(user, opened)

    def _whole(self, user: str, opened: OpenPage) -> OpenPage:
        shown = opened.has_shown and self._ttl_store.get("shown", user, opened.url)
        return replace(opened, shown=shown) if shown else opened

    def grant(self, user: str, urls: frozenset[str], part: str, seconds: float = GRANT_SECONDS) -> None:
        """The user's next request for any of `urls` is a tap on this `part` of it."""
        if urls:
            self._ttl_store.put([("grant", user, url, part) for url in urls], True, seconds)

    def take_grant(self, user: str, url: str, part: str) -> bool:
        granted = bool(self._ttl_store.get("grant", user, url, part))
        if granted:
            self._ttl_store.put([("grant", user, url, part)], False, 1)
        return granted


def origin_of(url: str) -> str:
    """Without the closing slash, so that it differs from the address of a home page."""
    found = _ORIGIN.match(url)
    return found[0] if found else ""
