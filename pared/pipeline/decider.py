"""Deciding: from a request's headers, its user's preferences and the load, to an immutable `Request`.

A page gets the stricter of its user's level and the load's. Its parts get the level that the page got.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from extractors.document import Rewritten, is_document, short_key
from extractors.dom.addresses import INLINE, ORIGINAL, PICTURE, SCRIPTS, host_of
from extractors.filters.ads.blocker import Blocker
from extractors.levels import Ladder, Level
from extractors.media.glyph_parts import glyphs_in
from extractors.settings import Settings, View
from monitor.governor import Governor
from pared.http.bodies import content_type
from pared.http.resource_types import DOCUMENTS, FORBIDDEN_BY, ResourceType, type_of_request
from pared.pipeline.manifests import FETCHED_BY_PLAYERS
from pared.pipeline.messages import Request
from pared.users.legacy_browsers import asks_for_old, for_old_browser, gets_old, likely_accept
from pared.users.open_pages import PAGE_SECONDS, OpenPage, OpenPages
from pared.users.preferences import Preferences
from pared.users.screens import SMALL_PHONE, Screen
from pared.users.site_wrappers import wrapper_for

_GRANTED = {ResourceType.PAGE: (ORIGINAL, SCRIPTS), ResourceType.PICTURE: (PICTURE,)}


@dataclass(frozen=True, slots=True)
class Decision:
    """What is to be fetched, and what only the deciding side needs to know about that."""

    request: Request
    part: str = ""
    """The piece of the resource that the user tapped."""
    reason: str = ""
    """Why the settings are stricter than the user's own."""
    exempt: bool = False
    """Whether load would raise its level but may not, so that it is paced instead."""
    page: OpenPage | None = None
    """The page that it belongs to."""
    screen: Screen | None = None
    """The screen that it is made for, unless the user has stated a width."""


@dataclass(frozen=True, slots=True)
class _Choice:
    settings: Settings
    own: Settings
    reason: str = ""
    exempt: bool = False

    def changed(self, **changes: Any) -> "_Choice":
        return replace(self, settings=replace(self.settings, **changes), own=replace(self.own, **changes))


@dataclass
class Decider:
    default: Level
    ladder: Ladder
    governor: Governor
    open_pages: OpenPages
    blocker: Blocker
    portal: str
    """The address of the portal, to which changed pages link."""

    def untouched(self, user: str = "") -> Decision:
        """For what no level applies to, such as the portal's own pages."""
        return Decision(Request("", Settings(Level.OFF, ladder=self.ladder), ResourceType.UNKNOWN, user=user))

    def for_connect(
        self, user: str, preferences: Preferences, host: str, headers: Mapping[str, str]
    ) -> Decision:
        """A connection may be for a page, or for any part of the latest one."""
        choice = self._choose(user, preferences, host, headers)
        page = _if_current(self.open_pages.latest(user), preferences)
        return Decision(
            Request("", choice.settings, ResourceType.UNKNOWN, headers, "CONNECT", user), page=page
        )

    def decide(
        self,
        user: str,
        preferences: Preferences,
        method: str,
        url: str,
        headers: Mapping[str, str],
        part: str,
        screen: Screen = SMALL_PHONE,
    ) -> Decision:
        """`part` is what a `/.pared/` address named, and `url` is without it."""
        is_old = gets_old(preferences, headers.get("user-agent", ""))
        if is_old:
            headers = {**headers, "accept": likely_accept(url, headers)}
        kind = type_of_request(headers)
        if glyphs := glyphs_in(part):
            kind = ResourceType.FONT
        elif part:
            kind = ResourceType.PICTURE if part == PICTURE else ResourceType.PAGE
            if part.startswith(INLINE):
                headers = {**headers, "accept": "text/html,*/*;q=0.8"}
        elif method == "GET":
            part = next(
                (one for one in _GRANTED.get(kind, ()) if self.open_pages.take_grant(user, url, one)), ""
            )
        request = Request(url, Settings(), kind, headers, method, user)
        self.open_pages.sessions.note_request(user, method, url, kind, headers)
        if kind is ResourceType.PAGE:
            choice, page = self._for_page(request, preferences, part), None
        else:
            choice, page = self._for_part(request, preferences, part)
        if kind in DOCUMENTS:
            choice = choice.changed(
                language=preferences.language.for_browser(headers.get("accept-language", ""))
            )
        settings, own = choice.settings, choice.own
        fitted = None if preferences.states_width or (page and not page.screen) else screen
        if fitted:
            settings, own = fitted.fit(settings), fitted.fit(own)
            if page and page.settings.width != fitted.width:
                page = replace(page, shown={})  # Another device of this user has opened the page since.
        # A level of `off` changes nothing, unless the user has asked for simple pages.
        if is_old and part != ORIGINAL and (settings.changes_pages or asks_for_old(preferences)):
            settings, own = (
                for_old_browser(each, preferences, headers["accept"]) for each in (settings, own)
            )
        if kind in FETCHED_BY_PLAYERS and (load := self.governor.demand(user).rank):
            settings = replace(settings, load=load)
        request = replace(request, settings=settings, unimposed=own if choice.reason else None)
        if page:
            request = replace(
                request, has_page=True, shown=page.shown.get(short_key(url)), glyphs=page.glyphs
            )
        if glyphs:
            request = replace(request, glyphs=glyphs)
        return Decision(request, part, choice.reason, choice.exempt, page, fitted)

    def opened(self, decision: Decision, preferences: Preferences, response: Mapping[str, str]) -> None:
        """Notes a document. Until it is `rewritten`, it arrives with its scripts and needs them."""
        asked = decision.request
        self.open_pages.sessions.note_response(asked.user, asked.method, asked.url, asked.headers, response)
        is_shown = (
            is_document(content_type(response.get("content-type", ""))[0]) and "location" not in response
        )
        if decision.request.type in DOCUMENTS and is_shown:
            self._note(decision, preferences, Rewritten(b"", "", decision.request.settings.with_scripts()))

    def rewritten(self, decision: Decision, preferences: Preferences, page: Rewritten) -> Decision:
        """Notes what a document's parts will need, and gives the decision as the rewrite has changed it."""
        request = decision.request
        if page.transaction and request.type is ResourceType.PAGE:
            self.open_pages.sessions.begin_transaction(request.user, host_of(request.url))
            decision = replace(decision, reason="", exempt=decision.exempt or bool(decision.reason))
        elif decision.reason and page.settings.level is not request.settings.level:
            decision = replace(decision, exempt=True)  # It needs its scripts, so it is paced instead.
        self._note(decision, preferences, page)
        self.open_pages.grant(request.user, page.embeds, ORIGINAL, PAGE_SECONDS)
        return replace(decision, request=replace(request, settings=page.settings))

    def _note(self, decision: Decision, preferences: Preferences, page: Rewritten) -> None:
        request, imposed = decision.request, bool(decision.reason)
        note = OpenPage(
            request.url,
            page.settings,
            preferences,
            imposed,
            decision.exempt,
            page.shown,
            page.glyphs,
            screen=decision.screen,
            spared=page.spared,
        )
        self.open_pages.begin(request.user, note, top=request.type is ResourceType.PAGE)

    def _for_page(self, request: Request, preferences: Preferences, part: str) -> _Choice:
        url, host, is_get = request.url, host_of(request.url), request.method == "GET"
        if part == ORIGINAL:
            off = Settings(Level.OFF, ladder=self.ladder)
            return _Choice(off, off, exempt=True)
        if part == SCRIPTS:
            self.open_pages.sessions.begin_transaction(request.user, host)  # A task goes on over many pages.
            scripted = self._for_page(request, preferences, "").settings.with_scripts()
            return _Choice(scripted, scripted, exempt=True)
        # The result of a POST must never be fetched again, so nothing may link to a part of it.
        about = f"url={quote(url, ':/', errors='replace')}" if is_get else f"host={quote(host)}"
        return self._choose(request.user, preferences, host, request.headers).changed(
            proxied=is_get,
            part=part,
            foot=f"{self.portal}site?{about}",
            wrapper="" if part else wrapper_for(preferences.tables, url),
        )

    def _for_part(
        self, request: Request, preferences: Preferences, part: str
    ) -> tuple[_Choice, OpenPage | None]:
        user, referer = request.user, request.headers.get("referer", "")
        choice = self._choose(user, preferences, host_of(referer or request.url), request.headers)
        page = _if_current(self.open_pages.find(user, referer) if referer else None, preferences)
        if not referer and "sec-fetch-dest" in request.headers:
            # A page can withhold its address. The guess that this is its request may only make things milder.
            latest, rank = _if_current(self.open_pages.latest(user), preferences), self.ladder.rank
            page = latest if latest and rank(latest.settings.level) <= rank(choice.settings.level) else None
        if page:
            settings = replace(page.settings, wrapper="") if page.settings.wrapper else page.settings
            reason = choice.reason if page.imposed else ""
            choice = _Choice(settings, choice.own, reason, page.exempt or choice.exempt)
            if request.type is ResourceType.STYLE:
                self.open_pages.include(user, page, request.url)
            elif request.type is ResourceType.SCRIPT:
                self.open_pages.include_script(user, page, request.url)
        mild = self.open_pages.settings_for_part(
            user, preferences, referer, page, choice.settings, choice.own
        )
        # It may be for an older page in another tab. What both would get alike is made for the newest.
        if FORBIDDEN_BY.get(request.type) in choice.settings.filters - mild.filters:
            choice = replace(choice, settings=mild, exempt=True)
        elif request.type in (ResourceType.FRAME, ResourceType.UNKNOWN):
            choice = replace(choice, settings=mild)
        if page and "scripts" in page.settings.filters - mild.filters:
            page = replace(page, glyphs=None)  # Scripts may show any icon.
        if request.type is ResourceType.FRAME:
            choice = choice.changed(view=View.PAGE, part="", foot="", proxied=request.method == "GET")
            if request.headers.get("sec-fetch-user") == "?1":  # A tap has opened the frame, so it may play.
                choice = choice.changed(switched_off=choice.settings.switched_off | {"autoplay"})
            if page and self.blocker.allows_page(page.url):
                choice = choice.changed(switched_off=choice.settings.switched_off | {"ads"})
        elif part == PICTURE:
            choice = choice.changed(switched_off=frozenset({"images", "ads"}))
        return choice, page

    def _choose(self, user: str, preferences: Preferences, site: str, headers: Mapping[str, str]) -> _Choice:
        ladder = self.ladder
        excepted = preferences.site_level(site) if preferences.sites else None
        level = excepted or preferences.level or self.default
        if not excepted and headers.get("save-data", "").lower().partition(";")[0].strip() == "on":
            level = ladder.highest(level, Level.LEAN)
        own = Settings(level, ladder=ladder) if excepted is Level.OFF else preferences.settings(level, ladder)
        demand = self.governor.demand(user)
        if not demand.rank:
            return _Choice(own, own)
        if excepted or self.open_pages.sessions.is_at_work(user, site, headers):
            return _Choice(own, own, exempt=demand.rank > ladder.rank(level))
        imposed = ladder.levels[demand.rank]
        settings = preferences.settings(ladder.highest(level, imposed), ladder, imposed=imposed)
        return _Choice(settings, own, demand.reason if settings != own else "")


def _if_current(page: OpenPage | None, preferences: Preferences) -> OpenPage | None:
    """A change of preferences ends what was remembered of a page."""
    return page if page and page.preferences == preferences else None
