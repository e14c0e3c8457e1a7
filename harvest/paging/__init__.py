"""The next page of a list.

A link must both say that it leads on and look like part of a pager: articles, months and slides have "next" too.
"""

import re
from dataclasses import dataclass

from harvest.forms import Request
from harvest.pager_words import Says
from harvest.paging import addresses
from harvest.paging.data import next_in_data
from harvest.paging.leads import Lead, Leads
from harvest.paging.numbers import numbered_next
from harvest.paging.signs import Sign, sign_of
from harvest.parsed import Parsed

_ENOUGH = 2.5
_LINK_HEADER = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel\s*=\s*"?(?:[^";<]*\s)?next\b""", re.I)


@dataclass(frozen=True, slots=True)
class Turn:
    onward: Request | None = None
    """What a crawl asks for to see more: also by page number, "older posts" or "load more"."""
    called_next: Request | None = None
    """What the page itself calls next. On a blog that is the newer posts, which a crawl has seen."""


def find_next(page: Parsed, sent: Request | None = None) -> Request | None:
    """`sent` is the request that the page answered, which matters if it was a POST."""
    return find_turn(page, sent).onward


def find_turn(page: Parsed, sent: Request | None = None) -> Turn:
    here = sent if sent and sent.method != "GET" else Request("GET", page.url)
    given = next_in_data(page, here) if page.data is not None else None
    if not given and (header := _LINK_HEADER.search(page.link)):
        given = Request("GET", page.absolute(header[1]))
    if given:
        return Turn(given, given) if _leaves(here, given) else Turn()
    leads = Leads(page)
    numbered = numbered_next(leads, here)
    signed = [
        (sign.strength + _likeness_to_paging(lead, here, numbered), sign, lead)
        for element in leads.elements()
        if (sign := sign_of(element)) and (lead := leads.of(element)) and _leaves(here, lead.request)
    ]
    likely = sorted((each for each in signed if each[0] >= _ENOUGH), key=lambda each: -each[0])
    called = next((lead.request for _, sign, lead in likely if _is_called_next(sign, lead)), None)
    onward = next((lead.request for _, sign, lead in likely if _leads_on(sign, lead, here)), None)
    if not onward and numbered and _leaves(here, numbered.request):
        onward = numbered.request
    return Turn(onward or next(leads.menus(), None), called)


def _leaves(here: Request, there: Request) -> bool:
    is_here = there.body == here.body and addresses.plain(there.url) == addresses.plain(here.url)
    return not is_here and addresses.is_same_site(here.url, there.url)


def _likeness_to_paging(lead: Lead, here: Request, numbered: Lead | None) -> float:
    request = lead.request
    move = addresses.step(here, request)
    is_numbered = numbered is not None and addresses.plain(numbered.request.url) == addresses.plain(
        request.url
    )
    same_path = request.url.partition("?")[0] == here.url.partition("?")[0]
    return (
        2 * is_numbered
        + lead.in_pager
        + (1 if move is not None or addresses.has_cursor(request) else 0)
        + 0.5 * (move == 1)
        + (
            0.5
            if same_path or request.body is not None or addresses.differs_in_numbers(here.url, request.url)
            else 0
        )
    )


def _is_called_next(sign: Sign, lead: Lead) -> bool:
    if sign.says in (Says.OLDER, Says.NEWER):
        return sign.points > 0 or (sign.says is Says.NEWER and not sign.points)
    return sign.says is Says.NEXT and sign.points >= 0 and lead.element.tag != "link"


def _leads_on(sign: Sign, lead: Lead, here: Request) -> bool:
    """A rising page number outweighs the words: some blogs call page 2 "previous entries"."""
    move = addresses.step(here, lead.request)
    if sign.says is Says.PREVIOUS:
        return move == 1 and addresses.page_numbers(lead.request).get("", 0) > 1
    is_back = move is not None and move < 0 and not addresses.has_cursor(lead.request)
    return sign.says in (Says.NEXT, Says.OLDER, Says.MORE) and not is_back
