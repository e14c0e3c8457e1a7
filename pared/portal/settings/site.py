"""One site's exception, and the way to a page's original. Changed pages link here from their foot."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import TypeAdapter, ValidationError

from extractors.dom.addresses import ORIGINAL, domains_of, host_of, part_url
from extractors.legacy.bridge import onto_bridge
from extractors.levels import Level
from pared.portal.forms import Edited, shown_field
from pared.portal.settings.controls import level_choices
from pared.portal.status import status
from pared.portal.web import CHANGES, CurrentCaller, CurrentClient, RunningProxy, render_translated
from pared.users.preferences import Https, Preferences, Site
from pared.validation import faults_by_field
from pared_i18n.messages import Message

router = APIRouter(include_in_schema=False)
FULL = Message("Your list of sites is full. Remove one first.")
_SITE = TypeAdapter(Site)


@router.get("/site")
async def show(
    request: Request,
    proxy: RunningProxy,
    caller: CurrentCaller,
    client: CurrentClient,
    url: str = "",
    host: str = "",
    unsure: bool = False,
) -> Response:
    """`host` stands in for `url` when the page answered a POST, and so must not be fetched again."""
    if not url and not host:
        return RedirectResponse("/preferences#sites", 303)
    host = _site(_host_of_page(url) if url else host)
    preferences = await proxy.consents.preferences(client)
    url = onto_bridge(url) if preferences.bridge else url
    excepted = next((domain for domain in domains_of(host) if domain in preferences.sites), None)
    site = excepted or (host.removeprefix("www.") if host.count(".") > 1 else host)
    level, unread = preferences.sites.get(site, ""), site in preferences.tunnel
    return render_translated(
        request,
        "preferences/site.html",
        url=url,
        original=part_url(url, ORIGINAL) if url else "",
        site=site,
        level=level,
        levels={"": Message("As for other sites (%(level)s)", level=preferences.level or proxy.level)}
        | level_choices(proxy.ladder),
        status=await status(proxy, caller),
        reads_https=proxy.interception.mode is not Https.TUNNEL,
        unread=unread,
        unsure=unsure,
        shown=shown_field({"level": level, "unread": "on" if unread else "off"}),
    )


@router.post("/site", dependencies=CHANGES)
async def save(
    proxy: RunningProxy,
    caller: CurrentCaller,
    edit: Edited,
    site: Annotated[str, Form()],
    level: Annotated[Level | None, Form()] = None,
    unread: Annotated[bool | None, Form()] = None,
    url: Annotated[str, Form()] = "",
) -> Response:
    """An empty `level` removes the site's exception."""
    site = _site(site)
    if url:
        _host_of_page(url)

    def change(now: Preferences) -> Preferences:
        sites, tunnel = now.sites, list(now.tunnel)
        if "level" in edit.changed:
            sites = {name: own for name, own in sites.items() if name != site} | (
                {site: level} if level else {}
            )
        if "unread" in edit.changed:
            tunnel = [name for name in tunnel if name != site] + ([site] if unread else [])
        return now.changed({"sites": sites, "tunnel": tunnel})

    try:
        await proxy.preferences.change(caller.user, change)
    except ValueError:
        raise HTTPException(422, FULL) from None
    edit.saved()
    if edit.unsure:
        return RedirectResponse(f"/site?{urlencode({'url': url, 'host': site, 'unsure': 1})}", 303)
    return RedirectResponse(url or "/preferences?done=saved#sites", 303)


def _host_of_page(url: str) -> str:
    if not url.lower().startswith(("http://", "https://")) or not host_of(url):
        raise HTTPException(422, Message("That is not the address of a web page."))
    return host_of(url)


def _site(typed: str) -> str:
    try:
        return _SITE.validate_python(typed)
    except ValidationError as error:
        raise HTTPException(422, faults_by_field(error)[""]) from None
