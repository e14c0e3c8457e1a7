"""The languages that pared speaks, and which of them a request gets."""

import re
from enum import StrEnum
from functools import lru_cache


class Language(StrEnum):
    AUTO = "auto"
    """A preference for whichever the browser asks for."""
    ENGLISH = "en"
    SPANISH = "es"
    FRENCH = "fr"
    PORTUGUESE = "pt"
    ARABIC = "ar"
    HINDI = "hi"
    INDONESIAN = "id"
    RUSSIAN = "ru"
    CHINESE = "zh"

    @property
    def direction(self) -> str:
        return "rtl" if self is Language.ARABIC else "ltr"

    def for_browser(self, accept_language: str) -> "Language":
        return _negotiate(accept_language[:500]) if self is Language.AUTO else self


OWN_NAMES = {
    Language.ENGLISH: "English",
    Language.SPANISH: "Español",
    Language.FRENCH: "Français",
    Language.PORTUGUESE: "Português",
    Language.ARABIC: "العربية",
    Language.HINDI: "हिन्दी",
    Language.INDONESIAN: "Bahasa Indonesia",
    Language.RUSSIAN: "Русский",
    Language.CHINESE: "中文",
}
_OLD_CODES = {"in": "id"}
"""Older Android releases name Indonesian so."""
_RANGE = re.compile(r"\s*([a-z]+)[\w-]*\s*(?:;\s*q\s*=\s*([01](?:\.\d*)?)\s*)?")


@lru_cache(maxsize=256)
def _negotiate(accept_language: str) -> Language:
    """The one with the highest weight, and of those the first. A region counts as its language."""
    ranges = filter(None, map(_RANGE.fullmatch, accept_language.lower().split(",")))
    weighted = [(_OLD_CODES.get(found[1], found[1]), float(found[2] or 1)) for found in ranges]
    spoken = [(code, weight) for code, weight in weighted if weight and code in OWN_NAMES]
    return Language(max(spoken, key=lambda each: each[1])[0]) if spoken else Language.ENGLISH
