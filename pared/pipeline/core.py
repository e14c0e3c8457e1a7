"""Shrinks one response as its request asks. The proxy, the portal and the commands all come through here."""

import asyncio
import logging
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import httpx

from extractors.document import HTML, Missing, Subresources
from extractors.settings import Effort
from extractors.video.policy import with_admitted
from extractors.video.renditions import Ceiling
from extractors.views.maps.vocabulary import Vocabulary
from pared.http import cache_rules, codings
from pared.http.bodies import Body
from pared.http.cookies import has_own_cookies
from pared.http.fields import edited
from pared.http.origin_cache import OriginCache
from pared.http.resource_types import ResourceType
from pared.net.browser import Browser
from pared.pipeline import labels, sheet_wait, tasks
from pared.pipeline.idle_work import IdleWork
from pared.pipeline.layout_probe import LayoutProbe
from pared.pipeline.messages import Request, Response
from pared.pipeline.overload import OverloadDetector
from pared.pipeline.page_packing import PagePacker
from pared.pipeline.pdf_task import rewrite_pdf
from pared.pipeline.picture_options import picture_options
from pared.pipeline.prerender import Prerenderer
from pared.pipeline.result_cache import ResultCache, fingerprint
from pared.pipeline.sheet_wait import SheetWait
from pared.pipeline.stylesheets import Stylesheets
from pared.pipeline.tasks import PageJob, Result
from pared.pipeline.video.where import Recoding
from pared.pipeline.work import Work, resolved_type, work_for
from pared.pipeline.workers import WorkError, Workers
from pared.storage.cache import Cache

MOST_SHEETS = 200
IMPORT_DEPTH = 4
LASTING_SECONDS = 3600
"""A file that stays fresh this long is compressed again, as well as can be, in idle time."""
LONG_QUEUE = 4
"""Calls for each worker from which the effort is reduced."""
SMALLEST_PICTURE = 8000
"""With minimal effort, a picture of fewer bytes passes as it is."""
log = logging.getLogger("pared")


class Pipeline:
    def __init__(
        self,
        cache: Cache,
        ads: Path | None,
        client: httpx.AsyncClient | None,
        browser: Browser | None = None,
        vocabularies: tuple[Vocabulary, ...] = (),
        *,
        origins_are_slow: bool = False,
    ) -> None:
        """`ads` is a compiled filter list. Without a `client`, stylesheets stay where they are.

        If the slow link is the one to the origins, the reader does without the sheets that it only consults.
        """
        self._origins_are_slow = origins_are_slow
        cores = os.cpu_count() or 1
        # Two pools, so that no page waits behind pictures.
        self.pages = Workers(max(2, cores), preload=("extractors.rewrite",))
        self.others = Workers(cores, preload=("extractors.images.shrink",), niceness=3)
        self.origins, self._results = OriginCache(cache), ResultCache(cache)
        self.packer = PagePacker(self.pages, cache)
        self._ads, self._vocabularies, self._overload = ads, vocabularies, OverloadDetector(cores)
        self._layouts = LayoutProbe(browser, self.origins, self._results, ads)
        self._prerenderer = Prerenderer(browser, self.pages, ads)
        self._sheets = Stylesheets(client, self.origins) if client else None
        self.recoding = Recoding()
        self._redoing: asyncio.Task[None] | None = None
        self._sheet_wait = SheetWait()
        self._spare_time = Workers(1, niceness=19)
        self._idle = IdleWork(lambda: self._overload.is_gone and not (self.pages.calls or self.others.calls))

    async def shrink(self, request: Request, original: Response) -> Response:
        """What to send in place of a whole response. On any failure that is the original."""
        work = work_for(request, original.status, original.headers, original.body)
        if work is None or not original.body:
            return original
        try:
            result = await self._work(work, request, original)
        except WorkError as error:
            log.info("sent an original unchanged: %s", error.kind)
            log.debug("in detail: %s", error)
            if work is Work.PDF:  # Its user chose not to have the file.
                return Response(502, (), failure=str(error))
            return replace(original, failure=str(error))
        if (body := result.body) is None:
            return replace(original, page=result.page)
        about: dict[str, Any] = {"original_size": len(original.body), "origin": replace(original, body=b"")}
        if result.tag:
            policy = result.page.policy if result.page else None
            fields = labels.changed(request, original, body, result.tag, policy)
            fields += (("link", result.page.hints),) if result.page and result.page.hints else ()
        else:
            fields = labels.recoded(request, original, body)
        if result.tag and result.page and result.page.admitted:
            fields = with_admitted(fields, result.page.admitted)
        if original.status == 206:  # It is a manifest, and the range was all of it.
            return Response(200, edited(fields, {"content-range"}), body.data, **about)
        return Response(original.status, fields, body.data, page=result.page, **about)

    def use_lists(self, ads: Path) -> None:
        """The file's name is part of each page's job, so results under the old lists are not used again."""
        self._ads = self._layouts.ads = self._prerenderer.ads = ads

    async def close(self) -> None:
        if self._redoing:
            self._redoing.cancel()
        self._idle.close()
        await self._spare_time.close()
        await self.pages.close()
        await self.others.close()

    async def _work(self, work: Work, request: Request, original: Response) -> Result:
        body, settings = original.content, request.settings
        private = request.in_portal or request.method != "GET"
        private |= cache_rules.is_private(request.headers, original.headers)
        run: Callable[..., Awaitable[Result]] = partial(self._run, request, private)
        if work is Work.PAGE:
            return await self._page(request, original, private)
        if work is Work.PDF:
            webp = "image/webp" in codings.accepted(request.headers.get("accept", ""))
            return await run(
                self.others, rewrite_pdf, body, request.url, settings.part, webp, settings.language
            )
        if work is Work.FONT:
            is_packed = request.glyphs is None and (bool(body.coding) or body.data.startswith(b"wOF"))
            return await run(self.others, tasks.rewrite_font, body, request.glyphs, skippable=is_packed)
        if work is Work.MANIFEST:
            ceilings = Ceiling.of(settings), Ceiling.of(settings, with_load=False)
            return await run(self.pages, tasks.trim_manifest, body, *ceilings)
        if work is Work.TEXT:
            kind = resolved_type(request, original.headers)
            is_file = kind in (ResourceType.SCRIPT, ResourceType.STYLE) and not private
            lasts = is_file and cache_rules.lifetime(original.headers, time.time()) >= LASTING_SECONDS
            return await run(self.pages, tasks.recode, body, skippable=bool(body.coding), lasts=lasts)
        options = picture_options(request)
        if settings.old:
            return await run(self.others, tasks.rewrite_legacy_picture, body, options, settings.old)
        is_light = len(body.data) < SMALLEST_PICTURE or (
            "svg" in body.media_type and len(body.data) < tasks.LARGEST_LEFT
        )
        return await run(
            self.others, tasks.rewrite_picture, body, options, skippable=is_light and not settings.grey
        )

    async def _page(self, request: Request, original: Response, private: bool) -> Result:
        body, settings = original.content, self._layouts.suited(request.settings)
        if self._vocabularies and "html" not in body.media_type:
            settings = replace(settings, vocabularies=self._vocabularies)
        policies = tuple(
            value for name, value in original.fields if name.lower() == "content-security-policy"
        )
        unimposed = request.unimposed if request.type is ResourceType.PAGE else None
        has_cookies = unimposed is not None and has_own_cookies(request.headers)
        job = PageJob(body, request.url, settings, policies, self._ads, unimposed, has_cookies=has_cookies)
        result = await self._rewrite(job, request, original, private)
        if result.page and (markup := await self._prerenderer.render(request, body, result.page)):
            rendered = replace(job, body=Body(markup, HTML, charset="utf-8"), rendered=True)
            built = await self._rewrite(rendered, request, original, private)
            return built if built.page and built.page.policy else result
        return result

    async def _rewrite(self, job: PageJob, request: Request, original: Response, private: bool) -> Result:
        """Fetches what the rewrite says that it is missing, until it is done."""
        gets_sheets = self._sheets and not (self._origins_are_slow and "reader" in job.settings.filters)
        key, fetched, depth = fingerprint(job), Subresources({} if gets_sheets else None), 0
        fetched.may_wait = self._sheet_wait.is_worthwhile and self._effort(request, self.pages) is Effort.FULL
        until = 0.0
        fetched.recodes = job.settings.proxied and self.recoding.serves(request)
        while True:
            call = (self.pages, tasks.rewrite_page, job, key, fetched)
            result: Result | Missing = await self._run(request, private, *call, affinity=key)
            if isinstance(result, Result):
                return result
            if result.layout:
                agent = request.headers.get("user-agent", "")
                layout = await self._layouts.get(result.layout, request.url, agent, private=private)
                fetched = replace(fetched, layout=layout, is_measured=True)
                continue
            sheets = {**(fetched.sheets or {}), **dict.fromkeys(result.sheets)}
            if self._sheets and depth < IMPORT_DEPTH and len(sheets) <= MOST_SHEETS:
                get = partial(self._sheets.get, request=request, page=original, private=private)
                until = until or time.monotonic() + sheet_wait.SECONDS
                sheets |= await (
                    self._sheet_wait.get(result.sheets, get, until) if result.optional else get(result.sheets)
                )
            fetched, depth = replace(fetched, sheets=sheets), depth + 1

    async def _run(
        self,
        request: Request,
        private: bool,
        pool: Workers,
        task: Any,
        *inputs: Any,
        skippable: bool = False,
        lasts: bool = False,
        affinity: str = "",
    ) -> Any:
        """Runs a task with the effort that the load allows. With minimal effort, `skippable` work is left.

        What was done with less than full effort is done again when it is next asked for and the CPU has room.
        """
        coding = (
            tasks.DECODED
            if request.over_link
            else codings.best_coding(request.headers.get("accept-encoding", ""))
        )

        async def work(effort: Effort) -> Result | Missing:
            if effort is Effort.MINIMAL and skippable:
                return Result(effort=effort)
            result: Result | Missing = await pool.run(
                task, *inputs, coding, effort, user=request.user, affinity=affinity
            )
            return replace(result, effort=effort) if isinstance(result, Result) else result

        async def redo() -> None:
            with suppress(WorkError):
                await self._results.get(key, partial(work, Effort.FULL), private=private, anew=True)

        key = (task.__name__, inputs[1:] if affinity else inputs, coding)
        result = await self._results.get(key, lambda: work(self._effort(request, pool)), private=private)
        if lasts and coding == "br" and isinstance(result, Result) and result.effort is not Effort.BEST:
            best = partial(self._spare_time.run, tasks.recode_best, *inputs)
            keep = partial(self._results.get, key, best, private=private, anew=True)
            self._idle.add(request.url, keep, len(inputs[0].data))
            return result
        is_free = (self._redoing is None or self._redoing.done()) and not (
            self.pages.calls or self.others.calls
        )
        if (
            isinstance(result, Result)
            and result.effort in (Effort.REDUCED, Effort.MINIMAL)
            and is_free
            and self._overload.is_gone
        ):
            self._redoing = asyncio.create_task(redo())
        return result

    def _effort(self, request: Request, pool: Workers) -> Effort:
        calls = self.pages.calls + self.others.calls
        # Only a top page has a link at its foot, and its parts have its settings.
        page = request.settings.foot
        if page and self._overload.presses(request.user + page, calls):
            return Effort.MINIMAL
        return Effort.REDUCED if calls > LONG_QUEUE * pool.size else Effort.FULL
