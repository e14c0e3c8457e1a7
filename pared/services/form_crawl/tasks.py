"""What the page that starts a crawl has a worker process read from a foreign page."""

from extractors.dom.page import parse_response
from pared.services.form_crawl.filling import slips
from pared.services.form_crawl.opening import chosen_form
from pared.services.form_crawl.parameters import CrawlParameters
from pared.services.scraping.forms import find_forms


def first_slip(body: bytes, url: str, charset: str | None, order: CrawlParameters) -> str:
    """A question about a value or a field's name that seems to be misspelt, or nothing."""
    form = chosen_form(find_forms(parse_response(body, url, "text/html", charset)), order)
    return next(slips(form, order.values, names=True), "") if form else ""
