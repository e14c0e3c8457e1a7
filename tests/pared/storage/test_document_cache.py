import asyncio
import threading

import pytest
from sqlalchemy import event, text

from pared.storage import documents
from pared.storage.database import Database
from pared.storage.document_cache import DocumentCache
from pared.storage.ttl_store import SharedTtlStore


@pytest.fixture
def database(tmp_path):
    database = Database.in_folder(tmp_path)
    database.call(documents.write, "colour", "ann", "red")
    yield database
    database.close()


def colours(database, ttl_store=None, **options):
    return DocumentCache(database, ttl_store or SharedTtlStore(), "colour", lambda v: v or "none", **options)


@pytest.mark.parametrize(("fresh_seconds", "expected"), [(3600, "red"), (0, "blue")])
def test_a_value_is_read_again_only_once_it_is_stale(database, fresh_seconds, expected):
    cache = colours(database, fresh_seconds=fresh_seconds)
    assert [asyncio.run(cache.get(owner)) for owner in ("ann", "bob")] == ["red", "none"]
    database.call(documents.write, "colour", "ann", "blue")
    assert asyncio.run(cache.get("ann")) == expected


def test_a_value_published_elsewhere_during_a_read_wins(database):
    published = threading.Event()
    event.listen(database.engine, "before_cursor_execute", lambda *_: published.wait(30))

    async def race():
        ttl_store = SharedTtlStore()
        reading = asyncio.create_task(colours(database, ttl_store).get("ann"))
        await asyncio.sleep(0)
        colours(database, ttl_store).publish("ann", "blue")
        published.set()
        return await reading

    assert asyncio.run(race()) == "blue"


@pytest.mark.parametrize(("stale_if_error", "expected"), [(True, "red"), (False, "none")])
def test_a_failing_database_gives_the_last_value_or_the_default(database, stale_if_error, expected):
    cache = colours(database, fresh_seconds=0, stale_if_error=stale_if_error)
    assert asyncio.run(cache.get("ann")) == "red"
    database.call(lambda session: session.execute(text("DROP TABLE documents")).close())
    assert asyncio.run(cache.get("ann")) == expected
