"""Which of a page's web fonts only set ordinary text, so that one of the device's own can do their work.

It is judged from the styles and the text, since a font must be refused before it is downloaded. A family
about which nothing speaks is kept.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from turbohtml import Element

from extractors.css import syntax
from extractors.css.cascade import own_style
from extractors.css.rules import Rule
from extractors.css.selectors import Matcher
from extractors.dom.text import lines_of
from extractors.dom.visibility import TEXTLESS
from extractors.media.font_names import IRREPLACEABLE, Generic, kind_by_name
from extractors.media.fonts import PRIVATE_USE

_NOT_ON_EVERY_DEVICE = re.compile(
    "[\u0530-\u058f\u0700-\u074f\u0780-\u10ff\u1200-\u1cff\u2c00-\u2c5f\u2c80-\u2ddf\ua000-\uabff"
    "\U00010000-\U0001efff\U00020000-\U0003ffff]"
)
"""Scripts other than Latin, Greek, Cyrillic, Hebrew, Arabic and East Asia's, and signs of music and maths."""
_GENERICS = frozenset({*Generic, "system-ui"})
_BEFORE_FAMILIES = re.compile(
    r"^.*?(?:[\d.](?:r?em|px|pt|%|vw|ex)|small|medium|large)\)?(?:\s*/\s*\S+)?\s+", re.IGNORECASE
)
_FOR_PROSE = re.compile(r"(?:^|[\s>])(?:html|:root|body|p|h[1-6])$")
_FOR_ICONS = re.compile(r"icon|:(?:before|after)", re.IGNORECASE)
_ODD_WORD = re.compile(r"[a-z][A-Z]|[A-Za-z][;\[\]{}|^~`\\+=]+[A-Za-z]")
FEWEST_SPACES = 8
"""Text with this many spaces within its lines is no row of icons."""
MOST_SELECTORS, MOST_LINES = 12, 40
"""How much of what is set in one family is read."""


@dataclass
class _Use:
    """What the styles do with one family."""

    selectors: list[str] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)
    kinds: list[Generic] = field(default_factory=list)
    """Of the families that follow it in each list."""
    sets_text: bool = False
    draws_icons: bool = False
    lacks_fallback: bool = False


@dataclass(frozen=True, slots=True)
class TextFamily:
    kind: Generic
    has_fallback: bool
    """Whether every list that names it goes on to a generic family."""


def has_rare_characters(text: str) -> bool:
    """Whether a device may lack a font for some of them."""
    return not text.isascii() and _NOT_ON_EVERY_DEVICE.search(text) is not None


def text_families(
    families: set[str], rules: Iterable[Rule], matcher: Matcher, presumed: Container[str] = ()
) -> dict[str, TextFamily]:
    """Those of the `families`, in lower case, that the device can replace.

    The `presumed` are taken for text faces unless something speaks against that.
    """
    uses: defaultdict[str, _Use] = defaultdict(_Use)
    for rule in rules:
        for family, use in _noted(rule.declarations, rule.selectors, families, uses):
            if family:
                use.selectors += rule.selectors
    for element in matcher.tree.select("[style*=font i], font[face], [font-family]"):
        named = [("font-family", element.attr(name) or "") for name in ("face", "font-family")]
        for family, use in _noted(own_style(element) + named, [element.tag], families, uses):
            if family:
                use.elements.append(element)
    found = {}
    for family in families:
        use, by_name = uses[family], kind_by_name(family)
        if use.draws_icons or IRREPLACEABLE.search(family):
            continue
        lines = _text_set_in(use, matcher)
        has_phrases = sum(line.count(" ") for line in lines) >= FEWEST_SPACES
        if (use.sets_text or by_name or has_phrases or family in presumed) and _is_ordinary(lines):
            kind = by_name or next(iter(use.kinds), Generic.SANS)
            found[family] = TextFamily(kind, bool(use.kinds) and not use.lacks_fallback)
    return found


def _noted(
    declarations: list[tuple[str, str]],
    selectors: list[str],
    families: set[str],
    uses: defaultdict[str, _Use],
) -> Iterator[tuple[str, _Use]]:
    """Notes each family that the declarations list. Its name is given only where it is the first choice."""
    for name, value in declarations:
        if name not in ("font", "font-family") and not name.startswith("--"):
            continue
        value = syntax.importance(value)[0].lower()
        if not any(family in value for family in families):
            continue
        value = _BEFORE_FAMILIES.sub("", value, 1) if name != "font-family" else value
        listed = [syntax.unquote(one.rstrip(")")) for one in value.split(",")]
        for at, family in enumerate(listed):
            if family not in families:
                continue
            use, rest = uses[family], listed[at + 1 :]
            kind = next(filter(None, map(kind_by_name, reversed(rest))), None)
            use.kinds += [kind] if kind else []
            use.lacks_fallback |= _GENERICS.isdisjoint(rest)
            if all(map(_FOR_ICONS.search, selectors)):
                content = syntax.unescape(dict(declarations).get("content", ""))
                use.draws_icons |= PRIVATE_USE.search(content) is not None and not kind
            else:
                use.sets_text |= bool(kind) or (name[0] != "-" and any(map(_FOR_PROSE.search, selectors)))
            yield family if at == 0 and name[0] != "-" else "", use


def _text_set_in(use: _Use, matcher: Matcher) -> list[str]:
    usable = (one for one in use.selectors if matcher.can_match(one) and not matcher.relax(one).pseudo)
    elements = [each for one in islice(usable, MOST_SELECTORS) for each in matcher.elements(one)[:MOST_LINES]]
    lines = (
        line for one in use.elements + elements for line in lines_of(one, lambda each: each.tag in TEXTLESS)
    )
    return [line[:200] for line in islice(lines, MOST_LINES)]


def _is_ordinary(lines: list[str]) -> bool:
    """Icons stand alone. Another script, typed as Latin letters, lacks vowels or has signs inside words."""
    text = " ".join(lines)
    if lines and all(len(line) == 1 and not line.isdigit() for line in lines):
        return False
    if 20 * len(_NOT_ON_EVERY_DEVICE.findall(text) + PRIVATE_USE.findall(text)) > len(text):
        return False
    latin = re.sub("[^a-z]", "", unicodedata.normalize("NFD", text).lower())
    if len(latin) < 5 or 2 * len(latin) < sum(map(str.isalpha, text)):
        return True
    words = text.split()
    odd = sum(_ODD_WORD.search(word) is not None for word in words)
    return 4 * len(re.findall("[aeiouy]", latin)) >= len(latin) and 3 * odd < len(words)
