"""How the near end writes a request's body to the link, and reads a response's from it."""

import asyncio
from collections.abc import AsyncIterator

from pared.http.codings import zstd
from pared.link import deltas
from pared.link.connection import Priority, Stream
from pared.link.near_cache import NearCache
from pared.link.protocol import FarEndError, Head, Packing
from pared.pipeline.fetcher import Content

LARGEST_PIECE = 262_144
UNPACK_IN_LOOP = 1_000_000


async def read_whole(cache: NearCache, stream: Stream, packing: Packing) -> bytes:
    """Raises `MismatchError` unless the result has the digest that the far end gave."""
    if not packing.sent:
        data = await cache.body(packing.digest) if packing.size else b""
    else:
        with cache.expecting(packing.digest):
            data = await _unpacked(cache, await _read_exactly(stream, packing.sent), packing)
            if data is not None and deltas.digest_of(data) == packing.digest:
                cache.hold(packing.digest, data)
                return data
            data = None
    if data is None or deltas.digest_of(data) != packing.digest:
        raise deltas.MismatchError
    return data


async def _unpacked(cache: NearCache, packed: bytes, packing: Packing) -> bytes | None:
    if not packing.is_compressed:
        return packed
    bases = []
    for digest in packing.bases:
        if digest == packing.digest or (base := await cache.body(digest)) is None:
            return None
        bases.append(base)
    if packing.size < UNPACK_IN_LOOP:
        return deltas.unpack(packed, bases, packing.size)
    return await asyncio.to_thread(deltas.unpack, packed, bases, packing.size)


async def upload(stream: Stream, content: Content) -> None:
    stream.priority = Priority.BLOCKING if isinstance(content, bytes) else Priority.BULK
    try:
        if isinstance(content, bytes):
            await stream.write(content)
        else:
            async for piece in content:
                await stream.write(piece)
        await stream.write(b"", end=True)
    except OSError:
        if stream.fields is None:
            stream.close()


async def _read_exactly(stream: Stream, size: int) -> bytes:
    data = bytearray()
    while len(data) < size and (piece := await stream.read()):
        data += piece
    if len(data) != size:
        stream.close()
        raise FarEndError("it did not cross the link whole")
    return bytes(data)


async def read_pieces(stream: Stream, head: Head) -> AsyncIterator[bytes]:
    decompressor = deltas.decompressor() if head.compressed_stream else None
    while piece := await stream.read():
        if decompressor is None:
            yield piece
            continue
        try:
            yield decompressor.decompress(piece, LARGEST_PIECE)
            while not decompressor.needs_input:
                yield decompressor.decompress(b"", LARGEST_PIECE)
        except (zstd.ZstdError, EOFError):
            raise FarEndError("it did not cross the link whole") from None
