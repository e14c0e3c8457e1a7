"""Sends the styles and scripts that block a page's first paint before its pictures and other scripts.

Responses on one connection cross the link in the order in which they are ready, and a large stylesheet is
often ready last. Browsers state each request's urgency in the `Priority` header of RFC 9218.
"""

import asyncio
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from pared.http.resource_types import ResourceType
from proxy_addons.flow import Flow

LONGEST_WAIT = 0.7
SMALL = 3000
"""A body of fewer bytes delays nothing."""
DEFAULT_URGENCY = 3
_BLOCKING_UP_TO = {ResourceType.STYLE: 2, ResourceType.SCRIPT: 1}
_URGENCY = re.compile(r"\bu=([0-7])")


@dataclass
class Priorities:
    _blocking: defaultdict[str, dict[str, asyncio.Event]] = field(default_factory=lambda: defaultdict(dict))
    """For each connection, the blocking requests that have not been answered."""

    def requestheaders(self, flow: Flow) -> None:
        if _urgency(flow) <= _BLOCKING_UP_TO.get(flow.wanted.type, -1):
            self._blocking[flow.client.id][flow.id] = asyncio.Event()

    async def response(self, flow: Flow) -> None:
        blocking = self._blocking.get(flow.client.id)
        if (
            blocking
            and flow.wanted.type in (ResourceType.SCRIPT, ResourceType.PICTURE)
            and _urgency(flow) >= DEFAULT_URGENCY
            and flow.response
            and len(flow.response.raw_content or b"") >= SMALL
        ):
            with suppress(TimeoutError):
                async with asyncio.timeout(LONGEST_WAIT):
                    for answered in list(blocking.values()):
                        await answered.wait()

    def flow_ended(self, flow: Flow) -> None:
        blocking = self._blocking.get(flow.client.id)
        if blocking and (answered := blocking.pop(flow.id, None)):
            answered.set()
            if not blocking:
                del self._blocking[flow.client.id]


def _urgency(flow: Flow) -> int:
    found = _URGENCY.search(flow.sent_headers.get("priority", ""))
    return int(found[1]) if found else DEFAULT_URGENCY
