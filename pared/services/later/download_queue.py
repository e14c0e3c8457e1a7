"""Queued downloads: fetched into files in the unbilled hours, and taken up again where they stopped."""

import asyncio
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from extractors.document import HTML
from extractors.dom.addresses import host_of, site_of
from monitor.policy import Side
from monitor.units import format_size
from pared.http import traffic_kinds
from pared.pipeline.messages import Response
from pared.pipeline.remote_files import RemoteFile, untouched, whole_size
from pared.portal.components import Components
from pared.services.later import store
from pared.services.later.fetching import (
    GiveUpError,
    TryAgainError,
    following,
    plain_headers,
    refusal,
)
from pared.services.later.store import Item, LimitError, State
from pared.services.later.visits import Visit
from pared_i18n.messages import Message

SPARE_BYTES = 1_000_000_000
"""What queued downloads leave free on the disk."""
MOST_RESTARTS = 5
GROWTH = 1.5
"""A file may have grown by this factor since its user was told its size."""
_BUFFER = 1 << 20


class DownloadQueue:
    def __init__(self, proxy: Components, *, one_machine: bool) -> None:
        self._proxy, self._one_machine, self._folder = proxy, one_machine, proxy.data_dir / "downloads"

    @property
    def saves(self) -> bool:
        """Whether a file that is here has crossed the counted link, and every worker can hand it out."""
        return self._proxy.governor.policy.side is Side.ORIGIN and self._one_machine

    def path(self, item: Item) -> Path:
        return self._folder / item.id

    def received(self, item: Item) -> int:
        try:
            return self.path(item).stat().st_size
        except FileNotFoundError:
            return 0

    def check_room(self, file: RemoteFile, queued: Sequence[Item]) -> None:
        """Raises `LimitError` unless the disk can take this file beside all that is `queued`."""
        promised = sum(item.size - self.received(item) for item in queued if item.state == State.WAITING)
        room = shutil.disk_usage(self._proxy.data_dir).free - SPARE_BYTES - promised
        if file.size > room:
            raise LimitError(
                Message("The proxy's disk has room for only %(size)s more.", size=format_size(max(0, room)))
            )

    async def delete_unlisted(self) -> None:
        """Deletes the files of downloads that failed, or were removed or erased."""
        if files := await asyncio.to_thread(lambda: list(self._folder.glob("*"))):
            listed = {item.id for item in await self._proxy.database.run(store.downloads)}
            for file in (each for each in files if each.name not in listed):
                await asyncio.to_thread(file.unlink, missing_ok=True)

    async def fetch(self, item: Item) -> None:
        """Returns with the item still waiting if the unbilled hours end first."""
        *others, last = item.order.visits
        for visit in others:
            try:
                return await self._fetch_from(item, visit)
            except GiveUpError:
                continue
        return await self._fetch_from(item, last)

    async def _fetch_from(self, item: Item, visit: Visit) -> None:
        # The last byte is asked for again, since no range begins at the end of a file that is complete.
        offset = max(0, self.received(item) - 1) if item.validator else 0
        # With `no-store`, the cache does not put a second copy on the disk.
        headers = plain_headers(visit) | {"accept-encoding": "identity", "cache-control": "no-store"}
        if offset:
            headers |= {"range": f"bytes={offset}-", "if-range": item.validator}
        request = untouched(visit.url, headers, item.payer)
        async with following(self._proxy.fetcher, request, item.order) as (_, response):
            if offset and response.status in (206, 416):
                if not _continues(item, response, offset):
                    await self._proxy.database.run(store.change, item.id, validator="")
                    raise TryAgainError(Message("The file has changed, so it will be fetched anew."))
            else:
                offset = 0
                await self._begin(item, response)
            if await self._write(item, response, offset):
                await self._proxy.database.run(store.end, item.id, State.READY, note=None)

    async def _begin(self, item: Item, response: Response) -> None:
        if response.status != 200:
            raise refusal(response.status)
        size = whole_size(response)
        if response.content.media_type == HTML and item.media_type != HTML:
            raise GiveUpError(
                Message("The site sent a page in place of the file. Your login may have ended.")
            )
        if size is None or not item.size / GROWTH <= size <= item.size * GROWTH:
            raise GiveUpError(Message("The site now sends a file of another size."))
        if item.restarts >= MOST_RESTARTS:
            raise GiveUpError(Message("It broke off too often, and the site cannot resume it."))
        # The old bytes go first, so that the new validator never describes them.
        await asyncio.to_thread(self.path(item).unlink, missing_ok=True)
        item.size, item.validator = size, _validator(response)
        changes = {"size": size, "validator": item.validator, "coding": response.content.coding}
        await self._proxy.database.run(
            store.change, item.id, restarts=item.restarts + 1, note=None, **changes
        )

    async def _write(self, item: Item, response: Response, offset: int) -> bool:
        """Whether the file is now whole."""
        governor, site = self._proxy.governor, site_of(host_of(item.url))
        self._folder.mkdir(mode=0o700, exist_ok=True)
        with self.path(item).open("ab", _BUFFER) as file:
            file.truncate(offset)
            async for piece in response.pieces():
                offset += len(piece)
                if offset > item.size:
                    raise GiveUpError(Message("The site sent more than it had announced."))
                await asyncio.to_thread(file.write, piece)
                governor.attribute(item.payer, traffic_kinds.Kind.DOWNLOADS, site, len(piece))
                await governor.pace(item.payer, len(piece))
                if not governor.is_unbilled and offset < item.size:
                    return False
            if offset < item.size:
                raise TryAgainError(Message("It broke off."))
            await asyncio.to_thread(file.flush)
            await asyncio.to_thread(os.fsync, file.fileno())
        return True


def _validator(response: Response) -> str:
    """`If-Range` takes a strong tag or a date."""
    tag = response.headers.get("etag", "")
    found = tag if tag.startswith('"') else response.headers.get("last-modified", "")
    return found if found.isascii() and found.isprintable() else ""


def _continues(item: Item, response: Response, offset: int) -> bool:
    """Some servers ignore `If-Range`, so the validator is compared here too."""
    is_next = response.headers.get("content-range", "").lower().startswith(f"bytes {offset}-")
    return is_next and whole_size(response) == item.size and _validator(response) in ("", item.validator)
