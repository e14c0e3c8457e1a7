"""The last step for a page without scripts: it shares styles with its site's other pages, and is compressed.

Such a page is nearly all that crosses the link, so it is worth a slower setting of brotli than other text.
"""

from dataclasses import dataclass, replace

import brotli

from extractors.csp import origin_of
from extractors.css.reuse import SavedStyles, Shared, share_styles
from pared.http.codings import decode, encode
from pared.pipeline.messages import Request
from pared.pipeline.result_cache import ResultCache
from pared.pipeline.workers import WorkError, Workers
from pared.storage.cache import Cache

LARGEST_BEST, LARGEST_THOROUGH = 50_000, 300_000
"""Up to these sizes a page gets brotli's qualities 11 and 10, which save 9% and 7% in under 0.1 seconds."""


@dataclass
class PagePacker:
    workers: Workers
    cache: Cache

    def __post_init__(self) -> None:
        self._results = ResultCache(self.cache)

    async def pack(self, request: Request, body: bytes, coding: str, saved_key: str) -> Shared | None:
        """`saved_key` names the styles that the browser has saved. None means that the page goes as it is.

        Saved styles tell what a user has read, so they stay in memory and serve only that user.
        """
        if self.workers.calls > self.workers.size:
            return None
        prefix = f"styles:{request.user}:{origin_of(request.url)}:"
        css = await self.cache.get(prefix + saved_key) if saved_key else None
        inputs = body, coding, SavedStyles(saved_key, css.decode()) if css else None
        try:
            packed: Shared = await self._results.get(
                ("pack", inputs),
                lambda: self.workers.run(pack_page, *inputs, user=request.user),
                private=True,
            )
        except WorkError:
            return None
        if packed.saves:
            await self.cache.put(prefix + packed.saves.key, packed.saves.css.encode(), private=True)
        return packed


def pack_page(body: bytes, coding: str, saved: SavedStyles | None) -> Shared:
    shared = share_styles(decode(body, coding), saved)
    if coding == "br" and len(shared.page) <= LARGEST_THOROUGH:
        quality = 11 if len(shared.page) <= LARGEST_BEST else 10
        return replace(shared, page=brotli.compress(shared.page, quality=quality))
    return replace(shared, page=encode(shared.page, coding) if shared.script else body)
