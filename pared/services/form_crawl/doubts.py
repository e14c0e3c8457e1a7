"""Whether an answer can be believed as it is, or should be asked for again."""

from collections.abc import Sequence
from dataclasses import dataclass

from extractors.dom.pagination.page_numbers import is_same_list
from pared.services.form_crawl.answers import OUTAGE_MESSAGE, Answer, Empty
from pared.services.form_crawl.checkpoints import PageNote
from pared.services.form_crawl.evidence import Reply
from pared.services.jobs.polite_client import PASSING, TRIES


@dataclass(frozen=True, slots=True)
class Doubt:
    tries: int = 1
    """How often to ask in all."""
    failure: str = ""
    """If the answer stays the same, it is taken for this error."""


def doubt_first_page(answer: Answer, status: int, confirmed: set[str], has_results: bool) -> Doubt:
    """`confirmed` are the words of pages without records that came again when they were asked for again."""
    if answer.reply is Reply.ERROR:
        is_odd = has_results and status >= 400 and status not in PASSING
        return Doubt(TRIES if answer.message == OUTAGE_MESSAGE else 2 if is_odd or status == 404 else 1)
    if answer.loose and len(answer.records) <= 2 and not has_results:
        return Doubt(2)
    is_known = answer.empty is Empty.BLANK and answer.message in confirmed
    return Doubt(2 if answer.empty in (Empty.BLANK, Empty.NOT_FOUND) and not is_known else 1)


def doubt_later_page(
    answer: Answer, status: int, before: Sequence[PageNote], page_size: int, urls: tuple[str, str]
) -> Doubt:
    """A page that the one before it linked to. `urls` are the addresses of the two.

    Some sites link to a next page even from their last. A stated total or a page that is not full shows it.
    """
    if answer.reply is Reply.RECORDS:
        return Doubt()
    total, read = before[0].total, sum(note.read for note in before)
    is_over = read >= total if total else before[-1].read < page_size
    if answer.reply is Reply.ERROR:
        return Doubt(1 if status in PASSING or not status else TRIES)
    if is_over:
        return Doubt()
    if total or answer.empty is Empty.NOT_FOUND or (answer.empty is not Empty.STATED and is_same_list(*urls)):
        # A site that gives only so many of the records that it states may go on linking to more.
        is_capped = answer.empty is Empty.STATED
        what = "is not found" if answer.empty is Empty.NOT_FOUND else "has no records"
        return Doubt(2) if is_capped else Doubt(TRIES, f"The site links to a next page that {what}.")
    return Doubt(2)
