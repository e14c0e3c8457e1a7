"""Opens the page that the user named, and picks its form."""

from extractors.dom.page import Page
from pared.services.form_crawl import scripted
from pared.services.form_crawl.answers import OUTAGE_MESSAGE, Backdrop
from pared.services.form_crawl.checkpoints import Start
from pared.services.form_crawl.parameters import CrawlParameters
from pared.services.jobs.environment import JobError
from pared.services.jobs.job import Job
from pared.services.jobs.polite_client import TRIES, PoliteClient
from pared.services.scraping.forms import Form, best_form, find_forms
from pared.services.scraping.pagination import find_next
from pared.services.scraping.records import find_records
from pared.services.scraping.responses import is_outage, is_readable, parsed


async def open_page(job: Job, web: PoliteClient, order: CrawlParameters) -> Start:
    for tried in range(1, TRIES + 1):
        got = await web.fetch(order.url)
        is_down = got.status < 400 and is_readable(got) and is_outage(parsed(got))
        if not (is_down or got.status == 404) or tried == TRIES:
            break
        await web.back_off(order.url, tried)
    if is_down:
        raise JobError(OUTAGE_MESSAGE)
    if got.status >= 400:
        raise JobError(f"The site answered {got.status} when asked for {order.url}.")
    if not is_readable(got):
        raise JobError(f"{order.url} is {got.media_type}, not a page.")
    page = parsed(got)
    forms = find_forms(page)
    wanted = scripted.is_needed(page, chosen_form(forms, order)) if order.scripts is None else order.scripts
    rendered = await scripted.render(job, web, got, required=bool(order.scripts)) if wanted else None
    if rendered:
        forms = find_forms(rendered)
    form = chosen_form(forms, order)
    if form is None and (order.form is not None or not _is_listing(page, forms)):
        has = "; ".join(f"{each.index}: {each.kind}" for each in forms[:30]) or "none"
        lacks = "no search form" if order.form is None else f"no form {order.form}"
        advice = (
            " Its scripts may make one, but Chromium is missing or failed." if wanted and not rendered else ""
        )
        raise JobError(f"The page has {lacks}. Its forms: {has}.{advice}")
    return Start(form=form, backdrop=Backdrop.of(page, forms), unscripted=wanted and not rendered)


def chosen_form(forms: list[Form], order: CrawlParameters) -> Form | None:
    if order.form is None:
        return best_form(forms)
    return forms[order.form] if order.form < len(forms) else None


def _is_listing(page: Page, forms: list[Form]) -> bool:
    """Whether the page is a list of records in its own right."""
    listing = find_records(page)
    is_long = bool(listing.total or find_next(page))
    return bool(listing.records) and listing.structured and (is_long or not forms)
