import asyncio
from pathlib import Path

import brotli

from extractors.settings import Settings
from pared.http.resource_types import ResourceType
from pared.pipeline import sheet_wait
from pared.pipeline.core import Pipeline
from pared.pipeline.idle_work import IdleWork
from pared.pipeline.messages import Request, Response
from pared.pipeline.workers import Workers
from pared.storage.cache import Cache

SCRIPT = Path(asyncio.__file__).with_name("base_events.py").read_bytes()


def test_a_file_that_lasts_gets_the_best_brotli_once_the_cpu_is_idle():
    async def sizes():
        pipeline, is_idle = Pipeline(Cache(None, 10**8), None, None), asyncio.Event()
        pipeline._idle = IdleWork(is_idle.is_set, pause=0.01)
        pipeline._spare_time = Workers(1)  # At the lowest priority it would starve beside other tests.
        request = Request(
            "https://site.test/a.js", Settings(), ResourceType.SCRIPT, {"accept-encoding": "br"}
        )
        file = Response(
            200, (("content-type", "text/javascript"), ("cache-control", "max-age=86400")), SCRIPT
        )
        first = await pipeline.shrink(request, file)
        is_idle.set()
        await pipeline._idle._task
        later = await pipeline.shrink(request, file)
        await pipeline.close()
        return first.body, later.body

    first, later = asyncio.run(sizes())
    assert brotli.decompress(later) == SCRIPT
    assert len(later) < 0.95 * len(first)


def test_pages_stop_waiting_for_sheets_that_keep_coming_late():
    async def fetch(urls):
        return dict.fromkeys(urls) if urls == ["near"] else await asyncio.Future()

    async def waits():
        wait, now = sheet_wait.SheetWait(), asyncio.get_running_loop().time
        assert await wait.get(["near", "far"], fetch, now() + 0.05) == {"near": None}
        for _ in range(sheet_wait.MOST_MISSES):
            assert wait.is_worthwhile
            assert await wait.get(["far"], fetch, now() + 0.05) == {}
        assert not wait.is_worthwhile

    asyncio.run(waits())
