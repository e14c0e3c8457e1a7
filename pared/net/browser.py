"""A Chromium that is started on demand and lent out one tab at a time.

Chromium itself cannot reach the network: every name and address fails to resolve, and WebRTC may not use
UDP. What a page loads is fetched for it by `Tab` along the route; whatever `Tab` does not see (WebSockets,
prefetching, pop-ups, Chromium's own services) fails. Each tab has a context and connections of its own.
"""

import asyncio
import logging
import shutil
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from extractors.extras import missing_extra
from pared.net.browser_tab import Answer, Tab, from_the_web
from pared.net.client import open_client
from pared.net.route import Route
from pared.net.transport import Meter

if TYPE_CHECKING:
    from playwright import async_api

log = logging.getLogger(__name__)

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
START_SECONDS = 60
CLOSE_SECONDS = 10
_UNWANTED = """AimEnabled AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync
DestroyProfileOnBrowserClose HttpsFirstBalancedModeAutoEnable HttpsUpgrades LensOverlay MediaRouter
NetworkTimeServiceQuerying OptimizationHints PaintHolding PreconnectToSearch
SuppressFullscreenFromUnfocusedView ThirdPartyStoragePartitioning
InitialWebUI PreloadTopChromeWebUI SpareRendererForSitePerProcess WebUIOmniboxAimPopup WebUIOmniboxPopup
WebUIReloadButton"""
"""This list replaces Playwright's, so it repeats it. The features from `InitialWebUI` on draw a toolbar or
start a process that nobody uses, at a third of a tab's cost."""
DISABLE_FEATURES = f"--disable-features={','.join(_UNWANTED.split())}"
_FLAGS = (
    DISABLE_FEATURES,
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    # Frames stay in their page's process, where its tab sees their requests. Tabs never share a process.
    "--disable-site-isolation-trials",
    "--disable-gpu",
    "--js-flags=--max-old-space-size=512",
)


class BrowserError(OSError):
    """Chromium is missing, did not start, crashed, or could not do what it was asked."""


class Browser:
    """`program` is the `chromium` setting. One event loop uses it, and calls `close` at the end."""

    def __init__(
        self, route: Route, program: str = "", *, meter: Meter | None = None, tabs: int = 2, idle: float = 120
    ) -> None:
        self._route, self._meter, self._idle = route, meter, idle
        self._program, self._lack = _find(program.strip())
        self._places = asyncio.Semaphore(tabs)
        self._users = 0
        self._changing = asyncio.Lock()
        self._running: _Chromium | None = None
        self._chores: set[asyncio.Task[object]] = set()
        self._timer: asyncio.TimerHandle | None = None

    @property
    def available(self) -> bool:
        return self._program is not None

    @property
    def busy(self) -> bool:
        """Whether a new tab would have to wait."""
        return self._places.locked()

    def require(self) -> str:
        """The program's path, or an error that says how to get one."""
        if self._program is None:
            raise BrowserError(self._lack)
        return self._program

    @asynccontextmanager
    async def tab(
        self,
        *,
        seconds: float | None = 30,
        answer: Answer = from_the_web,
        scripts: bool = True,
        size: tuple[int, int] = (1280, 800),
        user_agent: str | None = None,
        route: Route | None = None,
        budget: int = 100_000_000,
    ) -> AsyncIterator[Tab]:
        """A blank tab that may fetch `budget` bytes. All that goes wrong with Chromium is an `OSError`.

        `seconds` bounds the wait for a free place, and then the block. `route` replaces the browser's own.
        """
        self.require()
        from playwright.async_api import Error

        try:
            async with AsyncExitStack() as stack:
                await asyncio.wait_for(self._places.acquire(), seconds)
                self._users += 1
                stack.callback(self._leave)
                # Shielded, so that a caller who gives up leaves no half-started Chromium behind.
                chromium = await asyncio.shield(self._chore(self._started()))
                client = open_client(route or self._route, meter=self._meter)
                client.follow_redirects = False
                stack.push_async_callback(client.aclose)
                opening = self._chore(chromium.context(scripts, size, user_agent))
                stack.push_async_callback(lambda: asyncio.shield(self._chore(chromium.discard(opening))))
                async with asyncio.timeout(seconds):
                    tab = Tab(await (await asyncio.shield(opening)).new_page(), client, answer, budget)
                    stack.push_async_callback(tab.detach)
                    await tab.attach()
                    yield tab
        except Error as error:
            raise BrowserError(f"Chromium failed: {error.message.splitlines()[0]}") from error

    async def close(self) -> None:
        await asyncio.gather(*self._chores, return_exceptions=True)
        if self._timer:
            self._timer.cancel()
        await self._stop(even_in_use=True)

    def _chore[T](self, work: Coroutine[object, None, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
        return task

    def _leave(self) -> None:
        self._users -= 1
        self._places.release()
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(self._idle, lambda: self._chore(self._stop()))

    async def _started(self) -> "_Chromium":
        async with self._changing:
            if self._running and not self._running.alive:
                await self._running.stop()
                self._running = None
            self._running = self._running or await _Chromium.start(self.require())
            return self._running

    async def _stop(self, even_in_use: bool = False) -> None:
        async with self._changing:
            if self._running and (even_in_use or not self._users):
                running, self._running = self._running, None
                await running.stop()


class _Chromium:
    def __init__(self, driver: "async_api.Playwright", browser: "async_api.Browser", pid: int) -> None:
        self._driver, self._browser, self._process = driver, browser, psutil.Process(pid)
        self._killed = False

    @classmethod
    async def start(cls, program: str) -> "_Chromium":
        from playwright.async_api import Error, async_playwright

        driver = await async_playwright().start()
        launch = partial(
            driver.chromium.launch,
            executable_path=program,
            args=_FLAGS,
            ignore_default_args=["--disable-popup-blocking"],
            timeout=START_SECONDS * 1000,
        )
        try:
            try:
                browser = await launch(chromium_sandbox=True)
            except Error as error:
                if "sandbox" not in error.message.lower():
                    raise
                log.warning("Chromium runs without its sandbox, which this system or account does not allow")
                browser = await launch(chromium_sandbox=False)
            async with asyncio.timeout(START_SECONDS):
                found = await (await browser.new_browser_cdp_session()).send("SystemInfo.getProcessInfo")
            return cls(driver, browser, next(p["id"] for p in found["processInfo"] if p["type"] == "browser"))
        except BaseException:
            await driver.stop()
            raise

    @property
    def alive(self) -> bool:
        return self._browser.is_connected() and self._process.is_running() and not self._killed

    async def context(
        self, scripts: bool, size: tuple[int, int], user_agent: str | None
    ) -> "async_api.BrowserContext":
        return await self._browser.new_context(
            java_script_enabled=scripts,
            viewport={"width": size[0], "height": size[1]},
            user_agent=user_agent,
            service_workers="block",
            accept_downloads=False,
        )

    async def discard(self, opening: "asyncio.Task[async_api.BrowserContext]") -> None:
        """A Chromium that cannot even close a context is hung, and is killed."""
        from playwright.async_api import Error

        try:
            async with asyncio.timeout(CLOSE_SECONDS):
                await (await opening).close()
        except (Error, TimeoutError):
            self._kill()

    async def stop(self) -> None:
        from playwright.async_api import Error

        with suppress(Error, TimeoutError):
            await asyncio.wait_for(self._browser.close(), CLOSE_SECONDS)
        self._kill()
        await self._driver.stop()

    def _kill(self) -> None:
        self._killed = True
        with suppress(psutil.Error):
            for process in [*self._process.children(recursive=True), self._process]:
                with suppress(psutil.Error):
                    process.kill()


def _find(setting: str) -> tuple[str | None, str]:
    """The program, and what to say if there is none."""
    if setting.lower() == "off":
        return None, "this needs Chromium, but the chromium setting is 'off'"
    if advice := missing_extra("browser"):
        return None, f"this {advice}"
    if setting:
        lack = f"the chromium setting names {setting}, which is not a program"
        return shutil.which(Path(setting).expanduser()), lack
    return next(filter(None, map(shutil.which, PROGRAMS)), None), (
        "this needs Chromium: install it (on Debian, 'apt install chromium') or give its path with --chromium"
    )
