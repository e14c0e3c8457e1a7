"""The site index: the maps that this device has seen, by site."""

from collections import defaultdict
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Path, Request, Response
from fastapi.responses import RedirectResponse

from extractors.dom.addresses import host_of, part_url
from extractors.views.maps.address import TOP
from pared.portal.web import CHANGES, Owner, RunningProxy, render_translated
from pared.services.site_index import map_history

router = APIRouter(prefix="/maps", include_in_schema=False)


@router.get("")
async def index(request: Request, proxy: RunningProxy, owner: Owner, site: str = "") -> Response:
    sites = defaultdict(list)
    for visit in await proxy.database.run(map_history.visits, owner):
        sites[host_of(visit.url)].append((visit.title, visit.url, part_url(visit.url, TOP)))
    return render_translated(
        request, "maps/index.html", sites=sites, site=site if site in sites else next(iter(sites), "")
    )


@router.get("/open/{trail}")
async def adopt(
    proxy: RunningProxy, owner: Owner, trail: Annotated[str, Path(pattern="^[0-9a-f]{32}$")], site: str = ""
) -> Response:
    await proxy.database.run(map_history.adopt, owner, trail)
    return RedirectResponse(f"/maps?{urlencode({'site': site})}", 303)


@router.post("/forget", dependencies=CHANGES)
async def forget(proxy: RunningProxy, owner: Owner) -> Response:
    await proxy.database.run(map_history.erase_owned, owner)
    return RedirectResponse("/maps", 303)
