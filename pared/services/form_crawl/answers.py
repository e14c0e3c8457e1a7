"""Reads one answer to a query: records, a further form, or only a message."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from urllib.parse import urlsplit

from extractors.dom.page import Page
from extractors.dom.text import lines_of
from extractors.wrappers import ChangedError, Wrapper, apply_wrapper
from pared.net.client import Fetched
from pared.services.form_crawl.evidence import Reply
from pared.services.jobs.environment import JobError
from pared.services.jobs.job_store import Row
from pared.services.scraping.forms import Form, Request, best_form, find_forms
from pared.services.scraping.pagination import find_next
from pared.services.scraping.records import Listing, Record, Shape, find_records
from pared.services.scraping.records.boilerplate import SEPARATORS
from pared.services.scraping.records.pieces import Piece, pieces_of
from pared.services.scraping.records.wrapped import wrapped_rows
from pared.services.scraping.responses import OUTAGE, is_outage, is_readable, parsed

COMPLAINT = re.compile(
    r"\b((is|are) required|required field|please (enter|fill|select|choose|provide|specify|type|refine)"
    r"|must (enter|be|select|choose|provide|specify|fill)|too (short|many)|at least \w+ (char|letter)"
    r"|expired|invalid|an error|bitte (geben|wählen|füllen)|pflichtfeld|veuillez|obligatoire|obb?ligatori[oa]"
    r"|obrigatóri[oa]|verplicht|введите|обязательн)|必填|请输入|入力してください",
    re.I,
)
OUTAGE_MESSAGE = f"{OUTAGE.capitalize()}."
_FEW = 3


class Empty(StrEnum):
    """How an answer comes to have no records."""

    STATED = "stated"
    REFUSED = "refused"
    """It complains of the query."""
    NOT_FOUND = "not found"
    BLANK = "blank"
    """It gives no reason that is understood here."""


@dataclass(frozen=True, slots=True)
class Backdrop:
    """What the page of the form holds. The same things in an answer are no part of that answer."""

    url: str = ""
    forms: tuple[str, ...] = ()
    lines: frozenset[str] = frozenset()
    records: frozenset[str] = frozenset()

    @classmethod
    def of(cls, page: Page, forms: list[Form]) -> "Backdrop":
        records = frozenset(record.text for record in find_records(page).records)
        return cls(page.url, tuple(map(signature, forms)), frozenset(_lines(page)), records)


@dataclass(slots=True)
class Learnt:
    """What the answers so far have shown about the site."""

    shape: Shape | None = None
    further: set[str] = field(default_factory=set)
    """The signatures of forms that answers led to."""

    def take(self, answer: "Answer") -> None:
        self.shape = answer.shape or self.shape
        if answer.further:
            self.further.add(signature(answer.further))


@dataclass(slots=True)
class Answer:
    reply: Reply
    message: str = ""
    records: list[tuple[Record, Row]] = field(default_factory=list)
    pieces: list[list[Piece]] = field(default_factory=list)
    """What each record is made of, unless it has its columns already."""
    loose: bool = False
    """Whether the records are only text between separator tags."""
    total: int | None = None
    shape: Shape | None = None
    next: Request | None = None
    forms: list[Form] = field(default_factory=list)
    further: Form | None = None
    backdrop: Backdrop | None = None
    """The backdrop of the further form."""
    empty: Empty | None = None


def signature(form: Form) -> str:
    """The same for a form and its copy above the results."""
    return " ".join(sorted(each.name for each in form.fields if each.type != "hidden"))


def read_answer(
    got: Fetched, sent: Request, backdrop: Backdrop, learnt: Learnt, wrapper: Wrapper | None, first: bool
) -> Answer:
    """Forms are looked for only on a query's `first` page."""
    if not is_readable(got):
        return Answer(Reply.NOTHING, f"The answer is {got.media_type}, not a page.", empty=Empty.BLANK)
    page, shape = parsed(got), learnt.shape
    listing, forms = find_records(page, shape), find_forms(page) if first else []
    records = listing.records
    if not (listing.structured and len(records) >= (1 if shape else _FEW)) and is_outage(page):
        return Answer(Reply.ERROR, OUTAGE_MESSAGE)
    if not listing.structured and (len(backdrop.records) <= _FEW or _path(page.url) != _path(backdrop.url)):
        records = [record for record in records if record.text not in backdrop.lines]
    doubtful = not listing.structured or len(records) < _FEW or {r.text for r in records} <= backdrop.records
    news = [line for line in _lines(page) if line not in backdrop.lines] if doubtful else []
    texts = [record.text for record in records] if listing.structured else []
    complaint = next(
        (n for n in news if len(n) < 200 and COMPLAINT.search(n) and not any(n in t for t in texts)), ""
    )
    if not (listing.structured and len(records) >= (1 if shape else _FEW)) and not listing.says_empty:
        # Once a site has shown records, a page without any is an empty result, whatever forms it has.
        others = (form for form in forms if not shape or signature(form) in learnt.further)
        further = best_form(form for form in others if signature(form) not in backdrop.forms)
        if further:
            behind = Backdrop.of(page, forms)
            known = Backdrop(page.url, behind.forms + backdrop.forms, behind.lines, behind.records)
            return Answer(Reply.FORM, forms=forms, further=further, backdrop=known)
    if not records or (complaint and not (shape and listing.structured) and len(news) < 4 * _FEW):
        empty = Empty.STATED if listing.says_empty else Empty.REFUSED if complaint else Empty.BLANK
        return Answer(Reply.NOTHING, complaint or " ".join(news)[:200], forms=forms, empty=empty)
    following = find_next(page, sent)
    rows = _wrapped(wrapper, page, listing) if wrapper else [(record, record.row()) for record in records]
    is_raw = not wrapper and len(listing.items) == len(records) and not any(each.fields for each in records)
    pieces = [pieces_of(item, page) for item in listing.items] if is_raw else []
    return Answer(
        Reply.RECORDS,
        "",
        rows,
        pieces,
        not listing.structured,
        listing.total,
        listing.shape,
        following,
        forms,
    )


def _wrapped(wrapper: Wrapper, page: Page, listing: Listing) -> list[tuple[Record, Row]]:
    try:
        found = wrapped_rows(wrapper, apply_wrapper(wrapper, page.tree, page.url), page, listing)
        return [(each.record, each.row) for each in found]
    except ChangedError as error:
        raise JobError(f"The wrapper does not fit the site's results: {error}") from None


def _lines(page: Page) -> list[str]:
    return list(lines_of(page.body, ends=SEPARATORS))


def _path(url: str) -> str:
    return urlsplit(url).path
