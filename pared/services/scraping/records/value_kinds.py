"""Telling a price, a date or a number from other text, by how it is written."""

import re
from functools import lru_cache

_AMOUNT = r"\d+(?:[.,'\s]\d{3})*(?:[.,]\d{1,2}|[.,]-)?"
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₽₩₺₴]|USD|EUR|GBP|CHF|JPY|kr\.?|zł|Kč|руб\.?|円|元)"
_PRICE = rf"{_CURRENCY}\s?{_AMOUNT}|{_AMOUNT}\s?{_CURRENCY}"
_MONTH = (
    r"(?i:(?:jan|ene|gen|f[eé][bv]|m[aä]r|a[pvb]r|ma[iyjg]|ju[nli]|giu|lug|a[ug][go]|ao[uû]|se[pt]|o[cktu]t|nov"
    r"|d[eéi][cz])[^\W\d]{0,7}\.?)"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:\s?(?i:[ap]\.?m\.?))?(?:\s?(?:Z|UTC|GMT|[+-]\d\d:?\d\d))?"
_DATE = (
    rf"(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]{{0,6}},?\s)?"
    rf"(?:\d{{4}}[-/.年]\s?\d{{1,2}}[-/.月]\s?\d{{1,2}}日?|\d{{1,2}}[-/.]\d{{1,2}}[-/.]\d{{2,4}}"
    rf"|{_DAY}\s(?:de\s)?{_MONTH},?\s(?:de\s)?\d{{4}}|{_MONTH}\s(?:{_DAY},?\s)?\d{{4}})"
    rf"(?:(?:,?\s(?:at\s)?|T){_CLOCK})?"
)
_KINDS = {
    "price": re.compile(_PRICE),
    "date": re.compile(rf"{_DATE}|{_CLOCK}|(?:\d+|an?) \w+ ago"),
    "year": re.compile(r"(?:1[5-9]|20)\d\d"),
    "number": re.compile(rf"[#+-]?{_AMOUNT}\d*\s?%?"),
    "email": re.compile(r"[\w.+-]+@[\w-]+\.[\w.-]+"),
}
UNBROKEN = re.compile(rf"(?<!\w)(?:{_DATE}|{_PRICE})(?!\w)")
"""Finds the values inside a text whose own commas and dashes separate nothing."""
_LONGEST = 60


@lru_cache(4096)
def kind_of(text: str) -> str:
    """`price`, `date`, `year`, `number` or `email`; or nothing, for any other text."""
    return next((kind for kind, form in _KINDS.items() if len(text) < _LONGEST and form.fullmatch(text)), "")
