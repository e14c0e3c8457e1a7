"""One application in Chromium: load it, fire an event, and see what it shows once it has settled."""

import asyncio
import json
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pared.net.browser import Browser
from pared.net.browser_tab import Tab
from pared.net.client import FETCH_ERRORS, describe_failure
from pared.services.ajax.login import HIDDEN, Login
from pared.services.ajax.parameters import CrawlParameters
from pared.services.ajax.request_filter import RequestFilter
from pared.services.ajax.rules import sides
from pared.services.ajax.snapshot import Control, Snapshot
from pared.services.jobs.environment import JobError

ANSWER_SECONDS = 20
"""A request that takes longer is taken for a long poll, and is not waited for again."""
SCRIPT_SECONDS = 30
LARGEST = 20_000_000
_ROUNDS = 80
_SCRIPTS = ("clock", "listeners", "tree", "controls", "acting")


class PageError(OSError):
    """The page cannot be read: it hangs, is no HTML, or breaks the crawler's script."""


class AbsentError(PageError):
    """There is no such page or state. The tab is none the worse."""


class Driver:
    def __init__(self, tab: Tab, gate: RequestFilter, login: Login | None) -> None:
        self._tab, self._gate, self._login = tab, gate, login
        self._pending: dict[str, str] = {}
        self._endless: set[str] = set()
        self._requests = self._loads = self._skew = self._seed = 0
        self._lexical = "{}"
        self._form_at = self._script = ""

    async def prepare(self, order: CrawlParameters) -> None:
        self._options = {"never": order.never, "joins": [sides(rule) for rule in order.rules]}
        devtools = self._tab.devtools
        devtools.on("Network.requestWillBeSent", self._began)
        for ending in ("Network.loadingFinished", "Network.loadingFailed"):
            devtools.on(ending, self._ended)
        devtools.on("Network.responseReceived", self._responded)
        await devtools.send("Network.enable", {"maxTotalBufferSize": 0})
        await devtools.send("Page.enable")
        await self._tab.page.emulate_media(reduced_motion="reduce")
        self._tab.page.set_default_timeout(120_000)

    def shake(self, *, chance: bool) -> None:
        """The next load is a minute ahead, and with `chance` draws other random numbers."""
        self._skew, self._seed = 61_000, self._loads * chance

    async def load(self, url: str) -> Snapshot:
        """Afresh, with nothing kept from earlier events. Only a login lasts."""
        from playwright.async_api import Error

        await self._reset()
        self._gate.loading = True
        try:
            try:
                status = await self._tab.open(url)
            except Error as error:
                self._stopped()
                raise AbsentError(_reason(error.message, self._gate)) from None
            except FETCH_ERRORS as error:
                raise AbsentError(
                    describe_failure(error) if str(error) else "it did not answer in time"
                ) from None
            if "html" not in await self._ask("document.contentType"):
                raise AbsentError(_refusal(status) if status >= 400 else "it is not a web page")
            snapshot = await self._settled(lexical=True)
            if self._login and await self._log_in(self._login):
                return await self._settled(lexical=True)
            # Static hosts serve an application's deep addresses as their page for 404.
            if status >= 400 and (status != 404 or len(snapshot.controls) < 5):
                raise AbsentError(_refusal(status))
            return snapshot
        finally:
            self._gate.loading = False

    async def fire(self, control: Control) -> Snapshot | None:
        """None if the page has no such control."""
        if control.event == "load":
            return await self.load(control.href)
        self._gate.wanted = ""
        if not await self._ask(f"__pared.fire({json.dumps(asdict(control))})"):
            return None
        return await self._settled()

    async def _reset(self) -> None:
        devtools = self._tab.devtools
        if self._loads:
            if not self._login:
                await self._ask("try { sessionStorage.clear() } catch {}")
            await self._tab.page.goto("about:blank")
            await devtools.send("Page.removeScriptToEvaluateOnNewDocument", {"identifier": self._script})
        if self._loads and not self._login:
            origin = "{}://{}:{}".format(*self._gate.origin)
            kinds = "cookies,local_storage,indexeddb"
            await devtools.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": kinds})
        options = json.dumps(self._options | {"skew": self._skew, "seed": self._seed})
        self._skew = self._seed = 0
        source = f"if (window === top) (options => {{\n{_source()}\n}})({options})"
        added = await devtools.send("Page.addScriptToEvaluateOnNewDocument", {"source": source})
        self._script, self._lexical = added["identifier"], "{}"
        self._loads += 1
        self._pending.clear()

    async def _log_in(self, login: Login) -> bool:
        """On the first page, and whenever the form by which that was done comes back."""
        from playwright.async_api import Error

        first = self._loads == 1
        if first and not await self._ask("__pared.asksPassword()") and await self._ask("__pared.openLogin()"):
            await self._settled()
        if not await self._ask("__pared.asksPassword()"):
            return False
        if first:
            self._form_at = self._tab.page.url.partition("?")[0]
        elif self._tab.page.url.partition("?")[0] != self._form_at:
            return False
        self._gate.logging_in = True
        try:
            typed = json.dumps([login.user, login.password.get_secret_value()])
            with suppress(Error):  # The form may take the page away before it answers.
                await self._ask(f"__pared.logIn(...{typed})")
            await self._settled()
        finally:
            self._gate.logging_in = False
        if await self._ask("__pared.asksPassword()"):
            raise JobError("The site did not accept the login.")
        if first:
            self._gate.forget()
        return True

    async def _settled(self, *, lexical: bool = False) -> Snapshot:
        from playwright.async_api import Error

        for turn in range(_ROUNDS, -1, -1):
            await self._answered()
            before = self._requests
            try:
                if lexical:
                    names = (await self._tab.devtools.send("Runtime.globalLexicalScopeNames"))["names"]
                    getters = [
                        f"{name}: () => {name}" for name in names[:300] if re.fullmatch(r"[\w$]+", name)
                    ]
                    self._lexical = f"{{{', '.join(getters)}}}"
                anyhow = json.dumps(not turn)
                seen = await self._ask(
                    f"document.readyState == 'loading' ? null : __pared.look({self._lexical}, {anyhow})"
                )
            except Error as error:
                if not re.search("context|navigated", error.message, re.I):
                    raise
                continue
            if seen and (not turn or (before == self._requests and not self._pending)):
                return self._read(seen)
        raise PageError("it never finishes loading")

    async def _answered(self) -> None:
        """Time spent waiting for the host's turn does not count."""
        began = idle = time.monotonic()
        while self._pending and not self._gate.stop:
            now = time.monotonic()
            began = now if self._gate.waiting else began
            idle = now if self._gate.waiting or self._gate.sending else idle
            if now - began > ANSWER_SECONDS or now - idle > ANSWER_SECONDS / 4:
                self._endless.update(self._pending.values())
                self._pending.clear()
            await asyncio.sleep(0.004)
        self._stopped()

    def _stopped(self) -> None:
        if self._gate.stop:
            raise self._gate.stop

    def _began(self, event: dict[str, Any]) -> None:
        address = event["request"]["url"].partition("?")[0]
        awaited = event.get("type") in ("Document", "XHR", "Fetch", "Script", "Stylesheet")
        if awaited and address.startswith("http") and address not in self._endless:
            self._pending[event["requestId"]] = address
            self._requests += 1

    def _responded(self, event: dict[str, Any]) -> None:
        """The body of a `fetch` may never be read. The page's clock waits for those that are."""
        if event["type"] == "Fetch":
            self._ended(event)

    def _ended(self, event: dict[str, Any]) -> None:
        self._pending.pop(event["requestId"], None)

    async def _ask(self, expression: str) -> Any:
        asked = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        try:
            async with asyncio.timeout(SCRIPT_SECONDS):
                answer = await self._tab.devtools.send("Runtime.evaluate", asked)
        except TimeoutError:
            raise PageError("its scripts do not come to an end") from None
        if "exceptionDetails" in answer:
            thrown = answer["exceptionDetails"].get("exception", {}).get("description", "").partition("\n")[0]
            raise PageError(
                f"it cannot be read ({(self._login.hidden_in(thrown) if self._login else thrown)[:200]})"
            )
        return answer["result"].get("value")

    def _read(self, seen: object) -> Snapshot:
        if not isinstance(seen, str) or len(seen) > LARGEST:
            raise PageError(f"it shows more than {LARGEST // 1_000_000} MB")
        try:
            data = json.loads(seen.replace("\\u0000", " ") if "\\\\u0000" not in seen else seen)
            if self._login:
                data = _without(self._login, data)
                # Any string may be a session's token.
                data["variables"] = {
                    k: HIDDEN if isinstance(v, str) else v for k, v in data["variables"].items()
                }
            return Snapshot.model_validate(data)
        except (ValidationError, ValueError, RecursionError):
            raise PageError("its scripts break the crawler's") from None


@asynccontextmanager
async def open_driver(
    browser: Browser,
    order: CrawlParameters,
    gate: RequestFilter,
    login: Login | None,
    seconds: float | None = None,
) -> AsyncIterator[Driver]:
    async with browser.tab(seconds=seconds, answer=gate.answer, budget=2**40) as tab:
        driver = Driver(tab, gate, login)
        await driver.prepare(order)
        yield driver


@cache
def _source() -> str:
    folder = Path(__file__).with_name("page")
    return "\n".join((folder / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)


def _refusal(status: int) -> str:
    return f"it answers {status}" + (", and wants a login" if status == 401 else "")


def _reason(message: str, gate: RequestFilter) -> str:
    if "ERR_ABORTED" in message and gate.blocked:
        return f"it leads to {list(gate.blocked)[-1]}"
    return "it is not a web page" if "Download" in message else "Chromium cannot show it"


def _without(login: Login, data: Any, name: str = "") -> Any:
    """Names of tags, events and places stay, whatever the password."""
    if isinstance(data, dict):
        return {key: _without(login, value, key) for key, value in data.items()}
    if isinstance(data, list):
        is_node = len(data) == 5 and isinstance(data[1], int)
        return data[:3] + _without(login, data[3:]) if is_node else [_without(login, each) for each in data]
    is_words = isinstance(data, str) and name not in ("event", "key", "kind", "place")
    return login.hidden_in(data) if is_words else data
