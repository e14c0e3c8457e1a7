"""Joins the firewall to the governor: what the kernel forwards is counted, and limited in turn."""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from monitor.governor import Governor, Side
from monitor.rationing import NOBODY, Access
from pared.net.destinations import Address
from pared.net.firewall import Firewall, FirewallError
from pared.net.firewall_rules import Limit

LONGEST_TICK = 2
log = logging.getLogger("pared")


@dataclass
class _Use:
    """One user's addresses, and what they forwarded in the last second."""

    addresses: list[Address] = field(default_factory=list)
    sizes: Counter[str] = field(default_factory=Counter)

    def limit(self, rate: float | None) -> Limit:
        """Each direction gets what the other leaves of the rate, and at least half."""
        if rate is None:
            return Limit(self.addresses, None, None)
        up, down = (max(rate / 2, rate - self.sizes[other]) for other in ("down_passed", "up_passed"))
        return Limit(self.addresses, up, down)


class ForwardedTraffic:
    def __init__(self, firewall: Firewall, governor: Governor, user_of: Callable[[str], str | None]) -> None:
        self._firewall, self._governor, self._user_of = firewall, governor, user_of
        self._ticked = asyncio.Event()
        governor.subscribers.append(lambda _report: self._ticked.set())

    async def start(self) -> None:
        await self._firewall.install()
        await self._renew({})

    async def step(self) -> None:
        """It keeps time with the governor, so that each of its seconds gets one reading."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._ticked.wait(), LONGEST_TICK)
        self._ticked.clear()
        try:
            await self._renew(await self.count())
        except FirewallError:
            log.warning("pared's nftables table was removed or changed, and is being installed again")
            await self.start()

    async def count(self) -> dict[str | None, _Use]:
        """Gives each recent user's traffic. A packet that a limit dropped has crossed only one side."""
        uses = defaultdict[str | None, _Use](_Use)
        for address, sizes in (await self._firewall.read()).items():
            use = uses[user := self._user_of(str(address))]
            use.addresses.append(address)
            use.sizes.update(sizes)
            if user is not None and sizes.total():
                client = sizes["up_offered"] + sizes["down_passed"]
                origin = sizes["up_passed"] + sizes["down_offered"]
                self._governor.count_forwarded(user, {Side.CLIENT: client, Side.ORIGIN: origin})
        return uses

    async def _renew(self, uses: dict[str | None, _Use]) -> None:
        usual, when_spent = self._governor.forwarding_rates()

        def is_slowed(user: str) -> bool:
            return self._governor.is_spent(user) or self._governor.access(user) is not Access.ALL

        def rate(user: str | None, slowed: bool) -> float | None:
            if user is None or self._governor.access(user) < Access.LIGHT:
                return 0
            return when_spent if slowed else usual

        # An address that is new in this second may be anyone's.
        for_others = _Use().limit(rate(NOBODY, any(map(is_slowed, [NOBODY, *self._governor.ledger.users]))))
        limits = [use.limit(rate(user, is_slowed(user or NOBODY))) for user, use in uses.items()]
        await self._firewall.renew([for_others, *limits])
