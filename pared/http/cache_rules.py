"""The rules of RFC 9111 and RFC 5861, as functions of headers and time. Header names are in lower case.

pared is a shared cache, with a private one for each user beside it. It is stricter than the RFC about what is
shared, since many origins do not mark what is personal.
"""

import calendar
import re
import time
from collections.abc import Mapping
from datetime import datetime
from enum import Enum, auto

type Headers = Mapping[str, str]

LONGEST = 2**31
HEURISTIC_LIMIT = 86400
STORED_AT = "pared-stored"
"""Marks a stale copy that stands in for an origin which is away. Its value is the copy's date."""
UNFRAMED = "pared-unframed"
"""Marks a response that only the end of its connection delimits, so that nothing shows it to be whole."""
_CACHEABLE_BY_DEFAULT = frozenset({200, 203, 204, 206, 300, 301, 308, 404, 405, 410, 414, 501})
_UNDERSTOOD = _CACHEABLE_BY_DEFAULT | {302, 303, 307, 400, 403, 500, 502, 503, 504}
_NEVER_STORED = frozenset({304, 401, 407, 412, 416, 428, 429, 431, 511})
"""These are about one request or one client, not about the resource."""
_NEVER_STALE = ("no-cache", "must-revalidate", "proxy-revalidate", "s-maxage")
_ORDINARY = re.compile(
    r"accept(-.*)?|sec-.*|if-.*|(proxy-)?connection|host|user-agent|referer|origin|via|cache-control|pragma"
    r"|priority|te|dnt|save-data|upgrade-insecure-requests|content-length|keep-alive|range"
    # Updaters and media players number their requests with these.
    r"|ms-cv|x-playback-session-id|traceparent|tracestate"
)
_DIRECTIVE = re.compile(r'([^\s,="]+)(?:\s*=\s*(?:"((?:\\.|[^"\\])*)"|([^\s,]*)))?')
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAY, _MONTH = "(?:mon|tue|wed|thu|fri|sat|sun)", f"(?P<month>{'|'.join(_MONTHS)})"
_CLOCK = r"(?P<hour>\d\d):(?P<minute>\d\d):(?P<second>\d\d)"
_DATES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"{_DAY}, (?P<day>\d\d) {_MONTH} (?P<year>\d{{4}}) {_CLOCK} gmt",
        rf"{_DAY}[a-z]{{0,3}}day, (?P<day>\d\d)-{_MONTH}-(?P<year>\d\d) {_CLOCK} gmt",
        rf"{_DAY} {_MONTH} (?P<day>[ \d]\d) {_CLOCK} (?P<year>\d{{4}})",
    )
]


class Audience(Enum):
    """For whom a response may be kept."""

    NOBODY = auto()
    USER = auto()
    EVERYONE = auto()


def directives(headers: Headers) -> dict[str, str]:
    found = _DIRECTIVE.findall(headers.get("cache-control", "").lower())
    return {name: quoted or plain for name, quoted, plain in reversed(found)}


def credentials(request: Headers) -> set[str]:
    """Any header that browsers do not send to everyone may be a key, or may bend the answer for others."""
    return {name for name in request if not _ORDINARY.fullmatch(name)}


def has_credentials(request: Headers) -> bool:
    return not all(map(_ORDINARY.fullmatch, request))


def is_marked_shared(response: Headers) -> bool:
    said = directives(response)
    return ("public" in said or "s-maxage" in said) and "private" not in said


def is_static(response: Headers) -> bool:
    """Whether it is a kind of file that is the same for a visitor who is logged in."""
    kinds = ("image/", "font", "css", "javascript", "video/", "audio/")
    return any(word in response.get("content-type", "").lower() for word in kinds)


def audience(request: Headers, response: Headers) -> Audience:
    said, is_marked = directives(response), is_marked_shared(response)
    if ("no-store" in said and "must-understand" not in said) or "no-store" in directives(request):
        return Audience.NOBODY
    unusual = credentials(request) - ({"cookie", "authorization"} if is_marked else set())
    # A page that begins a session needs its cookie, which is never stored. A picture does as well without.
    begins_session = "set-cookie" in response and not (is_marked and is_static(response))
    return Audience.USER if "private" in said or unusual or begins_session else Audience.EVERYONE


def is_private(request: Headers, response: Headers) -> bool:
    return audience(request, response) is not Audience.EVERYONE


def may_store(status: int, request: Headers, response: Headers) -> bool:
    """For the `audience` that it has."""
    said = directives(response)
    if status < 200 or status in _NEVER_STORED or ("must-understand" in said and status not in _UNDERSTOOD):
        return False
    if STORED_AT in response or UNFRAMED in response or "*" in varies_on(response):
        return False
    is_allowed = "expires" in response or not said.keys().isdisjoint(("public", "max-age", "s-maxage"))
    return (is_allowed or status in _CACHEABLE_BY_DEFAULT) and audience(
        request, response
    ) is not Audience.NOBODY


def varies_on(response: Headers) -> list[str]:
    return sorted(set(response.get("vary", "").lower().replace(",", " ").split()))


def lifetime(response: Headers, received: float, *, in_browser: bool = False) -> float:
    """The age at which a response goes stale. Only a browser guesses that for a page."""
    said = directives(response)
    if "no-cache" in said or (not said and "no-cache" in response.get("pragma", "").lower()):
        return 0
    for name in ("max-age",) if in_browser else ("s-maxage", "max-age"):
        if name in said:
            return _seconds(said[name])
    date = parse_date(response.get("date", "")) or received
    if "expires" in response:
        return max(0, (parse_date(response["expires"]) or 0) - date)
    modified = parse_date(response.get("last-modified", ""))
    if modified is None or ("html" in response.get("content-type", "") and not in_browser):
        return 0
    return min(max(0, date - modified) / 10, HEURISTIC_LIMIT)


def age(response: Headers, received: float, now: float) -> float:
    """Of a list in `Age` the first member counts, and one that is no number is ignored (section 5.1)."""
    apparent = received - (parse_date(response.get("date", "")) or received)
    stated = _seconds(response.get("age", "").partition(",")[0].strip())
    return max(apparent, stated) + max(0, now - received)


def seconds_left(response: Headers, received: float, now: float, *, in_browser: bool = False) -> float:
    """For how long it stays fresh or, below zero, has been stale."""
    return lifetime(response, received, in_browser=in_browser) - age(response, received, now)


def insists(request: Headers, current_age: float = 0) -> bool:
    """Whether the request wants the origin asked about a copy of this age, as a reload does."""
    asked = directives(request)
    is_too_old = "max-age" in asked and current_age >= _seconds(asked["max-age"])
    return is_too_old or refuses_copies(request)


def refuses_copies(request: Headers) -> bool:
    """Whether it takes nothing that the origin has not just confirmed, as a forced reload does."""
    asked = directives(request)
    has_pragma = not asked and "no-cache" in request.get("pragma", "").lower()
    return has_pragma or "no-cache" in asked or "no-store" in asked


def is_fresh(
    request: Headers, response: Headers, received: float, now: float, *, in_browser: bool = False
) -> bool:
    """Whether it is fresh enough for this request, which may ask for more or be content with less."""
    if received > now + 2:
        return False  # The clock was set back, so the age is unknown. Machines may differ by a little.
    if insists(request, age(response, received, now)):
        return False
    asked, left = directives(request), seconds_left(response, received, now, in_browser=in_browser)
    if "max-stale" in asked and may_be_stale(response):
        left += _seconds(asked["max-stale"]) if asked["max-stale"] else LONGEST
    return left > _seconds(asked.get("min-fresh", "0"))


def may_be_stale(response: Headers) -> bool:
    """Whether it may ever be used after it has gone stale without the origin's word (section 4.2.4)."""
    return directives(response).keys().isdisjoint(_NEVER_STALE)


def may_revalidate_later(request: Headers, response: Headers, received: float, now: float) -> bool:
    """Whether `stale-while-revalidate` lets it be used while the origin is being asked."""
    grace = _seconds(directives(response).get("stale-while-revalidate", ""))
    is_in_time = grace > 0 and received <= now and seconds_left(response, received, now) + grace > 0
    is_wanted = "min-fresh" not in directives(request) and not insists(request, age(response, received, now))
    return is_in_time and is_wanted and may_be_stale(response)


def outage_seconds(response: Headers) -> int:
    """For how long after going stale it may stand in for an origin that is away."""
    if not may_be_stale(response):
        return 0
    said = directives(response)
    return _seconds(said["stale-if-error"]) if "stale-if-error" in said else LONGEST


def accepts_stand_in(request: Headers, current_age: float, *, is_document: bool) -> bool:
    """A page shows its date, so it stands in at a reload too. A program that asks for news gets the error."""
    return not (refuses_copies(request) if is_document else insists(request, current_age))


def is_outage(status: int, stored: Headers) -> bool:
    """Whether an answer says that the origin is away. A 500 may be the origin's own word on the request."""
    return status in (502, 503, 504) or (status == 500 and "stale-if-error" in directives(stored))


def parse_date(text: str) -> float | None:
    """Only the three formats of RFC 9110 are dates, in any case. An `Expires` in another has passed."""
    found = next(filter(None, (pattern.fullmatch(text.strip().lower()) for pattern in _DATES)), None)
    if found is None:
        return None
    year, day, hour, minute, second = (
        int(found[name]) for name in ("year", "day", "hour", "minute", "second")
    )
    if len(found["year"]) == 2:
        latest = time.gmtime().tm_year + 50
        year = latest - (latest - year) % 100
    try:
        moment = datetime(year, _MONTHS.index(found["month"]) + 1, day, hour, minute, min(second, 59))
    except ValueError:
        return None
    return calendar.timegm(moment.timetuple())


def _seconds(text: str) -> int:
    return min(int(text.lstrip("0")[:11] or 0), LONGEST) if text.isascii() and text.isdigit() else 0
