"""Hours of the day that recur, such as those that a carrier does not bill. Times are the machine's own."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Self

_TIME = r"(\d{1,2})(?:[:.h]?(\d{2}))?h? *(?:([ap])\.?m\.?)?|(midnight|noon)"
_SPAN = re.compile(rf"(?:from +)?(?P<start>{_TIME}) *(?:[-\u2010-\u2015\u2212]|to|until) *(?P<end>{_TIME})")
_EXAMPLE = "such as 02:00-08:00"


@dataclass(frozen=True, slots=True)
class Hours:
    spans: tuple[tuple[time, time], ...] = ()
    """Each has its start and its end. One that ends before it starts runs past midnight."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """From `02:00-08:00`, `11pm to 6am` or several such spans with commas between."""
        typed = unicodedata.normalize("NFKC", text).lower().strip("\ufeff")
        parts = filter(None, map(str.strip, re.split(r"[,;\n]| and ", typed)))
        return cls(tuple(sorted({_span(part) for part in parts})))

    def __str__(self) -> str:
        return ", ".join(f"{start:%H:%M}-{end:%H:%M}" for start, end in self.spans)

    def __contains__(self, moment: datetime) -> bool:
        now = moment.time()
        return any(start <= now < end if start < end else not end <= now < start for start, end in self.spans)

    def next_start(self, moment: datetime) -> datetime | None:
        """When a span next begins after `moment`."""
        starts = (datetime.combine(moment.date(), start, moment.tzinfo) for start, _ in self.spans)
        return min((each if each > moment else each + timedelta(days=1) for each in starts), default=None)


def _span(text: str) -> tuple[time, time]:
    found = _SPAN.fullmatch(text)
    if found is None:
        raise ValueError(f"{text!r} is not a span of hours, {_EXAMPLE}")
    if any(mark in text for mark in ("p.m", "pm")) and re.fullmatch(r"[\d:.]+ *", found["start"]):
        raise ValueError(f"{text!r} is ambiguous: write am or pm at both ends, or use the 24-hour clock")
    start, end = _time(found["start"]), _time(found["end"])
    if start == end:
        raise ValueError(f"{text!r} starts and ends at the same time")
    return start, end


def _time(text: str) -> time:
    found = re.fullmatch(_TIME, text)
    assert found
    if found[4]:
        return time(12 if found[4] == "noon" else 0)
    hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
    if minute > 59 or not (1 <= hour <= 12 if half else (hour, minute) <= (24, 0)):
        raise ValueError(f"{text.strip()!r} is not a time of day")
    return time(hour % 12 + 12 * (half == "p") if half else hour % 24, minute)
