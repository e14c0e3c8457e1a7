"""A state rebuilt from the site as it is now, by replaying its path. The user may fire events from there."""

from collections.abc import Sequence

from pared.net.browser import Browser
from pared.net.client import FETCH_ERRORS, describe_failure
from pared.services.ajax.driver import open_driver
from pared.services.ajax.login import Login
from pared.services.ajax.parameters import CrawlParameters
from pared.services.ajax.request_filter import RequestFilter
from pared.services.ajax.snapshot import Control, Snapshot
from pared.services.jobs.environment import JobError

SECONDS = 180
MOST_EVENTS = 100


async def rebuild(
    browser: Browser,
    order: CrawlParameters,
    path: Sequence[Control],
    keys: Sequence[str] = (),
    login: Login | None = None,
) -> Snapshot:
    """`keys` name further events. The rules of the crawl hold. Raises `JobError`."""
    if len(keys) > MOST_EVENTS:
        raise JobError(f"At most {MOST_EVENTS} events can be fired in a row.")
    gate = RequestFilter(order, login)
    try:
        async with open_driver(browser, order, gate, login, SECONDS) as driver:
            if login or path[0].href != order.url:
                await driver.load(order.url)
            shown = await driver.load(path[0].href)
            for step in path[1:]:
                shown = _present(await driver.fire(step), f"{step.event} on “{step.label or step.place}”")
            for key in keys:
                shown = _present(await driver.fire(shown.by_key[key]) if key in shown.by_key else None, key)
                if gate.wanted:
                    shown, gate.wanted = await driver.load(gate.wanted), ""
            return shown
    except FETCH_ERRORS as error:
        raise JobError(f"The state cannot be rebuilt: {describe_failure(error)}.") from None


def _present(shown: Snapshot | None, event: str) -> Snapshot:
    if shown is None:
        raise JobError(f"The application does not offer the event {event[:120]} here. It may have changed.")
    return shown
