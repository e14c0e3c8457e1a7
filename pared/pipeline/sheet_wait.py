"""How long a page waits for stylesheets that it can do without.

A browser paints nothing before it has those sheets, and then finds them in the proxy's cache. So the wait
costs little where the web is near. Before the slow link the waits run out, and the proxy stops asking.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable

from extractors.document import Sheet
from pared.pipeline.stylesheets import AT_ONCE

SECONDS = 1.0
"""For all the sheets of one page."""
MOST_MISSES, REST_SECONDS = 3, 600
"""After this many pages in a row for which no sheet came in time, no page waits for this long."""

type Sheets = dict[str, Sheet | None]


class SheetWait:
    def __init__(self) -> None:
        self._misses, self._rests_until = 0, 0.0

    @property
    def is_worthwhile(self) -> bool:
        return time.monotonic() >= self._rests_until

    async def get(
        self, urls: list[str], fetch: Callable[[list[str]], Awaitable[Sheets]], until: float
    ) -> Sheets:
        """Those that arrive before the monotonic clock shows `until`."""
        if (seconds := until - time.monotonic()) <= 0:
            return {}
        slots = asyncio.Semaphore(AT_ONCE)

        async def one(url: str) -> Sheets:
            async with slots:
                return await fetch([url])

        fetches = [asyncio.ensure_future(one(url)) for url in urls]
        try:
            done, _ = await asyncio.wait(fetches, timeout=seconds)
        finally:
            for each in fetches:
                each.cancel()
        self._misses = 0 if done else self._misses + 1
        if self._misses >= MOST_MISSES:
            self._rests_until = time.monotonic() + REST_SECONDS
        return {url: sheet for each in done for url, sheet in each.result().items()}
