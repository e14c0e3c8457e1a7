"""Separating a list's values from the template around them: labels, connecting words and separators."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pared.services.scraping.records.pieces import Piece, Role, Step
from pared.services.scraping.records.value_kinds import UNBROKEN, kind_of

type Pieces = list[Piece]

LEAST_RECORDS = 3
"""Among fewer, nothing can be taken for the same in every record."""
BY = re.compile(r"(?:(?:posted|written|published|created|opened)\s)?(?:by|von|par|por|di|door|av)", re.I)
CONNECTOR = re.compile(
    rf"{BY.pattern}|(?:(?:posted|published|filed|updated|created|added)\s)?(?:on|in|at|under|am|le|dans|en)|and|&",
    re.I,
)
_SEPARATOR = re.compile(rf"(\s[-–—/]\s|,\s|\s?[()]\s?|(?:^|\s)(?:{CONNECTOR.pattern})(?:\s|$))", re.I)
_LABELLED = re.compile(r"([^\W\d][^:：]{0,38}?)\s?(?::\s+|：\s*|:$)(.*)", re.DOTALL)
_USUAL, _RECURRING = 0.8, 0.2
_PLAIN = (Role.TEXT, Role.CAPTION)


def values_of(records: Sequence[Pieces]) -> list[Pieces]:
    """Each record's values, named by their labels. What every record says in one place is left out."""
    labels = _labels(records)
    named = [list(apply_labels(pieces, labels)) for pieces in records]
    separators = _separators(named)
    split = [[part for each in pieces for part in _split(each, separators[each.path])] for pieces in named]
    uses = Counter(key for pieces in split for key in {(each.path, each.text) for each in pieces})
    constant = {key for key, count in uses.items() if count == len(records) >= LEAST_RECORDS}
    return [list(_without_template(pieces, constant)) for pieces in split]


def label_in(piece: Piece) -> tuple[str, str]:
    """The label that a piece may be or begin with, and the rest of it."""
    if found := _LABELLED.fullmatch(piece.text):
        return (found[1], found[2]) if piece.role in _PLAIN or not found[2] else ("", piece.text)
    return (piece.text, "") if piece.role is Role.CAPTION else ("", piece.text)


def _labels(records: Sequence[Pieces]) -> set[str]:
    """A label recurs, unlike the first half of a title. Unlike a badge, it has a colon or others like it."""
    uses: Counter[str] = Counter()
    sure = set()
    for pieces in records:
        captions = Counter(each.path for each in pieces if each.role is Role.CAPTION)
        found = set()
        for piece in pieces:
            label, rest = label_in(piece)
            is_term = any(step[0] in ("dt", "th") for step in piece.path)
            if label and (label != piece.text or is_term or captions[piece.path] > 1):
                found.add(label)
                sure |= {label} if not rest and label != piece.text else set()
        uses.update(found)
    return sure | {label for label, count in uses.items() if count >= max(2, _RECURRING * len(records))}


def apply_labels(pieces: Pieces, labels: set[str]) -> Iterator[Piece]:
    """A label names the piece after it, and any further links or items of the same list."""
    name, last = "", None
    for piece in pieces:
        label, rest = label_in(piece)
        if label in labels:
            name, last = label, None
            if rest:
                yield (last := piece._replace(text=rest, name=name, role=Role.TEXT))
        elif piece.role is Role.PICTURE or CONNECTOR.fullmatch(piece.text):
            yield piece
        elif name and (last is None or _continues(last, piece)):
            yield (last := piece._replace(name=name))
        else:
            name = ""
            yield piece


def _continues(last: Piece, piece: Piece) -> bool:
    is_item = piece.role is Role.LINK or any(step[0] in ("li", "dd") for step in piece.path[-2:])
    is_near = piece.line == last.line or any(step[0] in ("li", "dd") for step in piece.path[-2:])
    return is_item and is_near and [step[0] for step in piece.path] == [step[0] for step in last.path]


def _parts(text: str) -> list[str]:
    """The text's parts, with a separator between each two. Dates and prices stay whole."""
    masked = UNBROKEN.sub(lambda found: "x" * len(found[0]), text)
    edges = [0, *(edge for found in _SEPARATOR.finditer(masked) for edge in found.span()), len(text)]
    return [text[start:end] for start, end in pairwise(edges)]


def _is_splittable(piece: Piece) -> bool:
    is_sentence = piece.text.endswith((".", "!", "?", "…")) and not UNBROKEN.search(piece.text)
    return piece.role in _PLAIN and not piece.name and not is_sentence and not kind_of(piece.text)


def _separators(records: Sequence[Pieces]) -> dict[tuple[Step, ...], set[str]]:
    """For each place, the separators that most records have there.

    A comma or a word such as "in" may well be part of a name, as in "In stock". So it counts only beside a
    value of a known kind, or where it opens the text in lower case.
    """
    having: Counter[tuple[Step, ...]] = Counter()
    uses: Counter[tuple[tuple[Step, ...], str]] = Counter()
    for pieces in records:
        found = set()
        for piece in filter(_is_splittable, pieces):
            parts = _parts(piece.text)
            for before, mark, after in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
                opens = not before and (mark.islower() or " " in mark.strip())
                mark = mark.strip().lower()
                is_weak = mark == "," or (CONNECTOR.fullmatch(mark) and not BY.fullmatch(mark))
                if (
                    not is_weak
                    or opens
                    or not after
                    or kind_of(before)
                    or UNBROKEN.match(after)
                    or kind_of(after)
                ):
                    found.add((piece.path, mark))
        having.update({piece.path for piece in pieces if _is_splittable(piece)})
        uses.update(found)
    separators = defaultdict(set)
    for (path, mark), count in uses.items():
        if count >= max(2, _USUAL * having[path]):
            separators[path].add(mark)
    return separators


def _split(piece: Piece, separators: set[str]) -> Iterator[Piece]:
    if not separators or not _is_splittable(piece):
        yield piece
        return
    parts, texts = _parts(piece.text), [""]
    for at, part in enumerate(parts):
        mark = part.strip().lower()
        is_beside_value = at % 2 and any(
            kind_of(each) or UNBROKEN.match(each) for each in (parts[at - 1], parts[at + 1])
        )
        if at % 2 and mark in separators and (mark != "," or is_beside_value):
            texts += [part if CONNECTOR.fullmatch(mark) else "", ""]
        else:
            texts[-1] += part
    yield from (piece._replace(text=text.strip()) for text in texts if text.strip())


def _without_template(pieces: Pieces, constant: set[tuple[tuple[Step, ...], str]]) -> Iterator[Piece]:
    before = None
    for piece in pieces:
        is_connector = piece.role in _PLAIN and not piece.name and CONNECTOR.fullmatch(piece.text)
        if is_connector or ((piece.path, piece.text) in constant and not piece.name):
            before = piece if is_connector or piece.role is Role.CAPTION else None
        else:
            yield piece._replace(hint=before.text.lower()) if before and before.line == piece.line else piece
            before = before if before and piece.role is Role.LINK and before.line == piece.line else None
