"""Single byte ranges (RFC 9110, section 14). A span is a `range` of positions in a body."""

import re

_ASKED = re.compile(r"bytes\s*=\s*(\d{0,18})-(\d{0,18})", re.ASCII | re.IGNORECASE)
_SENT = re.compile(r"bytes (\d{1,18})-(\d{1,18})/(\d{1,18})", re.ASCII | re.IGNORECASE)


def asked_span(header: str, length: int) -> range | None:
    """What a `Range` asks of a body. It is empty if none of that exists, and None unless it is one range."""
    found = _ASKED.fullmatch(header.strip())
    first, last = found.groups() if found else ("", "")
    if not first:
        return range(max(0, length - int(last)), length) if last else None
    if last and int(last) < int(first):
        return None
    return range(int(first), min(length, int(last) + 1) if last else length)


def sent_span(header: str) -> tuple[range, int] | None:
    """What a `Content-Range` says was sent, and the length of the whole. None unless it states both."""
    if not (found := _SENT.fullmatch(header.strip())):
        return None
    first, last, length = map(int, found.groups())
    return (range(first, last + 1), length) if first <= last < length else None


def range_header(span: range) -> str:
    return f"bytes={span.start}-{span.stop - 1}"


def content_range(span: range, length: int) -> str:
    return f"bytes {span.start}-{span.stop - 1}/{length}"
