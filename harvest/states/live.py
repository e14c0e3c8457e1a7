"""A state rebuilt from the site as it is now, by replaying its path. The user may fire events from there."""

from collections.abc import Sequence

from harvest.jobs.terms import JobError
from harvest.states.driver import open_driver
from harvest.states.gate import Gate
from harvest.states.login import Login
from harvest.states.order import Order
from harvest.states.snapshot import Control, Snapshot
from outbound.browser import Browser
from outbound.client import FETCH_ERRORS

SECONDS = 180
MOST_EVENTS = 100


async def rebuild(
    browser: Browser,
    order: Order,
    path: Sequence[Control],
    keys: Sequence[str] = (),
    login: Login | None = None,
) -> Snapshot:
    """`keys` name further events. The rules of the crawl hold. Raises `JobError`."""
    if len(keys) > MOST_EVENTS:
        raise JobError(f"At most {MOST_EVENTS} events can be fired in a row.")
    gate = Gate(order, login)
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
        raise JobError(f"The state cannot be rebuilt: {str(error) or 'it took too long'}.") from None


def _present(shown: Snapshot | None, event: str) -> Snapshot:
    if shown is None:
        raise JobError(f"The application does not offer the event {event[:120]} here. It may have changed.")
    return shown
