import pytest
from hypothesis import settings

from tests.programs import need

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="module")
def chromium():
    """A Playwright browser. It lives for one module, since its event loop forbids `asyncio.run` meanwhile."""
    from playwright.sync_api import sync_playwright

    path = need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
