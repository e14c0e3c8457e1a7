"""Acts on the cookie by which a browser names the styles that it has saved from a site's earlier page."""

from dataclasses import dataclass

from extractors.csp_hashes import hash_source
from extractors.css.reuse import COOKIE, RESTORE, SAVE
from pared.pipeline.own_tags import PREFIX, is_among
from pared.pipeline.page_packing import PagePacker
from proxy_addons.flow import Flow
from proxy_addons.own_cookies import take_cookie

_SOURCES = " ".join(map(hash_source, (SAVE, RESTORE)))
_REFERRING = f"{PREFIX}refers_"
"""Opens the entity tag of a page that refers to saved styles."""
_OWN_POLICY = "script-src 'sha256-"


class StylesCookie:
    def requestheaders(self, flow: Flow) -> None:
        take_cookie(flow, COOKIE)
        if _REFERRING in flow.sent_headers.get("if-none-match", "") and not flow.metadata.get(COOKIE):
            # The browser's copy refers to styles that it has lost, so nothing may confirm that copy.
            for name in ("if-none-match", "if-modified-since"):
                flow.sent_headers.pop(name, None)
                flow.request.headers.pop(name, None)


@dataclass
class PackPages:
    packer: PagePacker

    async def response(self, flow: Flow) -> None:
        response = flow.response
        assert response
        if not response.raw_content or not self._applies(flow):
            return
        headers, saved_key = response.headers, flow.metadata.get(COOKIE, "")
        # pared's policy opens with its `script-src`. One header for all pages costs HTTP/2 almost nothing.
        policy, tag = headers["content-security-policy"], headers.get("etag", "")
        headers["content-security-policy"] = policy.replace(" ", f" {_SOURCES} ", 1)
        referring_tag = tag.replace(PREFIX, _REFERRING)
        known = flow.sent_headers.get("if-none-match", "") if response.status_code == 200 else ""
        # The browser's own copy is good in either form.
        for form in (tag, referring_tag):
            if form and is_among(form, known):
                headers["etag"] = form
                return
        coding = headers.get("content-encoding", "")
        packed = await self.packer.pack(flow.wanted, response.raw_content, coding, saved_key)
        if packed is None:
            return
        response.raw_content, headers["content-length"] = packed.page, str(len(packed.page))
        if packed.script == RESTORE:
            # The script sets the cookie again, so a browser that has stopped running scripts loses it.
            headers.add("set-cookie", f"{COOKIE}=; Path=/; Max-Age=0")
            if tag:
                headers["etag"] = referring_tag

    def _applies(self, flow: Flow) -> bool:
        """To a top page that pared has rebuilt without its scripts."""
        assert flow.response
        settings, headers = flow.wanted.settings, flow.response.headers
        policy = headers.get("content-security-policy", "")
        return (
            bool(flow.delivery.applied and settings.foot and settings.proxied)
            and policy.startswith(_OWN_POLICY)
            and "scripts" in settings.filters
            and not ("reader" in settings.filters or settings.old or "sandbox" in policy)
            and headers.get("content-type") == "text/html; charset=utf-8"
        )
