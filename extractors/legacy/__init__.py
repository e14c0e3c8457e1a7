"""Pages and pictures for old and small browsers. Importing this loads no parser and no Pillow."""

import codecs
from dataclasses import dataclass
from enum import StrEnum

import webencodings

from pared_i18n.messages import Message

PICTURE_FORMATS = frozenset({"image/jpeg", "image/gif"})
_NOT_FOR_PAGES = ("replacement", "utf-16be", "utf-16le", "x-user-defined")
_PLAIN_PUNCTUATION = {
    **dict.fromkeys("‘’‚′", "'"),
    **dict.fromkeys("“”„″", '"'),
    **dict.fromkeys("‐‑–−", "-"),
    **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", ""),
    **dict.fromkeys("\u2002\u2003\u2009\u202f", " "),
    "—": "--",
    "…": "...",
    "•": "*",
    "×": "x",
}


class Browser(StrEnum):
    AUTO = "auto"
    MODERN = "modern"
    OLD = "old"


@dataclass(frozen=True, slots=True)
class LegacyBrowser:
    charset: str = "utf-8"
    bridged: bool = False
    """Whether it cannot speak today's TLS, so that its links must be plain HTTP."""
    formats: frozenset[str] = PICTURE_FORMATS
    """The only pictures that it can show."""


def charset_label(typed: str) -> str:
    """The label that browsers know. Raises `ValueError` if there is none."""
    label = typed.strip().lower().replace(" ", "-")
    spellings = (label, label.replace("_", "-"), label.replace("-", "").replace("_", ""))
    for spelling in spellings:
        if (known := webencodings.lookup(spelling)) and known.name not in _NOT_FOR_PAGES:
            # Today's browsers read these two as windows-1252, but old ones mean what they say.
            narrow = {"iso8859-1": "iso-8859-1", "ascii": "us-ascii"}
            return narrow.get(_codec(spelling), str(known.name))
    raise ValueError(Message("give a charset such as utf-8, iso-8859-1 or shift_jis"))


def in_charset(text: str, charset: str, *, markup: bool) -> bytes:
    """Encodes text. A character that the charset lacks becomes a plain look-alike, or else a reference."""
    codec = _codec(charset)
    lacking = {
        ord(char): plain for char, plain in _PLAIN_PUNCTUATION.items() if not char.encode(codec, "ignore")
    }
    if markup:
        lacking = {
            char: plain.replace('"', "&quot;").replace("'", "&#39;") for char, plain in lacking.items()
        }
    return text.translate(lacking).encode(codec, "xmlcharrefreplace" if markup else "replace")


def _codec(label: str) -> str:
    try:
        return codecs.lookup(label).name
    except LookupError:
        known = webencodings.lookup(label)
        assert known, "every label has been through charset_label"
        return str(known.codec_info.name)
