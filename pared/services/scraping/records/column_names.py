"""A name for a column that nobody named: from its label, microdata, class or kind of value."""

import re
from collections.abc import Sequence
from statistics import fmean

from extractors.dom.tokens import split_identifier
from extractors.wrappers.text import bare_label
from pared.services.scraping.records.labels import BY, CONNECTOR
from pared.services.scraping.records.pieces import FOLDER, Piece, Role

_STYLING = re.compile(
    r".{1,2}|text|muted|small|large|big|bold|semibold|medium|light|dark|font|col|row|cell|flex|grid|block|inline"
    r"|left|right|center|top|bottom|inner|outer|wrap(per)?|container|box|card|item|list|entry|post|article|product"
    r"|result|record|meta(data)?|info|details?|data|field|value|content|body|main|header|footer|link|url|btn|badge"
    r"|label|pill|primary|secondary|success|warning|danger|default|colou?r|gr[ae]y|white|black|reference|internal"
    r"|external|vcard|hentry|typeset|nowrap|truncate|rounded|pod|line|section|group|page|span|div|nav"
)
_SUMMARY = 60


def name_for(piece: Piece, kind: str, affix: str, texts: Sequence[str]) -> str:
    """`piece` is one of the column's, and `affix` what stood around its values. It may find no name."""
    if piece.name:
        return piece.name
    if piece.role is Role.PICTURE:
        return "picture"
    if BY.fullmatch(piece.hint):
        return "author"
    if said := bare_label(affix) or ("" if CONNECTOR.fullmatch(piece.hint) else bare_label(piece.hint)):
        return kind if kind in ("price", "date") and affix else said
    if piece.is_struck:
        return f"old {kind or 'value'}"
    if (
        piece.role is Role.HEADING
        and not kind
        and not any(step[0] in ("small", "span") for step in piece.path[-1:])
    ):
        return "title"
    is_long = piece.role is Role.PROSE or fmean(map(len, texts)) > _SUMMARY
    return _by_class(piece, 1 if kind else 3) or kind or ("summary" if is_long else "")


def _by_class(piece: Piece, depth: int) -> str:
    """The last telling word in a class of the nearest elements, or else the folder that its link leads to."""
    names = [name for step in piece.path[::-1][:depth] for name in step[1:]]
    for name in sorted(names, key=lambda name: name.startswith(FOLDER)):
        words = split_identifier(name).lower().split()
        if telling := [word for word in words if word.isalpha() and not _STYLING.fullmatch(word)]:
            return telling[-1]
    return ""
