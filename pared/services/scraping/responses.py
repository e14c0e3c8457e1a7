"""Parses the responses that crawls and plans fetch."""

import json
import re

from extractors.dom.page import Page, parse_response
from extractors.dom.text import lines_of
from extractors.dom.visibility import is_unseen
from pared.net.client import Fetched
from pared.services.scraping.records.boilerplate import is_margin

OUTAGE = "the site says that it is unavailable"
_SAYS_OUTAGE = re.compile(
    r"\bback (soon|shortly|in a|online)|\bright back\b|(for|under|undergoing|scheduled) maintenance"
    r"|maintenance mode|temporar\w+ (unavailable|down|offline|error)|service (is )?unavailable"
    r"|try again (later|shortly|in a)|too many requests|(server|site) is (too )?(busy|overloaded|down)"
    r"|something went wrong|internal server error|bad gateway|database (error|connection)"
    r"|wartungs(arbeiten|modus)|später (erneut|noch)|en maintenance|réessayer plus tard|en mantenimiento"
    r"|de nuevo más tarde|em manutenção|in manutenzione|технические работы|попробуйте позже"
    r"|维护中|メンテナンス中",
    re.I,
)
_LONGEST_NOTICE, _MOST_LINES = 400, 5


def parsed(got: Fetched) -> Page:
    page = parse_response(
        got.body, got.url, got.media_type or "text/html", got.charset, got.headers.get("link", "")
    )
    if page.data is not None:  # Python reads half characters and NaN, which no strict reader of JSON does.
        whole = json.dumps(page.data, ensure_ascii=False).encode(errors="replace")
        page.data = json.loads(whole, parse_constant=lambda _name: None)
    return page


def is_readable(got: Fetched) -> bool:
    return not got.media_type or got.media_type.endswith(("html", "html+xml", "json"))


def is_outage(page: Page) -> bool:
    """Whether a page, whatever its status, holds nothing but a short notice such as "back soon"."""
    if page.data is not None:
        return False
    lines: list[str] = []
    for line in lines_of(page.body, lambda element: is_unseen(element) or is_margin(element)):
        lines.append(line)
        if len(lines) > _MOST_LINES or sum(map(len, lines)) > _LONGEST_NOTICE:
            return False
    return any(map(_SAYS_OUTAGE.search, lines))
