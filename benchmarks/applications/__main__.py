"""Whether a real task completes in each of several real applications, whatever level load imposes.

    sudo python -m benchmarks.applications DIR [--only wagtail] [--route reader]

The first run installs the applications in DIR, from PyPI and npm. They then run in a network namespace, and
Chromium does each task in a new profile. A route is one of:

    direct     no proxy, as a control
    lean       the default level, with no load
    LEVEL      that level imposed by `--floor`, which pared treats as it does load
    rising     `lean`, raised to `reader` once the task's first page has loaded

Each result gives the pages that were stripped of their scripts, out of all the task's pages. A failure leaves
a screenshot in DIR/failures. Needs root, the programs chromium, ip, npm and php, and Debian's dokuwiki.
"""

import argparse
import secrets
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import Browser, Error, Response, expect, sync_playwright

from benchmarks.applications import sites
from benchmarks.applications.tasks import TASKS, Task
from benchmarks.page_loads_rig import AGENT, isolate
from tests.programs import need
from tests.running import PHONE, Pared

IMPOSED = ("no-media", "no-scripts", "no-images", "reader")
ROUTES = ("direct", "lean", *IMPOSED, "rising")
STEP_SECONDS = 45
TABLET = {"viewport": {"width": 1024, "height": 768}, "is_mobile": False, "user_agent": None}


def attempt(
    browser: Browser, proxy: Pared | None, task: Task, url: str, opened: Callable[[], object], failure: Path
) -> tuple[bool, str]:
    """Whether the task completed, and what to say about it."""
    device = PHONE | {"user_agent": AGENT} | (TABLET if task.needs_tablet else {})
    stripped: list[bool] = []

    def note(response: Response) -> None:
        if response.request.is_navigation_request() and response.status == 200:
            levels = (f"level={level}" for level in IMPOSED[1:])
            stripped.append(any(level in response.headers.get("pared-applied", "") for level in levels))

    with proxy.phone(browser, **device) if proxy else browser.new_context(**device) as context:
        context.set_default_timeout(STEP_SECONDS * 1000)
        context.on("response", note)
        page = context.new_page()
        try:
            page.goto(url + task.start)
            opened()
            task.run(page, f"tide{secrets.token_hex(4)}")
        except (Error, AssertionError) as error:
            page.screenshot(path=failure)
            return False, f"FAILED at {page.url}: {' '.join(str(error).split())[:400]}"
    return True, f"done, {sum(stripped)} of {len(stripped)} pages stripped"


def run_route(browser: Browser, route: str, urls: dict[str, str], failures: Path) -> list[bool]:
    results = []
    with ExitStack() as stack:
        proxy = operator = None
        if route != "direct":
            data = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            proxy = stack.enter_context(Pared(data, f"--floor={route if route in IMPOSED else 'off'}"))
            operator = proxy.operator() if route == "rising" else None

        def impose(level: str) -> None:
            if operator:
                operator.patch("/api/admin/limits", json={"floor": level}).raise_for_status()

        for name, url in urls.items():
            impose("off")
            failure = failures / f"{name},{route}.png"
            is_done, said = attempt(browser, proxy, TASKS[name], url, lambda: impose("reader"), failure)
            print(f"{route:11}{name:11}{said}", flush=True)
            results.append(is_done)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", action="append", choices=list(TASKS))
    parser.add_argument("--route", action="append", choices=ROUTES)
    args = parser.parse_args()
    folder = args.folder.resolve()
    sites.install(folder)
    isolate()  # Some of the applications look for updates.
    expect.set_options(timeout=STEP_SECONDS * 1000)
    with ExitStack() as stack:
        urls = {name: stack.enter_context(sites.running(name, folder)) for name in args.only or TASKS}
        browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=need("chromium"))
        routes = args.route or ROUTES
        results = [done for route in routes for done in run_route(browser, route, urls, folder / "failures")]
    print(f"{sum(results)} of {len(results)} tasks completed")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
