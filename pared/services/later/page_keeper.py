"""Fetches a page and its pictures, shrunk for its user's screen, and stores them as one file."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace
from datetime import date
from html import escape

from extractors.document import HTML, XHTML
from extractors.dom.addresses import host_of, site_of
from extractors.levels import Level
from extractors.settings import Settings, View
from monitor.policy import Side
from monitor.units import format_size
from pared.http import traffic_kinds
from pared.http.bodies import Body
from pared.http.resource_types import ResourceType
from pared.net.client import FETCH_ERRORS, TooLargeError
from pared.pipeline.messages import Request, Response
from pared.pipeline.remote_files import file_of
from pared.portal.components import Components
from pared.services.later import packing, store
from pared.services.later.fetching import GiveUpError, following, plain_headers, refusal
from pared.services.later.store import Item, State
from pared.users.open_pages import origin_of
from pared_i18n.messages import Message, format_day

LARGEST, LARGEST_AUTOMATIC_FILE = 10_000_000, 1_000_000
MOST_PICTURES, PICTURE_BYTES, LARGEST_PICTURE = 100, 5_000_000, 1_000_000
FETCHED_PICTURE_BYTES = 20_000_000
"""No further picture is begun once so much has crossed the counted link for one page."""
PICTURES_AT_ONCE = 4
SECONDS, PICTURES_SECONDS = 180, 300
_PICTURE_TYPE = re.compile(r"image/[\w.+-]+", re.ASCII)
_BAR = (
    '<div style="all:initial;display:block;position:relative;z-index:2147483647;flex:none;grid-column:1/-1;'
    'padding:10px;background:#eee;color:#000;font:14px/1.5 sans-serif;overflow-wrap:anywhere;direction:{}">'
    '{} <a href="{}" style="all:revert;color:#04c">{}</a></div>'
)


class PageKeeper:
    def __init__(self, proxy: Components) -> None:
        self._proxy = proxy

    async def fetch(self, item: Item) -> None:
        settings, order = await self._settings(item), item.order
        headers = plain_headers(order.visit) | {"accept-encoding": "gzip"}
        headers["accept"] = "text/html,application/xhtml+xml,image/webp,*/*;q=0.8"
        request = Request(order.visit.url, settings, headers=headers, user=item.payer, in_portal=True)
        async with asyncio.timeout(SECONDS), following(self._proxy.fetcher, request, order) as (url, got):
            if not 200 <= got.status < 300:
                raise refusal(got.status)
            is_page = got.content.media_type in (HTML, XHTML, "")
            limit = LARGEST_AUTOMATIC_FILE if item.is_automatic and not is_page else LARGEST
            try:
                got = await _whole(got, limit)
            except TooLargeError:
                raise _too_large(limit) from None
        self._count(item, traffic_kinds.Kind.PAGES if is_page else traffic_kinds.Kind.DOWNLOADS, got)
        if is_page:
            title, body, note = await self._with_pictures(item, replace(request, url=url), got)
        else:
            title, body, note = file_of(url, got.headers).name, await self._decoded(item, got), None
        about = {"title": title, "note": note, "media_type": body.media_type, "coding": body.coding}
        await self._proxy.database.run(
            store.end, item.id, State.READY, body.data, size=len(body.data), **about
        )

    async def _settings(self, item: Item) -> Settings:
        """The whole page without scripts, or its main content for a user who reads at that level."""
        proxy, order = self._proxy, item.order
        preferences = await proxy.preferences.preferences(item.payer)
        own = preferences.site_level(host_of(item.url)) or preferences.level or proxy.level
        settings = preferences.settings(
            Level.READER if own is Level.READER else Level.NO_SCRIPTS, proxy.ladder
        )
        return replace(
            settings,
            view=View.PAGE,
            split=0,
            language=preferences.language.for_browser(order.visit.headers.get("accept-language", "")),
            width=order.width,
            density=order.density,
            switched_on=settings.switched_on | {"scripts", "media", "pictures"},
            switched_off=(settings.switched_off | {"images"}) - {"scripts", "media", "pictures"},
        )

    async def _decoded(self, item: Item, got: Response) -> Body:
        plain = await self._proxy.pipeline.pages.run(packing.unpacked, got.content, user=item.payer)
        if len(plain) > LARGEST:
            raise _too_large(LARGEST)
        return Body(plain, got.content.media_type)

    async def _with_pictures(
        self, item: Item, request: Request, got: Response
    ) -> tuple[str, Body, Message | None]:
        """The page's title, its file, and a note on what it lacks."""
        workers, about = self._proxy.pipeline.pages, (got.content, request.url, request.settings)
        wanted = await workers.run(packing.pictures_in, *about, user=item.payer)
        pictures = await self._pictures(item, request, got, wanted[:MOST_PICTURES])
        settings, today = request.settings, date.today()
        words = settings.say(
            Message("Kept by pared on %(day)s %(year)s.", day=format_day(today), year=today.year)
        )
        bar = _BAR.format(
            settings.language.direction, *map(escape, (words, request.url, host_of(request.url)))
        )
        title, body = await workers.run(packing.packed, *about, pictures, bar, PICTURE_BYTES, user=item.payer)
        missing = len(wanted) - len(pictures)
        note = Message("Missing pictures: %(missing)s of %(all)s.", missing=missing, all=len(wanted))
        return title, body, note if missing else None

    async def _pictures(self, item: Item, page: Request, got: Response, urls: list[str]) -> dict[str, Body]:
        found: dict[str, Body] = {}
        left, kept, crossed = iter(urls), 0, 0

        async def fetch_some() -> None:
            nonlocal kept, crossed
            for url in left:
                if kept > PICTURE_BYTES or crossed > FETCHED_PICTURE_BYTES:
                    return
                with suppress(*FETCH_ERRORS, ValueError, GiveUpError):
                    request = _picture_request(page, got, url)
                    async with following(self._proxy.fetcher, request, item.order) as (_, picture):
                        picture = await _whole(picture, LARGEST_PICTURE)
                    crossed += self._count(item, traffic_kinds.Kind.PICTURES, picture)
                    is_picture = picture.status == 200 and _PICTURE_TYPE.fullmatch(picture.content.media_type)
                    if is_picture and (kept := kept + len(picture.body)) <= PICTURE_BYTES:
                        found[url] = picture.content

        with suppress(TimeoutError):
            async with asyncio.timeout(PICTURES_SECONDS), asyncio.TaskGroup() as group:
                for _ in range(PICTURES_AT_ONCE):
                    group.create_task(fetch_some())
        return found

    def _count(self, item: Item, kind: traffic_kinds.Kind, got: Response) -> int:
        """The bytes that a response took on the counted link. Beyond that link, fetching takes none."""
        governor = self._proxy.governor
        size = got.original_size or len(got.body) if got.crossed is None else got.crossed
        size = size if governor.policy.side is Side.ORIGIN else 0
        governor.attribute(item.payer, kind, site_of(host_of(item.url)), size)
        return size


def _too_large(limit: int) -> GiveUpError:
    return GiveUpError(
        Message("It is larger than %(size)s. Open it to download it.", size=format_size(limit))
    )


def _picture_request(page: Request, got: Response, url: str) -> Request:
    """As in a browser, another origin learns only the origin of the page that shows its picture."""
    referer = page.url if origin_of(url) == origin_of(page.url) else f"{origin_of(page.url)}/"
    headers = {**page.headers, "accept": "image/webp,image/*,*/*;q=0.8", "referer": referer}
    shown = got.page.size_of(url) if got.page else None
    return replace(page, url=url, type=ResourceType.PICTURE, headers=headers, has_page=True, shown=shown)


async def _whole(response: Response, limit: int) -> Response:
    """Raises `TooLargeError`, also for a body that has arrived whole."""
    if len(response.body) > limit:
        raise TooLargeError(limit)
    return await response.whole(limit)
