"""Runs an empty shell's scripts at the proxy, so that the phone gets the page that they would have built.

Chromium has none of the user's cookies and may only read. Whenever its page could differ from the one that
the user would have seen, there is no result, and the shell goes out with its scripts.
"""

from dataclasses import dataclass
from pathlib import Path

from extractors.document import HTML, Rewritten
from extractors.filters.ads.blocker import load_blocker
from extractors.page_traits import FEW_LETTERS
from extractors.settings import Settings
from extractors.views.maps.entry import overview_settings
from pared.http.bodies import Body
from pared.http.cache_rules import has_credentials
from pared.http.codings import decode
from pared.net.browser import Browser
from pared.net.browser_tab import Reply, Send
from pared.net.browser_tab import Request as TabRequest
from pared.net.client import FETCH_ERRORS
from pared.pipeline.messages import Request
from pared.pipeline.workers import Workers

TALLEST_WINDOW = 1200
SECONDS = 20
LARGEST_PAGE = 8_000_000
_NEEDED = {"script": "script", "stylesheet": "stylesheet", "xhr": "xmlhttprequest"}
"""Chromium's kinds of request, and what filter lists call them."""
_SNAPSHOT = """([fewest, most]) => {
    const all = selector => [...document.querySelectorAll(selector)];
    const isApp = all("input[type=password], a[href^='#/'], a[href^='#!']").length;
    const inShadow = all("*").some(host => host.shadowRoot?.querySelector("p, h1, li"));
    if (document.body.innerText.length < fewest || isApp || inShadow) return null;
    for (const style of all("style:empty"))
        style.textContent = [...style.sheet?.cssRules ?? []].map(rule => rule.cssText).join("");
    for (const fallback of all("noscript")) fallback.remove();
    const doctype = document.compatMode == "CSS1Compat" ? "<!doctype html>" : "";
    const page = doctype + document.documentElement.outerHTML;
    return page.length < most ? page : null;
}"""


@dataclass
class Prerenderer:
    browser: Browser | None
    workers: Workers
    ads: Path | None

    async def render(self, request: Request, body: Body, made: Rewritten) -> bytes | None:
        """The page that a shell's scripts build, if the rewrite that was `made` of it had to keep them."""
        settings = request.settings
        scriptless = "scripts" in (overview_settings(settings) or settings).filters
        is_shell = body.media_type == HTML and scriptless and "scripts" not in made.settings.filters
        # The result of a POST is not `proxied`.
        may_render = settings.proxied and not (
            request.in_portal or made.transaction or made.application or has_credentials(request.headers)
        )
        if not (
            is_shell and may_render and self.browser and self.browser.available and not self.browser.busy
        ):
            return None
        plain = await self.workers.run(decode, body.data, body.coding, user=request.user)
        shell = Reply(plain, [("content-type", body.content_type)])
        try:
            markup = await self._render(shell, request.url, settings, request.headers.get("user-agent"))
        except FETCH_ERRORS:
            return None
        return markup.encode(errors="replace") if markup else None

    async def _render(self, shell: Reply, url: str, settings: Settings, agent: str | None) -> str | None:
        assert self.browser
        refused: list[TabRequest] = []
        blocker = load_blocker(self.ads) if self.ads and "ads" in settings.filters else None

        async def answer(request: TabRequest, send: Send) -> Reply | None:
            kind = _NEEDED.get(request.kind)
            if request.top:
                refused.append(request)
            elif kind and not (blocker and blocker.blocks(request.url, url, kind)):
                if request.method in ("GET", "HEAD", "OPTIONS"):
                    return await send(request)
                refused.append(request)
            return None

        size = (settings.width, min(settings.width * 2, TALLEST_WINDOW))
        async with self.browser.tab(seconds=SECONDS, answer=answer, size=size, user_agent=agent) as tab:
            await tab.open(url, shell)
            settled = await tab.settle(most=SECONDS / 2)
            markup = await tab.page.evaluate(_SNAPSHOT, [FEW_LETTERS, LARGEST_PAGE])
            is_right = settled and not refused and tab.page.url == url
            return markup if is_right and isinstance(markup, str) else None
