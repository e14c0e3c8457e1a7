"""The front page. Its checks need no script: each is an object whose fallback says that it failed to load."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from pared.portal.caller import HOST
from pared.portal.plan_status import plan_status
from pared.portal.setup import screen
from pared.portal.setup.devices import NAMES, Device, device_of, may_be_ipad
from pared.portal.setup.files import proxy_url
from pared.portal.web import (
    CHANGES,
    GIVES_COOKIE,
    CurrentCaller,
    CurrentClient,
    RunningProxy,
    make_token,
    render_translated,
)
from pared.storage import documents
from pared.users import accounts
from pared.users.preferences import Https
from pared_i18n.messages import Message

router = APIRouter(include_in_schema=False)

PROBE_HOST = f"probe.{HOST}"
_CHECKS = f"http://{HOST} https://{PROBE_HOST}"
_SERVICES = {
    "/later": (Message("For later"), Message("kept pages, queued downloads, and PDFs as text")),
    "/maps": (Message("Site index"), Message("the pages that you have seen as maps")),
    "/slides": (Message("Slides"), Message("published decks, and your notes on them")),
    "/crawl": (Message("Crawl"), Message("every record behind a site's search form")),
    "/states": (
        Message("Applications"),
        Message("search and read sites that live in scripts, without running them"),
    ),
    "/dedup": (Message("Merge"), Message("several lists of records, without duplicates")),
    "/wrappers": (Message("Wrappers"), Message("teach pared by example to turn a site into a table")),
    "/jobs": (Message("Jobs"), Message("their progress and results")),
    "/admin": (Message("Dashboard"), Message("for the operator")),
}
_POLICY = (
    f"default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:; object-src {_CHECKS};"
    f" frame-src {_CHECKS}; base-uri 'none'; frame-ancestors 'none'"
)


@router.api_route("/", methods=["GET", "HEAD"], dependencies=GIVES_COOKIE)
async def front(
    request: Request,
    proxy: RunningProxy,
    caller: CurrentCaller,
    client: CurrentClient,
    device: Device | None = None,
) -> Response:
    agent = request.headers.get("user-agent", "")
    page = render_translated(
        request,
        "setup/front.html",
        caller=caller,
        device=device or device_of(agent),
        may_be_ipad=device is None and may_be_ipad(agent),
        screen_sources=screen.sources(make_token(request)),
        chose_device=device is not None,
        devices=NAMES,
        proxy=proxy_url(request, caller),
        portal=HOST,
        probe=PROBE_HOST,
        mode=proxy.interception.mode,
        opted_in=(await proxy.consents.preferences(client)).intercept,
        authority=proxy.authority,
        services=_SERVICES,
        plan=plan_status(proxy.governor),
        site_totals=proxy.controls.limits.site_totals,
        has_logins=bool(await proxy.database.run(documents.owners, accounts.KIND)),
    )
    page.headers["content-security-policy"] = _POLICY
    return page


@router.get("/probe")
async def probe(
    request: Request, proxy: RunningProxy, caller: CurrentCaller, client: CurrentClient
) -> Response:
    """That this arrives at all is the finding. The proxy has noted it on the way."""
    mode, opted_in = proxy.interception.mode, (await proxy.consents.preferences(client)).intercept
    if not caller.proxied:
        finding = Message("You reached pared, but not as a proxy.")
    elif not caller.secure:
        finding = Message("You are using the proxy.")
    elif mode is Https.INTERCEPT or (mode is Https.AUTO and opted_in):
        finding = Message("HTTPS is on.")
    else:
        finding = Message("The certificate is trusted.")
    page = render_translated(request, "setup/probe.html", finding=finding)
    page.headers["content-security-policy"] = "default-src 'none'; style-src 'unsafe-inline'"
    return page


@router.post("/https", dependencies=CHANGES)
async def switch_https(proxy: RunningProxy, client: CurrentClient, on: Annotated[bool, Form()]) -> Response:
    await proxy.consents.change(client, lambda now: now.changed({"intercept": on}))
    return RedirectResponse("/#https", 303)


@router.get("/login")
async def login() -> Response:
    """The proxy lets no request for this address through without a login."""
    return RedirectResponse("/", 303)


@router.get("/logout")
async def logout(request: Request) -> Response:
    return render_translated(request, "setup/logout.html")


@router.get("/logout/now")
async def logged_out() -> Response:
    """The proxy refuses any login that is sent to this address, so only a request without one gets here."""
    return RedirectResponse("/", 303)
