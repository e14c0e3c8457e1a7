import asyncio
from contextlib import suppress

from pared.services.jobs.typed_address import with_scheme
from tests.origin import Origin
from tests.pared.services.jobs.bench import LOOPBACK


def test_a_site_without_https_is_read_by_http_unless_https_was_typed():
    for port in range(20443, 30000, 1000):  # HTTPS is guessed for a port that ends so.
        with suppress(OSError):
            site = Origin(address=("127.0.0.1", port))
            break
    with site:
        assert asyncio.run(with_scheme(f"127.0.0.1:{port}/books", LOOPBACK)) == f"{site.url}/books"
        assert asyncio.run(with_scheme(typed := f"https://127.0.0.1:{port}/", LOOPBACK)) == typed
