import os

import pytest
from hypothesis import settings

from pared.storage.authority import Authority
from tests.browsers import launch_options
from tests.origin import Origin, certificate_for
from tests.running import Pared

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="module")
def chromium():
    """A Playwright browser. It lives for one module, since its event loop forbids `asyncio.run` meanwhile."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    options = launch_options()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**options)


@pytest.fixture(scope="session", autouse=True)
def own_data_folder(tmp_path_factory):
    """No test touches the developer's own data or settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("PARED_")]:
            patch.delenv(name)
        patch.setenv("PARED_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def origin():
    with Origin() as server:
        yield server


@pytest.fixture(scope="session")
def origin_ca(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("origin-ca"))


@pytest.fixture(scope="session")
def tls_origin(origin_ca):
    with Origin(certificate_for(origin_ca, "localhost", origin_ca.file.with_name("localhost.pem"))) as server:
        yield server


@pytest.fixture(scope="session")
def pared(tmp_path_factory, origin_ca):
    """One proxy for all tests that need no settings of their own. It reads HTTPS."""
    with Pared(
        tmp_path_factory.mktemp("pared"), "--https", "intercept", "--origin-ca", origin_ca.file
    ) as proxy:
        yield proxy
