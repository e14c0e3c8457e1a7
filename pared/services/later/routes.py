"""The portal's pages of kept pages and queued downloads. Each item is shown only to its owner."""

import asyncio
import gzip
import hmac
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, Form, HTTPException, Path, Request, Response
from fastapi.responses import FileResponse, RedirectResponse

from extractors.document import HTML
from extractors.dom.actions import action_url, split_action
from extractors.dom.addresses import host_of
from extractors.filters.sanitizer import gate_path
from extractors.legacy.bridge import onto_bridge
from extractors.settings import Settings
from extractors.views.kept_page import POLICY
from extractors.views.pdf.parts import FIRST
from monitor.policy import Side
from monitor.rationing import Access
from pared.http.codings import accepted
from pared.pipeline.work import RASTER_PICTURES
from pared.portal.components import Components
from pared.portal.download_question import when
from pared.portal.form_faults import FormError
from pared.portal.gateway.sanitizing import DOWNLOAD
from pared.portal.web import (
    CHANGES,
    CurrentCaller,
    CurrentClient,
    Owner,
    RunningProxy,
    caller_of,
    foreign,
    render_translated,
)
from pared.services.later import store
from pared.services.later.download_queue import DownloadQueue
from pared.services.later.proofs import KEEP, keeping_proof
from pared.services.later.store import Item, Kind, LimitError, State
from pared.services.later.visits import Offer, Offers, Order, Visit
from pared.users.typed_urls import typed_url
from pared_i18n.messages import Message, format_day

router = APIRouter(prefix="/later", include_in_schema=False)

SANDBOX = f"sandbox allow-downloads; {POLICY}; frame-ancestors 'none'"
DETOUR_SECONDS = 30
_NOT_IN_FILE_NAMES = re.compile(r'[\s\\/:*?"<>|\x00-\x1f]+')


async def queue_of(request: Request) -> DownloadQueue:
    queue: DownloadQueue = request.app.state.download_queue
    return queue


Queue = Annotated[DownloadQueue, Depends(queue_of)]
Key = Annotated[str, Path(pattern="^[0-9a-f]{24,32}$")]
Typed = Annotated[str, Form()]


@router.get("")
async def listing(
    request: Request, proxy: RunningProxy, caller: CurrentCaller, owner: Owner, queue: Queue
) -> Response:
    items, governor = await proxy.database.run(store.owned, owner), proxy.governor
    is_rationed = governor.access(caller.user) is not Access.ALL
    is_fresh = any(each.kind == Kind.PAGE and each.state == State.WAITING and not each.note for each in items)
    is_beyond = governor.policy.side is Side.CLIENT
    response = render_translated(
        request,
        "later/list.html",
        pages=[item for item in items if item.kind == Kind.PAGE],
        downloads=[(item, queue.received(item)) for item in items if item.kind == Kind.DOWNLOAD],
        unbilled=_unbilled(proxy),
        is_unbilled=governor.is_unbilled,
        is_rationed=is_rationed,
        is_beyond=is_beyond,
        text_saves=is_beyond or proxy.link is not None,
        host_of=host_of,
        day=lambda moment: format_day(date.fromtimestamp(moment)),
    )
    if is_fresh and not is_rationed and "added" in request.query_params:
        response.headers["refresh"] = "4; url=/later"  # Only once, since it clears what is being typed.
    return response


@router.get("/keep")
async def confirm_address(request: Request, url: str = "") -> Response:
    """The gateway's pages link here, since their sandbox can send no token."""
    return render_translated(
        request, "later/keep.html", url=_address(url), action="/later/keep", has_cookies=False
    )


@router.post("/keep", dependencies=CHANGES)
async def keep_address(request: Request, proxy: RunningProxy, owner: Owner, url: Typed = "") -> Response:
    return await _add(proxy, owner, await _without_cookies(request, proxy, _address(url)))


@router.post("/keep-as-seen", dependencies=CHANGES)
async def keep_as_seen(
    request: Request, proxy: RunningProxy, client: CurrentClient, owner: Owner, url: Typed = ""
) -> Response:
    """Sends the browser by way of the page's own address, where the proxy learns its cookies.

    A tunnel or a service worker may hide that request. The page is then fetched without them.
    """
    url = _address(url)
    await _add(proxy, owner, await _without_cookies(request, proxy, url), time.time() + DETOUR_SECONDS)
    target = action_url(url, KEEP + keeping_proof(proxy.secret, owner, host_of(url)))
    is_bridged = (await proxy.consents.preferences(client)).bridge
    return RedirectResponse(onto_bridge(target) if is_bridged else target, 303)


@router.get("/pdf")
async def read_pdf(url: str = "") -> Response:
    return RedirectResponse(gate_path("/go/reader", action_url(_address(url), FIRST)), 303)


@router.get("/offers/{key}")
async def show_offer(
    request: Request, proxy: RunningProxy, caller: CurrentCaller, owner: Owner, key: Key, proof: str = ""
) -> Response:
    offer = _offer(proxy, key, caller.user)
    url = offer.order.visit.url
    expected = keeping_proof(proxy.secret, owner, host_of(url))
    if not offer.file and hmac.compare_digest(proof.encode(), expected.encode()):
        return await _add(proxy, owner, offer)
    return render_translated(
        request,
        "later/queue.html" if offer.file else "later/keep.html",
        url=url,
        host=host_of(url),
        file=offer.file,
        action=f"/later/offers/{key}",
        unbilled=_unbilled(proxy),
        has_cookies=any(visit.credentials for visit in offer.order.visits),
    )


@router.post("/offers/{key}", dependencies=CHANGES)
async def take_offer(
    proxy: RunningProxy, caller: CurrentCaller, owner: Owner, queue: Queue, key: Key
) -> Response:
    offer = _offer(proxy, key, caller.user)
    if offer.file:
        with _within_limits():
            queue.check_room(offer.file, await proxy.database.run(store.downloads))
    return await _add(proxy, owner, offer)


@router.get("/claim/{ticket}")
async def claim(proxy: RunningProxy, caller: CurrentCaller, owner: Owner, ticket: Key) -> Response:
    await proxy.database.run(store.claim, owner, ticket, Offers(proxy.ttl_store).find(ticket, caller.user))
    return RedirectResponse("/later", 303)


@router.get("/items/{item_id}")
async def open_item(
    request: Request, proxy: RunningProxy, owner: Owner, queue: Queue, item_id: Key, save: bool = False
) -> Response:
    found = await proxy.database.run(store.ready, owner, item_id)
    if found is None or (found[1] is None and not queue.path(found[0]).exists()):
        raise HTTPException(404, Message("You have no such page or file. It may have been removed."))
    item, content = found
    # A stated coding also keeps the portal from compressing a large file, which could then not resume.
    headers = {"content-security-policy": SANDBOX, "content-encoding": item.coding or "identity"}
    if content is None:
        return FileResponse(queue.path(item), headers=headers, media_type=DOWNLOAD, filename=item.title)
    if item.coding and item.coding not in accepted(request.headers.get("accept-encoding", "")):
        content, headers["content-encoding"] = await asyncio.to_thread(gzip.decompress, content), "identity"
    response = foreign(content, SANDBOX)
    response.headers.update(headers | _labels(item, save=save))
    return response


@router.post("/items/{item_id}/remove", dependencies=CHANGES)
async def remove(proxy: RunningProxy, owner: Owner, item_id: Key) -> Response:
    await proxy.database.run(store.remove, owner, item_id)
    return RedirectResponse("/later", 303)


def _labels(item: Item, *, save: bool) -> dict[str, str]:
    """Only a sanitised page or a raster picture is shown on the portal's origin. All else is saved."""
    is_page = item.media_type == HTML
    labels = {"cache-control": "private, no-cache"}  # so that Back costs nothing
    if not is_page:
        labels["content-type"] = item.media_type if item.media_type in RASTER_PICTURES else DOWNLOAD
    if save or labels.get("content-type") == DOWNLOAD:
        stem = _NOT_IN_FILE_NAMES.sub(" ", item.title or host_of(item.url)).strip()
        name = f"{stem[:80]}.html" if is_page else stem
        labels["content-disposition"] = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return labels


async def _without_cookies(request: Request, proxy: Components, url: str) -> Offer:
    """An offer to keep a page for the browser and the screen that sent this request to the portal."""
    caller = await caller_of(request)
    preferences = await proxy.preferences.preferences(caller.user)
    screen = Settings(width=preferences.width)
    if not preferences.states_width:
        screen = (await proxy.screens.of(caller.user, caller.address, request.headers)).fit(screen)
    visit = Visit.of(url, request.headers).anonymous()
    return Offer(caller.user, Order(visit, None, screen.width, screen.density))


async def _add(proxy: Components, owner: str, offer: Offer, due: float = 0) -> Response:
    with _within_limits():
        await proxy.database.run(store.add, owner, offer, due=due)
    return RedirectResponse("/later?added", 303)


@contextmanager
def _within_limits() -> Iterator[None]:
    try:
        yield
    except LimitError as error:
        raise HTTPException(422, error.args[0]) from None


def _offer(proxy: Components, key: str, user: str) -> Offer:
    if offer := Offers(proxy.ttl_store).find(key, user):
        return offer
    raise HTTPException(404, Message("This offer has expired. Open the page or the download again."))


def _address(typed: str) -> str:
    if url := typed_url(typed):
        return split_action(url.partition("#")[0])[1]
    raise FormError({"url": Message("That is not a web address. Type one such as example.org/page.")})


def _unbilled(proxy: Components) -> str:
    start = proxy.governor.next_unbilled()
    return when(start, proxy.governor.now()) if start else ""
