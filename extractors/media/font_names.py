"""What a font's name tells about it."""

import re
from enum import StrEnum


class Generic(StrEnum):
    SANS = "sans-serif"
    SERIF = "serif"
    MONOSPACE = "monospace"


ICONS = re.compile(r"icon|icomoon|awesome|glyph|symbol|fontello|dingbat|ding(s|\b)|entypo", re.IGNORECASE)
_NOTATION = (
    r"emoji|barcode|code.?(39|128)|braille|chess|math|katex|mjx|stix|\bcm(ex|mi|sy)|music|bravura|smufl|leland"
    r"|petaluma|emmentaler|gonville|maestro|\bopus|sonata|neume|redacted|blank|\bipa|doulos|charis"
)
_LEGACY_ENCODING = (
    r"kruti|devlys|chanakya|shusha|shivaji|shree|akruti|\bdv-?tt|preeti|kantipur|himali|bijoy|sutonny|mj\b"
    r"|bamini|\bta[bm]\b|tsc|\bml.?tt|anmol|gurbani|akhar|\bfm.?abhaya|zawgyi|innwa|limon|\bvni|\.vn|latarm"
    r"|\barmenian|nusx|mtavr|spionic|sptiberian|\bbw(hebb|grk)|\bqcf|quran|uthman"
)
_RARE_SCRIPT = (
    r"ethiopic|abyssinica|geez|nastal|myanmar|padauk|khmer|\blao\b|thai|tibetan|sinhala|bengali|bangla|tamil"
    r"|telugu|kannada|malayalam|gujarati|gurmukhi|oriya|devanagari|thaana|syriac|mongolian|tifinagh|cherokee"
    r"|georgian|javanese|balinese|adlam|\bnko\b|coptic|cuneiform|hieroglyph|aboriginal"
)
IRREPLACEABLE = re.compile(
    "|".join((ICONS.pattern, _NOTATION, _LEGACY_ENCODING, _RARE_SCRIPT)), re.IGNORECASE
)
"""Matches families of icons or notation, those that draw another script in the place of Latin letters, and
those of scripts that a device may lack."""
_KINDS = {
    Generic.MONOSPACE: r"mono(?!t)|\bcode\b|courier|consol|menlo|monaco",
    Generic.SANS: r"sans|grotes|gothic|system-ui|apple-system|arial|helvetica|verdana|tahoma|segoe|\blato\b"
    r"|roboto(?!.?slab)|montserrat|poppins|\binter\b|raleway|nunito|oswald|ubuntu|rubik|proxima|gotham",
    Generic.SERIF: r"serif|slab|georgia|times|garamond|baskerville|caslon|bodoni|didot|palatino|playfair"
    r"|\blora\b|merriweather|crimson|cormorant|bitter|spectral|mincho",
}


def kind_by_name(family: str) -> Generic | None:
    """The kind of a generic family, or of a text face that is well known or says what it is."""
    return next((kind for kind, names in _KINDS.items() if re.search(names, family, re.IGNORECASE)), None)
