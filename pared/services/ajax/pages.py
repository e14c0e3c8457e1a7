"""The pages of crawled applications: start, search, graph, and a state as stored or live."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response

from extractors.document import HTML
from extractors.settings import View
from pared.http.bodies import Body
from pared.pipeline import messages
from pared.portal.components import Components
from pared.portal.form_faults import Faults, FormError
from pared.portal.web import CHANGES, CurrentCaller, Owner, RunningProxy, foreign, render
from pared.services.ajax import api, state_store
from pared.services.ajax.api import Asked, OwnCrawl, OwnState, Replay
from pared.services.ajax.diagram import HEIGHT, draw
from pared.services.ajax.export import described, state_in_full
from pared.services.ajax.graph import unpack
from pared.services.ajax.login import Login
from pared.services.ajax.rules import read_rules
from pared.services.ajax.sanitizer import page_of
from pared.services.ajax.search import MOST_RESULTS, Grouping
from pared.services.ajax.snapshot import Snapshot
from pared.services.jobs.api import JobService, OwnJob, Submit
from pared.services.jobs.pages import to_job
from pared.services.jobs.typed_address import with_scheme
from pared.users.prefs_header import applied_header

router = APIRouter(include_in_schema=False)

PAGE = 20
POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src * data:; frame-ancestors 'self'"

Text = Annotated[str, Form(max_length=100_000)]
Secret = Annotated[str, Form(max_length=500)]
Keys = Annotated[list[str] | None, Form()]


@router.get("/states")
async def front(request: Request, proxy: RunningProxy, owner: Owner, url: str = "") -> Response:
    crawls = await api.list_crawls(proxy, owner)
    return render(request, "states/front.html", url=url, crawls=crawls, limits=Asked.model_fields)


@router.post("/states", dependencies=CHANGES)
async def start(
    request: Request,
    proxy: RunningProxy,
    submit: Submit,
    user: Secret = "",
    password: Secret = "",
) -> Response:
    typed = {
        name: str(value).strip()
        for name, value in (await request.form()).items()
        if name in Asked.model_fields
    }
    given: dict[str, Any] = {name: value for name, value in typed.items() if value and name != "rules"}
    given |= {name: typed.get(name, "").split() for name in ("origins", "posts")}
    given["url"], faults = await with_scheme(typed.get("url", ""), proxy.route), Faults()
    with faults.of("rules"):
        given |= read_rules(typed.get("rules", ""))
    with faults.of():
        asked = Asked.model_validate(given | {"login": _login(user, password)})
    faults.raise_any()
    return to_job((await api.start_states(asked, submit, proxy)).id)


@router.post("/states/{job_id}/login", dependencies=CHANGES)
async def log_in(job: OwnJob, jobs: JobService, user: Secret = "", password: Secret = "") -> Response:
    if (login := _login(user, password)) is None:
        raise FormError({"password": "Give the password."})
    await api.give_login(job, login, jobs)
    return to_job(job.id)


@router.get("/search")
async def search(
    request: Request,
    proxy: RunningProxy,
    owner: Owner,
    q: str = "",
    group: Grouping = Grouping.NONE,
    crawl: str = "",
    start: Annotated[int, Query(ge=0, le=MOST_RESULTS)] = 0,
) -> Response:
    found = await api.search_states(proxy, owner, q, group, crawl, start, PAGE)
    asked = {"q": q, "group": group.value, "crawl": crawl}
    further = start + PAGE if found.more and start + PAGE <= MOST_RESULTS else 0
    return render(request, "states/search.html", asked=asked, results=found.results, further=further)


@router.get("/states/{crawl_id}")
async def graph(
    request: Request, crawl: OwnCrawl, proxy: RunningProxy, page: Annotated[int, Query(ge=1, lt=10**6)] = 1
) -> Response:
    outline = await proxy.database.run(state_store.outline, crawl.id)
    drawing = draw(outline, await proxy.database.run(state_store.transitions, crawl.id), page)
    return render(request, "states/graph.html", crawl=crawl, drawing=drawing, height=HEIGHT, page=page)


@router.get("/states/{crawl_id}/{number}")
async def inspect(
    request: Request, crawl: OwnCrawl, state: OwnState, proxy: RunningProxy, tree: bool = False
) -> Response:
    shown = await proxy.database.run(state_in_full, state)
    return render(request, "states/state.html", crawl=crawl, number=state.number, state=shown, tree=tree)


@router.get("/states/{crawl_id}/{number}/copy")
async def copy(state: OwnState, proxy: RunningProxy, caller: CurrentCaller, element: str = "") -> Response:
    body, level = await _at_level(proxy, caller.user, unpack(state.snapshot), element)
    response = foreign(body, POLICY)
    response.headers["pared-applied"] = applied_header(level)
    return response


@router.post("/states/{crawl_id}/{number}/live", dependencies=CHANGES)
async def live(
    request: Request,
    crawl: OwnCrawl,
    state: OwnState,
    proxy: RunningProxy,
    caller: CurrentCaller,
    fire: Keys = None,
    element: Text = "",
    user: Secret = "",
    password: Secret = "",
) -> Response:
    """The page comes along in a sandboxed frame, so that it need not be rebuilt twice."""
    replay = Replay(fire=fire or [], login=_login(user, password))
    values: dict[str, Any] = {"crawl": crawl, "number": state.number, "fired": replay.fire, "state": None}
    if replay.login or not crawl.parameters["login"]:
        snapshot = await api.rebuilt(proxy, crawl, state, replay)
        body, _ = await _at_level(proxy, caller.user, snapshot, element)
        values |= {"state": described(snapshot), "page": body.decode(errors="replace")}
    return render(request, "states/live.html", **values)


def _login(user: str, password: str) -> Login | None:
    return Login.model_validate({"user": user, "password": password}) if password else None


async def _at_level(proxy: Components, user: str, snapshot: Snapshot, element: str) -> tuple[bytes, str]:
    """Its page, as the proxy would send it to this user, and the level of that."""
    preferences, demand = await proxy.preferences.preferences(user), proxy.governor.demand(user)
    imposed = proxy.ladder.levels[demand.rank]
    level = proxy.ladder.highest(preferences.level or proxy.level, imposed)
    settings = preferences.settings(level, proxy.ladder, imposed=imposed)
    settings = replace(settings, view=View.TEXT if settings.view is View.TEXT else View.PAGE, proxied=False)
    body = Body(page_of(snapshot, element).encode(), HTML, charset="utf-8")
    wanted = messages.Request(snapshot.url, settings, user=user, in_portal=True)
    made = await proxy.pipeline.shrink(wanted, messages.Response.of(body))
    if made.failure:
        raise HTTPException(502, "This state could not be prepared for your level.")
    return made.body, level.value
