"""The next page of a list."""

from harvest.forms import Request
from harvest.paging.words import Says, says
from harvest.parsed import Parsed


def find_next(page: Parsed, sent: Request | None = None) -> Request | None:
    if isinstance(page.data, dict):
        return Request("GET", page.absolute(page.data["next"])) if page.data.get("next") else None
    for link in page.tree.select("a[href]"):
        if link.attr("rel") == "next" or says(link.attr("title") or link.text) is Says.NEXT:
            return Request("GET", page.absolute(link.attr("href") or ""))
    return None
