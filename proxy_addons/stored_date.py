"""Shows the date on a page that a cache, here or at the far end, has given because its origin is away."""

from contextlib import suppress
from dataclasses import dataclass

from extractors.document import HTML
from pared.http import codings
from pared.http.cache_rules import STORED_AT, parse_date
from pared.http.resource_types import ResourceType
from pared.pipeline.caching.date_notice import with_date
from pared.pipeline.messages import Response
from pared.pipeline.workers import WorkError, Workers
from proxy_addons.flow import Flow, drop_headers, fields_of

_OF_THE_ORIGINAL = frozenset(
    {"etag", "last-modified", "expires", "content-encoding", "content-md5", "content-digest", "repr-digest"}
)


@dataclass
class StoredDate:
    workers: Workers

    async def response(self, flow: Flow) -> None:
        response = flow.response
        assert response
        if (
            flow.wanted.type is not ResourceType.PAGE
            or not response.raw_content
            or response.status_code != 200
        ):
            return
        if (stored_at := parse_date(response.headers.get(STORED_AT, ""))) is None:
            return
        page = Response(200, fields_of(response.headers), response.raw_content).content
        is_download = (
            response.headers.get("content-disposition", "").lstrip().lower().startswith("attachment")
        )
        if page.media_type != HTML or is_download:
            return
        coding = codings.best_coding(flow.sent_headers.get("accept-encoding", ""))
        with suppress(WorkError):
            page = await self.workers.run(
                with_date, page, stored_at, flow.language, coding, user=flow.sender.user
            )
        drop_headers(response.headers, _OF_THE_ORIGINAL)
        response.headers.update({"content-type": page.content_type, "cache-control": "no-store"})
        if page.coding:
            response.headers["content-encoding"] = page.coding
        response.raw_content = page.data
