import asyncio
import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pared.storage.cache import Cache
from pared.storage.claims import Claims
from pared.storage.disk_cache import DiskBackend
from pared.storage.large_bodies import BLOCK, GapError, LargeBody, merged
from pared.storage.partitions import Partition

SIZE = 3 * BLOCK + 1000
DATA = random.Random(1).randbytes(SIZE)


def body_in(folder, secret=b""):
    return LargeBody(Partition(Cache(DiskBackend(folder, 10**8), 10**8), secret), "name")


async def write(body, start, end, length=SIZE):
    writer = body.writer(start, length)
    for at in range(start, end, 70_001):
        writer.add(DATA[at : min(end, at + 70_001)])
    writer.close()
    await writer.written()


async def read(body, start=0, end=SIZE):
    return b"".join([piece async for piece in body.pieces(start, end)])


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(1, 20)), max_size=8))
def test_runs_hold_just_what_was_added_and_none_touch(spans):
    runs = []
    for start, size in spans:
        runs = merged(runs, start, DATA[start : start + size])
    held = [at for start, data in runs for at in range(start, start + len(data))]
    assert held == sorted({at for start, size in spans for at in range(start, start + size)})
    assert all(
        data == DATA[start : start + len(data)] and start + len(data) not in held for start, data in runs
    )


@pytest.mark.parametrize("secret", [b"", b"key"])
def test_ranges_from_several_writers_add_up(tmp_path, secret):
    async def run():
        first, second, end = BLOCK + 5, 2 * BLOCK + 7, len(DATA)
        await write(body_in(tmp_path, secret), first, second)
        body = body_in(tmp_path, secret)
        assert (await body.first_stored(0, end), await body.first_gap(first, end)) == (first, second)
        with pytest.raises(GapError):
            await read(body, first)
        await write(body, second - 9, end)
        await write(body, 0, first)
        assert await read(body_in(tmp_path, secret)) == DATA
        assert await body_in(tmp_path, b"another key").first_stored(0, end) == end

    asyncio.run(run())
    assert any(DATA[:99] in each.read_bytes() for each in tmp_path.iterdir()) != bool(secret)


@pytest.mark.parametrize("is_whole", [True, False])
def test_a_reader_follows_a_writer_of_unknown_length_and_learns_whether_it_finished(tmp_path, is_whole):
    async def run():
        body = body_in(tmp_path)
        writer, pieces = body.writer(), body.pieces()
        writer.add(DATA[:10])
        assert await anext(pieces) == DATA[:10]
        writer.add(DATA[10:])
        writer.finish() if is_whole else writer.close()
        return b"".join([piece async for piece in pieces])

    if is_whole:
        assert asyncio.run(run()) == DATA[10:]
    else:
        with pytest.raises(GapError):
            asyncio.run(run())


def test_a_claim_is_seen_by_other_processes_and_ends_with_its_own(tmp_path):
    script = (
        "import sys; from pared.storage.claims import Claims;"
        "print(Claims(sys.argv[1]).take('a'), flush=True); input()"
    )
    claims, pipes = Claims(tmp_path / "claims"), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path / "claims"], **pipes) as other:
        assert other.stdout.readline() == b"True\n"
        assert (claims.is_taken("a"), claims.take("a"), claims.is_taken("b")) == (True, False, False)
        other.kill()
    assert claims.take("a") and not claims.take("a")
