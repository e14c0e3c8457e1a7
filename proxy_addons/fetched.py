"""From a flow to a `Request` and back, for the addons that supply a response: the cache and the link."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace

from mitmproxy import http

from monitor.governor import Governor, Side
from pared.pipeline.caching.copies import StoredPieces
from pared.pipeline.messages import Request, Response
from proxy_addons.engine.hooks import Piece
from proxy_addons.flow import Flow, headers_of, plain_headers

LAGGING = 500_000
"""Bytes that may wait for a client before its response is no longer read."""
POLL = 0.02
_NOT_SENT_ON = ("host", "via", "connection", "te", "transfer-encoding", "expect", "proxy-authorization")


def onward(flow: Flow) -> Request:
    """The request as its origin is to get it. The address is the one connected to, whatever `Host` claims."""
    headers = plain_headers(flow.request.headers)
    for name in _NOT_SENT_ON:
        headers.pop(name, None)
    url = f"{flow.request.scheme}://{flow.authority}{flow.request.path}"
    return replace(flow.wanted, url=url, headers=headers)


def give(flow: Flow, response: Response) -> None:
    """Makes it the flow's response. If it streams, the addon's `next_piece` must supply its body."""
    flow.response = http.Response.make(response.status)
    flow.response.headers = headers_of(response.fields)
    flow.response.raw_content = None if response.rest else response.body
    flow.delivery.streams_from_addon = response.rest is not None
    flow.delivery.from_cache = response.crossed == 0


async def has_room(piece: Piece) -> bool:
    """Waits until the client has taken most of what it was given. False if it has left."""
    while not piece.flow.is_abandoned and piece.flow.client.connected:
        if piece.backlog() <= LAGGING:
            return True
        await asyncio.sleep(POLL)
    return False


async def pace(piece: Piece, body: AsyncIterator[bytes] | None, governor: Governor) -> None:
    """Of a stored body, only what was fetched to fill its gaps has crossed on the origin's side."""
    flow, size = piece.flow, len(piece.data)
    if isinstance(body, StoredPieces) and governor.policy.side is Side.ORIGIN:
        size, flow.delivery.crossed = body.copy.fetched - (flow.delivery.crossed or 0), body.copy.fetched
    if size and flow.delivery.paced:
        await governor.pace(flow.sender.user, size, lambda: not flow.is_abandoned)
