import asyncio
import os
import time

import pytest

from pipeline.worker import MEMORY
from pipeline.workers import WorkError, Workers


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
