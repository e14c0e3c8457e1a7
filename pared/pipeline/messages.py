"""What passes between deciding and fetching: a `Request` that says all that is wanted, and its `Response`.

Both are immutable plain data, so the two halves share nothing else.
"""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from extractors.document import Rewritten
from extractors.images.options import DisplaySize
from extractors.settings import Settings
from pared.http.bodies import Body, content_type
from pared.http.fields import Fields, joined, stated_length
from pared.http.resource_types import ResourceType
from pared.net.client import TooLargeError


@dataclass(frozen=True, slots=True)
class Request:
    url: str
    settings: Settings
    type: ResourceType = ResourceType.PAGE
    headers: Mapping[str, str] = field(default_factory=dict)
    """With names in lower case."""
    method: str = "GET"
    user: str = ""
    """Whose turn at the workers it takes, and to whom its traffic is counted."""
    unimposed: Settings | None = None
    """What the user would get without load, if load has made `settings` stricter."""
    has_page: bool = False
    """Whether it is known which page it is a part of. `shown` and `glyphs` come from that page."""
    shown: DisplaySize | None = None
    glyphs: frozenset[int] | None = None
    in_portal: bool = False
    """Whether the portal will show the result. Then any page or picture is shrunk, whatever its headers."""
    over_link: bool = False
    """Whether the result crosses a pair's link. That compresses by itself, and gains from whole bodies."""
    streams: bool = False
    """Whether the origin's own bytes are wanted as they come."""


@dataclass(frozen=True)
class Response:
    status: int
    fields: Fields
    body: bytes = b""
    rest: AsyncIterator[bytes] | None = None
    """What follows `body`, if the response streams."""
    original_size: int | None = None
    """The size of the origin's body, if `body` is another."""
    page: Rewritten | None = None
    """What was learnt about a document, without its bytes."""
    failure: str = ""
    """Why it could not be shrunk. Such a response is the original."""
    origin: "Response | None" = None
    """The origin's own status and headers, if these are others."""
    crossed: int | None = None
    """The bytes that its body took on a pair's link."""

    @classmethod
    def of(cls, body: Body) -> "Response":
        """A body that came from no origin, such as a file."""
        coding = (("content-encoding", body.coding),) if body.coding else ()
        return cls(200, (("content-type", body.content_type), *coding), body.data)

    @cached_property
    def headers(self) -> dict[str, str]:
        return joined(self.fields)

    @property
    def content(self) -> Body:
        media_type, charset = content_type(self.headers.get("content-type", ""))
        return Body(self.body, media_type, self.headers.get("content-encoding", "").strip().lower(), charset)

    @property
    def origin_status(self) -> int:
        return (self.origin or self).status

    @property
    def origin_headers(self) -> dict[str, str]:
        return (self.origin or self).headers

    async def pieces(self) -> AsyncIterator[bytes]:
        if self.body:
            yield self.body
        if self.rest:
            async for piece in self.rest:
                yield piece

    async def whole(self, limit: int) -> "Response":
        """This response with all of its body. Raises `TooLargeError` past `limit` bytes."""
        if self.rest is None:
            return self
        if (stated_length(self.headers) or 0) > limit:
            raise TooLargeError(limit)
        body = bytearray(self.body)
        async for piece in self.rest:
            body += piece
            if len(body) > limit:
                raise TooLargeError(limit)
        return replace(self, body=bytes(body), rest=None)
