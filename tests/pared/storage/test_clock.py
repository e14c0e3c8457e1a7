"""What is stored outlasts a clock that jumps."""

import asyncio
import time
from contextlib import closing, suppress
from datetime import date, timedelta

import pytest

from extractors.levels import Ladder
from monitor.governor import Side
from monitor.ledger import Ledger
from pared.config import Config
from pared.portal.controls import Controls
from pared.portal.limits import Limits
from pared.services.fetch_plans import lesson_store
from pared.services.jobs import foreground as command_jobs
from pared.services.jobs import host_throttle, job_store
from pared.services.jobs.environment import held, hold
from pared.services.site_index import map_history
from pared.storage.clock import PROBATION_SECONDS, Calendar
from pared.storage.database import Database
from pared.users import usage
from pared_cli.traffic_monitor import make_governor
from tests.clock import DAY, IN_1972, YEAR, Clock


@pytest.fixture
def clock(monkeypatch):
    clock = Clock(monkeypatch)
    clock.wait(time.mktime((date.today() + timedelta(1)).timetuple()) + DAY / 2 - time.time())  # To noon.
    return clock


@pytest.fixture
def database(tmp_path):
    with closing(Database.in_folder(tmp_path)) as opened:
        yield opened


@pytest.mark.parametrize("jump", [DAY, 40 * DAY, 30 * YEAR, -50 * YEAR])
def test_an_allowance_stays_spent_through_a_jump_and_back(clock, database, monkeypatch, jump):
    monkeypatch.setattr("pared.portal.controls.SAVE_EVERY", 0)
    governor = make_governor(Config())
    controls = Controls(governor, database, Ladder(), Limits(daily_allowance=1000))

    async def rank_after_saving():
        governor.tick()
        with suppress(TimeoutError):
            await asyncio.wait_for(controls.run(), 0.2)
        await controls.save()
        return governor.demand("ann").rank

    async def main():
        governor.count("ann", Side.CLIENT, 1000)
        assert await rank_after_saving() == 5
        clock.jump(jump)
        assert await rank_after_saving() == 5
        clock.correct()
        assert await rank_after_saving() == 5
        clock.wait(DAY)
        assert await rank_after_saving() == 0

    asyncio.run(main())


def test_the_calendar_follows_a_jump_that_lasts_and_the_correction_of_it(clock):
    calendar, today = Calendar(), date.today()
    clock.jump(10 * DAY)
    assert calendar.today() == today
    clock.wait(PROBATION_SECONDS)
    assert calendar.today() == today + timedelta(10)
    clock.correct()
    assert calendar.today() == today


@pytest.mark.parametrize("at_start", [IN_1972, 100 * YEAR])
def test_the_calendar_follows_the_correction_of_a_wrong_start_at_once(clock, at_start):
    today = date.today()
    clock.set(at_start)
    calendar = Calendar()
    clock.correct()
    assert calendar.today() == today


def use_everything(session, owner):
    ledger = Ledger(date.today())
    ledger.add_response(owner, "page", 2, 1)
    usage.add(session, ledger.take())
    usage.forget_old(session)
    map_history.record(session, owner, "http://a.test/", "A")
    lesson_store.create(session, owner, "Lesson", {}, {})
    command_jobs._begin(session, "crawl", {"for": owner})


def kept_of_ann(session):
    return [
        "ann" in [row.name for row in usage.saved(session, "owner", date.min)],
        session.query(map_history.SeenMap).filter_by(trail="ann").count() == 1,
        bool(lesson_store.owned(session, "ann")),
        {"for": "ann"} in [job.parameters for job in job_store.owned(session, job_store.COMMAND_LINE)],
    ]


@pytest.mark.parametrize("earlier_days", [0, 10])
def test_old_records_go_only_once_the_date_has_held_for_a_week(clock, database, earlier_days):
    clock.wait(-(earlier_days + 2) * DAY)  # A job takes its time from the real clock.
    for _ in range(earlier_days):
        database.call(use_everything, "bob")
        clock.wait(DAY)
    database.call(use_everything, "ann")
    clock.jump(5 * YEAR)
    for _ in range(6):
        database.call(use_everything, "bob")
        assert database.call(kept_of_ann) == [True] * 4
        clock.wait(DAY)
    database.call(use_everything, "bob")
    assert database.call(kept_of_ann) == [False] * 4


def test_what_was_reserved_before_the_clock_went_back_does_not_hold_up_jobs(clock, database):
    clock.jump(YEAR)
    job = database.call(job_store.create, "crawl", "ann", "ann", "", {})
    database.call(job_store.claim, job.id, "gone 1 x")
    database.call(host_throttle.take, "a.test", 1)
    database.call(hold, 15)
    assert database.call(held) and not database.call(job_store.offer)
    clock.correct()
    assert database.call(job_store.offer) == [job.id]
    assert database.call(host_throttle.take, "a.test", 1) == 0
    assert not database.call(held)
