"""Conditional requests for bodies that pared changes, and the header that says what was done."""

from dataclasses import dataclass

from extractors.video.manifests import names_manifest
from pared.http.fields import FRAMING
from pared.http.resource_types import DOCUMENTS
from pared.pipeline import labels, own_tags
from pared.pipeline.messages import Response
from pared.storage.ttl_store import SharedTtlStore
from pared.users.prefs_header import applied_header
from proxy_addons.flow import Flow, drop_headers, fields_of, headers_of

RECODED_SECONDS = 86400
_TRANSLATED = "translated"


@dataclass
class Conditions:
    """Keeps from the origin the conditions that are about pared's bytes, or translates them."""

    ttl_store: SharedTtlStore

    def requestheaders(self, flow: Flow) -> None:
        if _is_ours_to_validate(flow):
            drop_headers(flow.request.headers, frozenset({"if-none-match", "if-modified-since"}))
            if theirs := own_tags.origins_conditions(flow.sent_headers.get("if-none-match", ""), flow.wanted):
                flow.request.headers.update(theirs)
                flow.metadata[_TRANSLATED] = True
        if "if-range" in flow.sent_headers and self.ttl_store.get(
            "recoded", flow.sender.user, flow.wanted.url
        ):
            # The client holds the start of pared's bytes, which the origin's would not continue.
            drop_headers(flow.request.headers, frozenset({"if-range", "range"}))


@dataclass
class Validators:
    ttl_store: SharedTtlStore

    def responseheaders(self, flow: Flow) -> None:
        response = flow.response
        assert response
        if response.status_code == 304 and flow.metadata.pop(_TRANSLATED, False):
            theirs = Response(304, fields_of(response.headers))
            response.headers = headers_of(
                labels.confirmed(flow.wanted, theirs, flow.sent_headers["if-none-match"])
            )
        if flow.delivery.applied or flow.sender.fault:
            details = {"level": flow.wanted.settings.level.value} | flow.delivery.applied
            response.headers["pared-applied"] = applied_header(**details, error=flow.sender.fault)

    def response(self, flow: Flow) -> None:
        response = flow.response
        assert response
        if response.raw_content is None:
            return
        self.responseheaders(flow)
        tag = response.headers.get("etag", "-")
        if flow.delivery.applied and tag.startswith('"'):
            self.ttl_store.put([("recoded", flow.sender.user, flow.wanted.url)], True, RECODED_SECONDS)
        is_known = own_tags.is_among(tag, flow.sent_headers.get("if-none-match", ""))
        if response.status_code == 200 and is_known and _is_ours_to_validate(flow):
            response.status_code, response.reason, response.raw_content = 304, "Not Modified", b""
            drop_headers(response.headers, FRAMING | {"content-type", "content-encoding"})


def _is_ours_to_validate(flow: Flow) -> bool:
    """The origin cannot tell whether the client's copy is the variant that it would get now."""
    changes = flow.wanted.type in DOCUMENTS and flow.wanted.settings.changes_pages
    changes |= "video" in flow.wanted.settings.filters and names_manifest(flow.wanted.url)
    is_own = own_tags.PREFIX in flow.sent_headers.get("if-none-match", "")
    return flow.request.method == "GET" and not flow.sender.for_portal and (changes or is_own)
