from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from monitor.governor import Governor
from monitor.hours import Hours
from monitor.month_simulation import play_month
from monitor.plan import Plan
from monitor.policy import Allowance, Policy, Side
from monitor.rationing import Access
from monitor.tick import Traffic

MB, GB = 10**6, 10**9
POLICY = Policy(plan=Plan(20 * GB, billing_day=15))


class Link(Governor):
    def __init__(self, policy=POLICY, moment=datetime(2030, 4, 15, 12), **more):
        self.moment = moment
        super().__init__(policy, today=lambda: self.moment.date(), now=lambda: self.moment, **more)

    def use(self, user, size):
        self.count(user, Side.CLIENT, int(size))
        self.tick()

    def wait(self, **time):
        self.moment += timedelta(**time)
        self.tick()


def test_heavy_users_rise_first_and_lose_bulk_first():
    link = Link()
    for user in "abcd":
        link.use(user, MB)
    ranks = []
    while link.access("heavy") is Access.ALL:
        link.use("heavy", 20 * MB)
        ranks.append(link.demand("heavy").rank)
    assert sorted(ranks) == ranks and set(ranks) == {0, 1, 2, 3, 4, 5}
    assert (link.demand("a").rank, link.access("a")) == (1, Access.ALL)
    assert link.demand("heavy").reason.startswith("Your part of today's share")
    link.wait(days=1)
    assert (link.demand("heavy").rank, link.access("heavy")) == (0, Access.ALL)


def test_bulk_stops_then_tunnels_then_pages_and_the_last_day_still_has_some():
    link, seen = Link(), []
    for _ in range(29):
        while (access := link.access("ann")) is not Access.NONE:
            seen += [access] * (access not in seen)
            link.use("ann", 10 * MB)
        link.wait(days=1)
    assert seen == [Access.ALL, Access.LIGHT, Access.PAGES]
    assert link.access("ann") >= Access.LIGHT and link.bytes_left("ann") > 15 * MB


def test_a_spent_plan_stops_everyone_until_it_renews_unless_it_may_run_over():
    link = Link()
    link.use("ann", 20 * GB)
    assert link.rationing.ration("bob") == (
        Access.NONE,
        "The data plan of 20 GB is spent. It renews on 15 May.",
    )
    assert link.near_cap()
    link.configure(replace(POLICY, plan=replace(POLICY.plan, run_over=True)))
    assert link.access("bob") is Access.LIGHT
    link.wait(days=30)
    assert (link.access("ann"), link.bytes_left("ann")) == (Access.ALL, 20 * GB)


def test_limits_apply_within_a_second():
    link = Link()
    link.count("ann", Side.CLIENT, 20 * GB)
    assert link.access("ann") is Access.NONE


def test_unbilled_hours_are_neither_counted_nor_rationed():
    link = Link(replace(POLICY, unbilled=Hours.parse("13-14"), allowance=Allowance(daily=GB)))
    link.use("ann", 10 * GB)
    link.wait(hours=1)
    assert (link.access("ann"), link.demand("ann").rank, link.is_spent("ann")) == (Access.ALL, 0, False)
    link.use("ann", 50 * GB)
    link.wait(hours=1)
    assert (link.access("ann"), link.bytes_left("bob"), link.ledger.link.month) == (Access.NONE, GB, 10 * GB)


def test_a_spent_allowance_has_an_end():
    link, seen = Link(Policy(allowance=Allowance(monthly=GB))), []
    for size in (1000, 100, 1000):
        link.use("ann", size * MB)
        seen.append(link.access("ann"))
    assert seen == [Access.ALL, Access.PAGES, Access.NONE]
    assert (link.access("bob"), link.download_room("bob")) == (Access.ALL, 1100 * MB)


def test_a_source_that_measures_the_whole_link_decides_what_is_used():
    link = Link()
    link.count("ann", Side.CLIENT, 3 * MB)
    link.tick(Traffic(10 * MB))
    assert (link.ledger.link.today, link.ledger.used("ann").today) == (10 * MB, 3 * MB)


@pytest.mark.parametrize(("users", "reader", "seed"), [(15, 0.07, 0), (1, 0.2, 1), (200, 0.07, 2)])
def test_a_month_of_five_times_the_plan(users, reader, seed):
    pages = [[3e6, 1e6, 0.9e6, 0.6e6, 0.5e6, reader * 1e6]]
    days = play_month(pages, users, POLICY, 5, datetime(2030, 4, 20).date(), seed)
    assert 4.5 < sum(day.wanted for day in days) / POLICY.plan.size < 5.5
    assert 0.9 <= sum(day.used for day in days) / POLICY.plan.size <= 1
    assert days[-1].pages.total() > 20 * days[-1].refused
