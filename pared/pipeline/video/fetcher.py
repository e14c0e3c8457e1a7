"""A `Fetcher` that answers the addresses of smaller copies itself, and passes all others on."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from extractors.dom.addresses import is_web, resolve
from extractors.video.addresses import PLAYER, CopyAddress
from pared.http.fields import FRAMING, edited
from pared.pipeline.fetcher import Content, Fetcher
from pared.pipeline.messages import Request, Response
from pared.pipeline.video.delivery import deliver
from pared.pipeline.video.ffmpeg import RecodingError
from pared.pipeline.video.pages import offer_for, player_page, refusal_page
from pared.pipeline.video.recoder import BusyError, Recoder
from pared.pipeline.video.where import Recoding
from pared.storage.cache import Cache
from pared.users.prefs_header import applied_header
from pared_i18n.messages import Message


class RecodingFetcher:
    def __init__(self, origins: Fetcher, cache: Cache, recoding: Recoding) -> None:
        self._origins, self._recoding, self._recoder = origins, recoding, Recoder(origins, cache)

    @asynccontextmanager
    async def fetch(self, request: Request, content: Content = b"") -> AsyncIterator[Response]:
        if address := CopyAddress.parse(request.url):
            response = await self._answer(address, request)
            # What has this header is not worked on again.
            applied = {"pared-applied": applied_header(level=request.settings.level.value)}
            response = replace(response, fields=edited(response.fields, (), applied))
            yield replace(response, body=b"", rest=None) if request.method == "HEAD" else response
            return
        async with self._origins.fetch(request, content) as response:
            if not (offer := self._recoding.serves(request) and offer_for(request, response)):
                yield response
                return
        yield offer

    async def close(self) -> None:
        await self._recoder.close()

    async def _answer(self, address: CopyAddress, request: Request) -> Response:
        if request.method not in ("GET", "HEAD"):
            return Response(405, (("allow", "GET, HEAD"), ("content-length", "0")))
        if not self._recoding.serves(request):
            return refusal_page(request, 501, address.source, Message("This proxy does not recode files."))
        try:
            copy = await self._recoder.open(address, request)
            if isinstance(copy, Response):
                return _passed_on(request, copy, address)
            if address.piece == PLAYER:
                return player_page(request, copy, address)
            return await deliver(self._recoder, copy, address, request)
        except RecodingError as error:
            return refusal_page(
                request, 503 if isinstance(error, BusyError) else 502, address.source, error.reason
            )


def _passed_on(request: Request, answer: Response, address: CopyAddress) -> Response:
    """The browser follows a redirect itself, so that each host gets its own cookies and no other's."""
    location = answer.headers.get("location", "")
    if answer.status // 100 == 3 and is_web(location) and (target := resolve(address.source, location)):
        moved = {"location": replace(address, source=target).url, "cache-control": "no-store"}
        return Response(
            307, edited(answer.fields, {*FRAMING, "content-encoding"}, moved | {"content-length": "0"})
        )
    status = answer.status if answer.status >= 400 else 502
    page = refusal_page(
        request,
        status,
        address.source,
        Message("The site answered with status %(status)s.", status=answer.status),
    )
    challenges = (each for each in answer.fields if each[0].lower() == "www-authenticate")
    return replace(page, fields=(*page.fields, *challenges))
