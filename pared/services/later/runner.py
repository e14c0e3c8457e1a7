"""Starts each waiting item when it is due and may be fetched, and records how that ended."""

import asyncio
import errno
import logging
import time
from contextlib import suppress

from sqlalchemy.exc import SQLAlchemyError

from monitor.rationing import Access
from pared.link import near_end
from pared.net.client import FETCH_ERRORS, describe_failure
from pared.pipeline.workers import BusyError, WorkError
from pared.portal.components import Components
from pared.services.later import store
from pared.services.later.download_queue import DownloadQueue
from pared.services.later.fetching import GiveUpError, TryAgainError, explain, is_outage
from pared.services.later.page_keeper import PageKeeper
from pared.services.later.store import Item, Kind, State
from pared_i18n.messages import Message, joined

POLL_SECONDS, EXPIRY_SECONDS = 2, 3600
FIRST_DELAY = 5
AT_ONCE = {Kind.PAGE: (8, 3), Kind.DOWNLOAD: (3, 1)}
"""How many items of each kind are fetched together: in all, and for one user."""
PATIENCE = {Kind.PAGE: 3 * store.DAY, Kind.DOWNLOAD: 14 * store.DAY}
"""The age from which an item's next failure is its last."""
LINK_RETURNED = ("later-link-returned",)
"""Under this key, any worker notes when a page has loaded after an outage."""
log = logging.getLogger("pared")


class Runner:
    """Only the first worker of a machine does this work. Leases keep machines from repeating it."""

    def __init__(self, proxy: Components, queue: DownloadQueue, *, is_first: bool) -> None:
        self._is_first = is_first
        self._proxy, self._queue, self._keeper = proxy, queue, PageKeeper(proxy)
        self._running: dict[str, tuple[Item, asyncio.Task[None]]] = {}
        self._link: object = None
        self._next_expiry = 0.0

    async def run(self) -> None:
        try:
            while self._is_first:
                with suppress(SQLAlchemyError):
                    await self._step()
                await asyncio.sleep(POLL_SECONDS)
        finally:
            for _, task in self._running.values():
                task.cancel()
            await asyncio.gather(*(task for _, task in self._running.values()), return_exceptions=True)
            with suppress(SQLAlchemyError):
                await self._release()

    async def _step(self) -> None:
        database = self._proxy.database
        await self._release()
        if self._running:
            for removed in self._running.keys() - await database.run(store.renew, list(self._running)):
                self._running[removed][1].cancel()
        if time.monotonic() >= self._next_expiry:
            await database.run(store.expire)
            self._next_expiry = time.monotonic() + EXPIRY_SECONDS
        if (link := self._state_of_link()) != self._link:
            await database.run(store.hurry)
            self._link = link
        await self._queue.delete_unlisted()
        for due in await database.run(store.due_items):
            if self._may_start(due) and (item := await database.run(store.take, due.id)):
                self._running[item.id] = item, asyncio.create_task(self._attempt(item))

    async def _release(self) -> None:
        for item_id in [key for key, (_, task) in self._running.items() if task.done()]:
            del self._running[item_id]
            await self._proxy.database.run(store.change, item_id, lease=0)

    def _state_of_link(self) -> object:
        """It changes when there is reason to think that the link has returned."""
        link = self._proxy.link
        return self._proxy.ttl_store.get(*LINK_RETURNED), link and link.status.state is near_end.State.UP

    def _may_start(self, item: Item) -> bool:
        governor, (in_all, for_one) = self._proxy.governor, AT_ONCE[Kind(item.kind)]
        payers = [other.payer for other, _ in self._running.values() if other.kind == item.kind]
        if item.id in self._running or len(payers) >= in_all or payers.count(item.payer) >= for_one:
            return False
        if item.kind == Kind.DOWNLOAD:
            return governor.is_unbilled and self._queue.saves
        return governor.access(item.payer) is Access.ALL

    async def _attempt(self, item: Item) -> None:
        try:
            await (self._queue if item.kind == Kind.DOWNLOAD else self._keeper).fetch(item)
        except Exception as error:
            (note, may_pass), age = _explained(error), time.time() - item.created
            with suppress(SQLAlchemyError):
                if may_pass and age < PATIENCE[Kind(item.kind)]:
                    delay = min(max(FIRST_DELAY, age / 10), store.LONGEST_DELAY)
                    await self._proxy.database.run(store.change, item.id, due=time.time() + delay, note=note)
                else:
                    await self._proxy.database.run(store.end, item.id, State.FAILED, note=note)


def _explained(error: Exception) -> tuple[Message, bool]:
    """A sentence for the user, and whether a later try may succeed."""
    if isinstance(error, GiveUpError | TryAgainError):
        return error.args[0], isinstance(error, TryAgainError)
    if isinstance(error, BusyError | SQLAlchemyError):
        return Message("The proxy was busy."), True
    if isinstance(error, WorkError):
        return Message("The page could not be made safe to keep."), False
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Message("The proxy's disk is full."), False
    if isinstance(error, FETCH_ERRORS):
        failure = describe_failure(error)
        return joined(explain(failure).title, "."), is_outage(failure)
    if not isinstance(error, ValueError):
        log.error("fetching for later failed: %s", type(error).__name__)
        log.debug("in detail", exc_info=error)
    return Message("It could not be fetched."), False
