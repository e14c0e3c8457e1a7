"""A copy as browsers ask for it: an HLS playlist with its segments, or one MP4 file."""

import json
from collections.abc import AsyncIterator
from dataclasses import replace
from itertools import accumulate

from extractors.video.addresses import FILE, HEADER, PLAYLIST, CopyAddress
from extractors.video.fragments import SEGMENT_SECONDS, segment_index
from pared.http.ranges import asked_span, content_range
from pared.pipeline.messages import Request, Response
from pared.pipeline.result_cache import fingerprint
from pared.pipeline.video.encoder import INITIALISATION, Copy
from pared.pipeline.video.ffmpeg import RecodingError
from pared.pipeline.video.recoder import CHECKED_SECONDS, Recoder

HLS = "application/vnd.apple.mpegurl"
MOST_AWAITED = 15
"""A file of so few segments is finished for a request that needs its length."""
_SIZES = "sizes"


async def deliver(recoder: Recoder, copy: Copy, address: CopyAddress, request: Request) -> Response:
    """Segments and files stream, so that they are paced like any other video."""
    if address.piece == PLAYLIST:
        text = _playlist(copy, address).encode(errors="replace")
        return _response(copy, 200, {"content-type": HLS, "content-length": str(len(text))}, body=text)
    if address.piece == FILE:
        return await _file(recoder, copy, request)
    number = INITIALISATION if address.piece == HEADER else int(address.piece)
    if number >= copy.facts.segments:
        return _response(copy, 404, {"content-length": "0"})
    data = await recoder.segment(copy, number)
    status, fields, span = _asked_span(request, len(data), _tag(data))
    return _response(copy, status, fields, rest=_once(data[span.start : span.stop]))


def _playlist(copy: Copy, address: CopyAddress) -> str:
    """Every segment is listed before it exists, so a player can seek anywhere at once."""
    lines = ["#EXTM3U", "#EXT-X-VERSION:6", f"#EXT-X-TARGETDURATION:{SEGMENT_SECONDS}"]
    lines += ["#EXT-X-PLAYLIST-TYPE:VOD", "#EXT-X-INDEPENDENT-SEGMENTS"]
    header = replace(address, piece=HEADER).path.replace('"', "%22")
    lines.append(f'#EXT-X-MAP:URI="{header}"')
    last = copy.facts.segments - 1
    for number in range(last + 1):
        seconds = copy.facts.seconds - last * SEGMENT_SECONDS if number == last else SEGMENT_SECONDS
        lines += [f"#EXTINF:{seconds:.3f},", replace(address, piece=str(number)).path]
    return "\n".join([*lines, "#EXT-X-ENDLIST", ""])


async def _file(recoder: Recoder, copy: Copy, request: Request) -> Response:
    """Until the size of every segment is known, the file has no length and takes no ranges."""
    header = await recoder.segment(copy, INITIALISATION)
    kept = await recoder.stored(copy, _SIZES) if await recoder.stored(copy, 0) else None
    sizes: list[int] = json.loads(kept or "[]")
    needs_length = request.headers.get("range", "bytes=0-") != "bytes=0-"
    if not sizes and needs_length and copy.facts.segments <= MOST_AWAITED:
        sizes = [len(piece) async for piece in _growing(recoder, copy, header)][1:]
    if not sizes:
        fields = {"accept-ranges": "none", "cache-control": "no-store"}
        return _response(copy, 200, fields, rest=_growing(recoder, copy, header))
    header += segment_index(sizes, copy.facts.seconds, copy.facts.timescales(copy.version)[0])
    status, fields, span = _asked_span(request, len(header) + sum(sizes), _tag((copy.key, header)))
    return _response(copy, status, fields, rest=_part_of_file(recoder, copy, header, sizes, span))


async def _growing(recoder: Recoder, copy: Copy, header: bytes) -> AsyncIterator[bytes]:
    await recoder.forget(copy, _SIZES)
    yield header
    sizes = []
    for number in range(copy.facts.segments):
        data = await recoder.segment(copy, number)
        sizes.append(len(data))
        yield data
    await recoder.store(copy, _SIZES, json.dumps(sizes).encode())


async def _part_of_file(
    recoder: Recoder, copy: Copy, header: bytes, sizes: list[int], span: range
) -> AsyncIterator[bytes]:
    if opening := header[span.start : span.stop]:
        yield opening
    for number, (start, size) in enumerate(zip(accumulate(sizes, initial=len(header)), sizes, strict=False)):
        if start < span.stop and span.start < start + size:
            data = await recoder.segment(copy, number)
            if len(data) != size:
                await recoder.forget(copy, _SIZES)
                raise RecodingError(
                    "A segment left the cache, and came out otherwise when it was made again."
                )
            yield data[max(0, span.start - start) : span.stop - start]


def _asked_span(request: Request, size: int, tag: str) -> tuple[int, dict[str, str], range]:
    """The status, the headers and the bytes for one range, by RFC 9110. Anything else gets the whole."""
    fields = {"accept-ranges": "bytes", "etag": tag}
    span = asked_span(request.headers.get("range", ""), size)
    if span is None or request.headers.get("if-range", tag) != tag:
        return 200, fields | {"content-length": str(size)}, range(size)
    if not span:
        return 416, {"content-range": f"bytes */{size}", "content-length": "0"}, range(0)
    return 206, fields | {"content-range": content_range(span, size), "content-length": str(len(span))}, span


def _response(
    copy: Copy,
    status: int,
    fields: dict[str, str],
    body: bytes = b"",
    rest: AsyncIterator[bytes] | None = None,
) -> Response:
    keeping = f"private, max-age={CHECKED_SECONDS}" if copy.source.may_store else "no-store"
    usual = {
        "content-type": "video/mp4" if copy.facts.shows(copy.version) else "audio/mp4",
        "cache-control": keeping,
        "vary": "Origin",
    }
    return Response(status, (*(usual | fields).items(), *copy.source.permissions), body, rest)


def _tag(content: object) -> str:
    return f'"{fingerprint(content)[:20]}"'


async def _once(data: bytes) -> AsyncIterator[bytes]:
    yield data
