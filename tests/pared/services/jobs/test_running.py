import asyncio
import time

import pytest
from sqlalchemy import update

from pared.services.jobs import environment, job_store, lifecycle
from pared.services.jobs.environment import JobError, Quota
from pared.services.jobs.job_store import LostError, State, StoredJob
from pared.services.jobs.runner import TRIES, release_orphans, run_job
from tests.pared.services.jobs.bench import Bench


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path, requests=3)


@pytest.fixture
def job_of(bench, monkeypatch):
    def add(run):
        monkeypatch.setattr("pared.services.jobs.runner.job_function", lambda _kind: run)
        return bench.add("trial")

    return add


def test_a_job_goes_on_from_its_checkpoint_with_the_answer(bench, job_of):
    async def run(job):
        if job.checkpoint is None:
            await job.save("asked", [{"n": 0}, {"n": 1}], shelves={"notes": [{"a": 1}]})
            job.ask("Which?")
        await job.save("end", [job.answer["values"], *job.saved("notes")], revised={0: {"n": "new"}})

    job = bench.run(job_of(run))
    assert (job.state, job.question) == ("waiting", {"text": "Which?"})
    job = bench.answer(job, n=2)
    assert (job.state, job.rows, job.checkpoint) == ("done", 4, None)
    assert job.results == [{"n": "new"}, {"n": 1}, {"n": 2}, {"a": 1}]
    assert not list(job_store.all_rows(bench.database, job.id, "notes"))


@pytest.mark.parametrize(
    ("error", "note"), [(JobError("No luck."), "No luck."), (KeyError("secret"), "KeyError")]
)
def test_a_failure_keeps_the_rows_and_says_why(bench, job_of, error, note):
    async def run(job):
        await job.save(1, [{"n": 1}])
        raise error

    job = bench.run(job_of(run))
    assert (job.state, job.results) == ("failed", [{"n": 1}])
    assert note in job.note and "secret" not in job.note


def test_rows_and_checkpoint_are_saved_together_or_not_at_all(bench, job_of):
    def fail(_session):
        raise ValueError

    async def run(job):
        await job.save(1, [{"n": 1}])
        with pytest.raises(ValueError):
            await job.save(2, [{"n": 2}], also=fail)
        job.ask("?")

    job = bench.run(job_of(run))
    assert (job.checkpoint, job.rows, job.results) == (1, 1, [{"n": 1}])


def test_cancelling_interrupts_a_job(bench, job_of):
    async def run(job):
        job.database.call(lifecycle.end, job.id, State.CANCELLED, "Stopped.")
        await asyncio.Event().wait()

    assert bench.run(job_of(run)).state == "cancelled"


def test_a_job_whose_machine_died_is_taken_over_and_its_old_holder_shut_out(bench, job_of):
    async def run(job):
        await job.save(1, [{"n": 1}])

    job, call = job_of(run), bench.database.call
    call(job_store.claim, job.id, "elsewhere 1 a")
    call(release_orphans)
    assert call(job_store.offer) == [] and bench.run(job).state == "running"
    call(lambda session: session.execute(update(StoredJob).values(lease=time.time() - 1)))
    assert call(job_store.offer) == [job.id] and call(job_store.offer) == []
    with pytest.raises(LostError):
        call(job_store.renew, job.id, "elsewhere 1 a")
    assert bench.run(job).results == [{"n": 1}]


def test_a_job_that_keeps_killing_its_worker_is_given_up(bench, job_of):
    job = job_of(None)
    for _ in range(TRIES):
        bench.database.call(job_store.claim, job.id, "elsewhere 1 a")
        bench.database.call(job_store.release, "elsewhere 1 a")
    assert "died" in bench.run(job).note


def test_the_days_requests_are_shared_by_a_users_jobs(bench, job_of):
    async def run(job):
        await job.permit()
        await job.permit()

    assert bench.run(job_of(run)).state == "done"
    job = bench.run(job_of(run))
    assert job.requests == 1 and "3 requests" in job.question["text"]


def test_a_user_has_only_so_many_jobs(bench):
    for _ in range(2):
        bench.add("trial")
    bench.database.call(environment.check_room, "another", Quota(jobs=2), new=True)
    with pytest.raises(JobError, match="2 jobs"):
        bench.database.call(environment.check_room, "payer", Quota(jobs=2), new=True)


def test_a_job_waits_while_the_link_is_near_its_cap(bench, job_of):
    async def run(job):
        await job.permit()

    async def watch():
        started = []
        running = asyncio.create_task(
            run_job(bench.database, job.id, bench.environment, started=started.append)
        )
        while not (started and "link is busy" in started[0].note):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        assert started[0].requests == 0
        bench.database.call(environment.hold, 0)
        await running

    job = job_of(run)
    bench.database.call(environment.hold, 600)
    asyncio.run(watch())
    assert bench.look(job).requests == 1
