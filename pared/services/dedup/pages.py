"""The records of a saved page of any length, read a part at a time so that no huge tree is built."""

from collections.abc import Iterator

from extractors.dom.page import parse_response
from pared.services.dedup.errors import DedupError
from pared.services.dedup.inputs import LARGEST_WHOLE, Input
from pared.services.scraping.records import Listing, Shape, find_records

PART = 1_000_000


def listings(given: Input, shape: Shape | None) -> Iterator[Listing]:
    """Each part is parsed behind the page's own opening, and starts with the record that the last one cut."""
    pieces = given.text(PART)
    text, opening = next(pieces, ""), None
    for piece in pieces:
        listing = _listing(text, shape, is_first=opening is None)
        if listing.span and len(listing.records) > 1:
            first, last = (_offset(text, *position) for position in listing.span)
            opening = text[:first] if opening is None else opening
            text, shape = opening + text[last:], listing.shape
            listing.records.pop()
            yield listing
        else:
            # Doubling keeps the work linear.
            piece += "".join(more for _, more in zip(range(len(text) // PART), pieces, strict=False))
        text += piece
        if len(text) > LARGEST_WHOLE:
            raise DedupError(f"{given.name} has {LARGEST_WHOLE // 1_000_000} MB in which no records repeat")
    yield _listing(text, shape, is_first=opening is None)


def _listing(text: str, shape: Shape | None, *, is_first: bool) -> Listing:
    """Files need not come from one site, so a shape that finds nothing is set aside."""
    page = parse_response(text)
    listing = find_records(page, shape)
    listing = find_records(page) if shape and not listing.records else listing
    if not is_first:
        del listing.records[: listing.leads]  # They are in the opening, which every part repeats.
    return listing


def _offset(text: str, line: int, column: int) -> int:
    return len(text) - len(text.split("\n", line - 1)[-1]) + column
