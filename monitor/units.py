"""Rates and sizes as people type and read them. Rates are bits a second, sizes are bytes.

Prefixes are decimal (k is 1000) unless written with an i (Ki is 1024). A text that could mean two amounts
is refused with both readings, and so is a number without a unit; nothing is guessed.
"""

import re
import unicodedata
from decimal import Decimal

LARGEST = 10**15
_PREFIXES = ("", "k", "M", "G", "T")
_AMOUNT = re.compile(r"([0-9.,][0-9.,_ ]{0,30})(.*)", re.DOTALL)
_UNIT = re.compile(
    r"(?:(?P<prefix>kilo|mega|giga|tera|[kmgt])(?P<binary>i)?)?(?P<unit>bits?|bytes?|b)?"
    r"(?P<time>ps|/s|/sec|/second|persecond|asecond)?",
    re.IGNORECASE,
)


def parse_rate(text: str) -> int:
    """Bits a second, from `2mbit`, `2 Mbit/s`, `500 kbps` or `250 kB/s`."""
    amount, unit = _split(text, "a rate, such as 2mbit or 500 kbit/s")
    name = unit["unit"] or ""
    if amount and not (name or unit["prefix"]):
        raise ValueError(f"{text.strip()!r} needs a unit: write it like 2 Mbit/s or 500 kbit/s")
    # "Mbps" and "mbps" are bits by custom, and "MB/s" is bytes. "2M", "2mb" and "2MBPS" are used for both.
    in_bytes = name.lower().startswith("byte") or (name == "B" and unit["time"] not in (None, "PS"))
    in_bits = name.lower().startswith("bit") or (name == "b" and unit["time"]) or not amount
    if not (in_bytes or in_bits):
        raise ValueError(
            f"{text.strip()!r} is ambiguous: write {format_rate(float(amount))} for bits "
            f"or {format_size(float(amount))}/s for bytes"
        )
    return _whole(amount * 8 if in_bytes else amount, text)


def parse_size(text: str) -> int:
    """Bytes, from `500MB`, `1.5 gb`, `2 GiB` or `2G`."""
    amount, unit = _split(text, "a size, such as 500 MB or 2 GB")
    if unit["time"]:
        raise ValueError(f"{text.strip()!r} is a rate, not a size such as 500 MB")
    if amount and not (unit["unit"] or unit["prefix"]):
        raise ValueError(f"{text.strip()!r} needs a unit: write it like 500 MB or 2 GB")
    return _whole(amount / 8 if (unit["unit"] or "").lower().startswith("bit") else amount, text)


def format_rate(bits_per_second: float) -> str:
    return _format(bits_per_second, "bit/s")


def format_size(size: float) -> str:
    return _format(size, "B")


def spell_exactly(amount: int, unit: str) -> str:
    """The shortest text that parses back to `amount`, for a form's field: `1.536 Mbit/s`."""
    power = min((len(str(amount)) - 1) // 3, len(_PREFIXES) - 1)
    return f"{(Decimal(amount) / 1000**power).normalize():f} {_PREFIXES[power]}{unit}"


def _split(text: str, wanted: str) -> tuple[Decimal, re.Match[str]]:
    parts = _AMOUNT.fullmatch(unicodedata.normalize("NFKC", text).strip("\ufeff \t\r\n"))
    unit = parts and _UNIT.fullmatch("".join(parts[2].split()))
    number = parts and _number(parts[1].strip())
    if not unit or number is None:
        raise ValueError(f"{text.strip()!r} is not {wanted}")
    power = "kmgt".index(unit["prefix"][0].lower()) + 1 if unit["prefix"] else 0
    return number * (1024 if unit["binary"] else 1000) ** power, unit


def _number(digits: str) -> Decimal | None:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        readings = digits.replace(",", ""), digits.replace(",", ".")
        raise ValueError(f"the comma in {digits!r} is ambiguous: write {' or '.join(readings)}")
    if re.fullmatch(r"\d*[.,]?\d+", digits):
        return Decimal(digits.replace(",", "."))
    if re.fullmatch(r"\d{1,3}([,_ ]\d{3})+(\.\d+)?", digits):
        return Decimal(re.sub("[,_ ]", "", digits))
    return None


def _whole(amount: Decimal, text: str) -> int:
    if not 1 <= amount <= LARGEST:
        raise ValueError(f"{text.strip()!r} is too {'small' if amount < 1 else 'large'}")
    return round(amount)


def _format(amount: float, unit: str) -> str:
    power = 0
    while abs(amount) >= 999.5 and power < len(_PREFIXES) - 1:
        amount, power = amount / 1000, power + 1
    digits = f"{amount:.3g}" if power and abs(amount) < 999.5 else f"{amount:.0f}"
    return f"{digits} {_PREFIXES[power]}{unit}"
