"""Content codings. Decoding stops at a limit, so a compression bomb costs no more than a large page."""

import sys
import zlib
from typing import Protocol

import brotli

from extractors.settings import Effort

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

LARGEST = 32_000_000
LARGEST_BEST = 4_000_000
"""Brotli's best setting takes about a second for each megabyte."""
KNOWN = frozenset({"", "identity", "gzip", "x-gzip", "deflate", "br", "zstd"})


class _Decoder(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


def decode(data: bytes, coding: str) -> bytes:
    """Raises for a body that is broken, cut short, followed by more, or larger than `LARGEST`."""
    if coding in ("", "identity"):
        return data
    if coding == "br":
        unbrotli = brotli.Decompressor()
        plain = bytes(unbrotli.process(data, output_buffer_limit=LARGEST))
        whole = unbrotli.is_finished()
    else:
        decoder = _decoder(data, coding)
        plain = decoder.decompress(data, LARGEST)
        whole = decoder.eof and not decoder.unused_data
    if not whole:
        raise ValueError("the body is incomplete or too large")
    return plain


def _decoder(data: bytes, coding: str) -> _Decoder:
    if coding == "zstd":
        return zstd.ZstdDecompressor()
    # Some servers send `deflate` without the header of RFC 1950, and browsers read that too.
    has_header = int.from_bytes(data[:2]) % 31 == 0 and int.from_bytes(data[:1]) & 0x8F == 8
    is_raw = coding == "deflate" and not has_header and not data.startswith(b"\x1f\x8b")
    return zlib.decompressobj(-zlib.MAX_WBITS if is_raw else 32 + zlib.MAX_WBITS)


def best_coding(accept_encoding: str) -> str:
    """The coding to answer a request's `Accept-Encoding` with; empty for none."""
    offered = accepted(accept_encoding)
    return next((coding for coding in ("br", "gzip") if coding in offered), "")


def accepted(header: str) -> frozenset[str]:
    """The items of an `Accept` or `Accept-Encoding` header, without those that have a weight of zero."""
    items = (item.replace(" ", "").split(";") for item in header.lower().split(","))
    return frozenset(name for name, *rest in items if not any(p.rstrip("0.") == "q=" for p in rest))


def encode(data: bytes, coding: str, effort: Effort = Effort.FULL) -> bytes:
    """Brotli's best setting gains a twelfth, but takes longer than that twelfth takes on a slow link."""
    hurried = effort in (Effort.REDUCED, Effort.MINIMAL)
    if coding == "br":
        is_best = effort is Effort.BEST and len(data) <= LARGEST_BEST
        quality = 11 if is_best else 5 if hurried or len(data) > 2_000_000 else 7
        return bytes(brotli.compress(data, quality=quality))
    if coding == "gzip":
        return zlib.compress(data, 6 if hurried or len(data) > 300_000 else 9, wbits=31)
    return data
