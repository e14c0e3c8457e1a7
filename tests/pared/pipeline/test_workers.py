import asyncio
import os
import time

import psutil
import pytest

from pared.pipeline.worker import MEMORY
from pared.pipeline.workers import WorkError, Workers


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        ((os._exit, 1), "Crash"),
        ((time.sleep, 600), "TimeoutError"),
        ((bytearray, MEMORY), "MemoryError"),
        ((int, "x"), "ValueError"),
    ],
)
def test_a_failure_costs_one_call(call, kind):
    async def run():
        pool = Workers(1)
        await pool.run(abs, 0)
        pool.seconds = 0.2 if kind == "TimeoutError" else 60
        with pytest.raises(WorkError) as failure:
            await pool.run(*call)
        pool.seconds = 60
        after = await pool.run(abs, -2)
        await pool.close()
        return failure.value.kind, after

    assert asyncio.run(run()) == (kind, 2)


def test_closing_waits_for_a_process_that_was_just_killed():
    async def run():
        pool = Workers(1, seconds=60)
        pid = await pool.run(os.getpid)
        pool.seconds = 0.1
        with pytest.raises(WorkError):
            await pool.run(time.sleep, 600)
        await pool.close()
        return psutil.pid_exists(pid)

    assert not asyncio.run(run())


def test_one_users_long_queue_does_not_hold_up_another():
    async def run():
        pool = Workers(2, seconds=60)
        heavy = [asyncio.create_task(pool.run(time.sleep, 50, user="heavy")) for _ in range(8)]
        await asyncio.sleep(0)
        light = await pool.run(abs, -1, user="light")
        finished = [call for call in heavy if call.done()]
        for call in heavy:
            call.cancel()
        await asyncio.wait(heavy)
        await pool.close()
        return light, finished

    assert asyncio.run(run()) == (1, [])


def test_calls_with_one_affinity_go_to_one_process():
    async def run():
        pool = Workers(3)
        await asyncio.gather(*(pool.run(time.sleep, 0.1) for _ in range(3)))
        first = await pool.run(os.getpid, affinity="page")
        await asyncio.gather(pool.run(abs, 0), pool.run(time.sleep, 0.3))
        second = await pool.run(os.getpid, affinity="page")
        await pool.close()
        return first == second

    assert asyncio.run(run())
