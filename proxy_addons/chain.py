"""The addons, in the order in which each of mitmproxy's hooks reaches them.

Before the origin is asked, the first addon that answers ends the round. A response goes down the same list,
so the order serves both ways.
"""

from pathlib import Path

from pared.pipeline.decider import Decider
from pared.portal.admittance import Admittance
from pared.portal.caller import HOST
from pared.portal.components import Components
from pared.services.later.download_queue import DownloadQueue
from proxy_addons.actions import ReadAction
from proxy_addons.admission import Admission
from proxy_addons.allowance import SpentAllowance
from proxy_addons.blocking import Blocking
from proxy_addons.body_budget import BodyBudgeting
from proxy_addons.bridge import Bridge
from proxy_addons.caching import Caching
from proxy_addons.counting import Counting
from proxy_addons.deciding import Deciding
from proxy_addons.downloads import DownloadQuestion, GoingOn
from proxy_addons.forwarding import Forwarding, Framing
from proxy_addons.handshakes import Handshakes
from proxy_addons.keeping import Keeping
from proxy_addons.linking import Linking
from proxy_addons.origin_tls import OriginTls
from proxy_addons.pdf_pages import PdfPages
from proxy_addons.preferences import ReadPreferences
from proxy_addons.priorities import Priorities
from proxy_addons.rationing import Rationing
from proxy_addons.saved_styles import PackPages, StylesCookie
from proxy_addons.shrinking import Shrinking
from proxy_addons.site_index import HistoryCookie, MapHistory
from proxy_addons.stored_date import StoredDate
from proxy_addons.tls import ClientTls
from proxy_addons.to_portal import ToPortal
from proxy_addons.tunnel_use import VideoClocks
from proxy_addons.tunnels import Tunnels
from proxy_addons.validators import Conditions, Validators
from proxy_addons.video import Offering, SmallerCopies, TappedMedia


def addons(
    parts: Components, queue: DownloadQueue, *, lan: bool, require_login: bool, tls_cert: tuple[Path, ...]
) -> list[object]:
    decider = Decider(
        parts.level, parts.ladder, parts.governor, parts.open_pages, parts.blocker, f"http://{HOST}/"
    )
    origin_tls = OriginTls(parts.route, parts.ttl_store, parts.client)
    rationing = Rationing(Admittance(parts.controls), VideoClocks())
    fetching: list[object] = [Linking(parts.fetcher, decider, parts.governor, origin_tls, rationing.stops)]
    if parts.link is None:
        # The cache needs room in the budget, and keeps the original before it is changed.
        fetching = [
            SmallerCopies(parts.fetcher, decider, parts.governor, origin_tls),
            Offering(parts.pipeline.recoding),
            BodyBudgeting(parts.budget),
            Caching(parts.pipeline.origins, parts.fetcher, parts.governor, rationing.stops),
            Shrinking(parts.pipeline, decider),
            PackPages(parts.pipeline.packer),
        ]
    return [
        # Admit. These fill `flow.sender`; nothing is looked up for a client that may not come in.
        Admission(parts.accounts, lan, require_login),
        ToPortal(),
        Forwarding(parts.route),
        ReadPreferences(parts.consents),
        # Decide. All but the last restore the request that the origin is to get; after that it is fixed.
        Bridge(parts.interception, parts.ttl_store),
        HistoryCookie(parts.secret),
        StylesCookie(),
        ReadAction(),
        GoingOn(parts),
        Deciding(decider, parts.screens),
        # Refuse. These come before a handshake or a connection is spent on the request.
        TappedMedia(parts.ttl_store),
        Blocking(parts.blocker, parts.ttl_store),
        SpentAllowance(parts.governor, parts.ttl_store),
        # Read or tunnel HTTPS. These act on CONNECTs and handshakes.
        Tunnels(parts.interception, origin_tls, offers_tls=bool(tls_cert)),
        Handshakes(),
        ClientTls(parts.authority, tls_cert),
        origin_tls,
        # Fetch and shrink, here or at the far end of a pair.
        Conditions(parts.ttl_store),
        PdfPages(parts),
        *fetching,
        # Put off. These may replace a large file with a question, and add a promise to an error page.
        DownloadQuestion(parts, queue),
        Keeping(parts),
        # The plan comes after the cache, whose answers may cost nothing.
        rationing,
        # Deliver. Each of these describes the body that those before it have settled on.
        MapHistory(parts.database, parts.secret),
        StoredDate(parts.pipeline.pages),
        Validators(parts.ttl_store),
        Priorities(),
        Counting(parts.governor),
        Framing(parts.route),
    ]
