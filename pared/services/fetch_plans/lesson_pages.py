"""Teaching a plan by doing each step once."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from extractors.dom.addresses import host_of
from extractors.wrappers import read_wrapper
from pared.portal.components import Components
from pared.portal.form_faults import Faults
from pared.portal.web import (
    CHANGES,
    CurrentCaller,
    Owner,
    RunningProxy,
    foreign,
    make_token,
    render,
    render_text,
)
from pared.services.fetch_plans import lesson_store, lesson_tasks
from pared.services.fetch_plans.filling import learn_filling, nickname_for, shown_fields
from pared.services.fetch_plans.graph import lesson_graph
from pared.services.fetch_plans.lesson import Lesson
from pared.services.fetch_plans.model import Step
from pared.services.fetch_plans.table import Table
from pared.services.fetch_plans.teaching_session import OpenLesson, TeachingSession
from pared.services.jobs.typed_address import with_scheme
from pared.services.scraping import forms
from pared.services.scraping.forms.matching import match_values
from pared.services.wrappers.saving import explained, free_name, taken_names, text_of

router = APIRouter(prefix="/teach", include_in_schema=False)

COPY_POLICY = (
    "sandbox allow-forms allow-top-navigation-by-user-activation; default-src 'none';"
    " style-src 'unsafe-inline'; frame-ancestors 'self'"
)
_NO_SUCH_LINK = "The page has no such link."

Text = Annotated[str, Form(max_length=8000)]
At = Annotated[int, Form(ge=0, lt=2**31)]


async def _entry(typed: str, proxy: Components) -> Step:
    faults = Faults()
    with faults.of("url"):
        step = Step(open=await with_scheme(typed, proxy.route))
    faults.raise_any()
    return step


@router.post("", dependencies=CHANGES)
async def begin(
    proxy: RunningProxy,
    owner: Owner,
    caller: CurrentCaller,
    url: Text = "",
    repair: Text = "",
    crawl: Text = "",
) -> Response:
    """`crawl` names a job whose columns are to be corrected."""
    teaching = TeachingSession(proxy, caller.user, Lesson(name=repair, crawl=crawl))
    step = await _entry(url, proxy)
    with explained():
        if repair:
            teaching.lesson.table = Table.repairing(
                read_wrapper(await text_of("wrapper", repair, proxy, owner))
            )
    number = await teaching.go(forms.Request("GET", step.open or ""), step=step)
    if crawl:
        await teaching.suggest_columns(number)
    key = await proxy.database.run(
        lesson_store.create, owner, teaching.visit(number).title, teaching.state(), teaching.added
    )
    return RedirectResponse(f"/teach/{key}/{number}{'/table' if repair or crawl else ''}", 303)


@router.get("/{key}")
async def resume(teaching: OpenLesson) -> Response:
    return RedirectResponse(f"{teaching.path}/{max(teaching.lesson.visits)}", 303)


@router.post("/{key}/discard", dependencies=CHANGES)
async def discard(key: str, teaching: OpenLesson) -> Response:
    await teaching.proxy.database.run(lesson_store.erase, key)
    return RedirectResponse("/wrappers", 303)


@router.post("/{key}/open", dependencies=CHANGES)
async def open_another(
    teaching: OpenLesson, url: Text = "", example: Annotated[bool, Form()] = False
) -> Response:
    step = await _entry(url, teaching.proxy)
    number = await teaching.go(forms.Request("GET", step.open or ""), step=None if example else step)
    return await teaching.save(f"{number}/table" if example else str(number))


@router.get("/{key}/{number}")
async def overview(request: Request, teaching: OpenLesson, number: int, owner: Owner) -> Response:
    lesson = teaching.lesson
    teaching.table(number)
    site = host_of(lesson.visits[min(lesson.visits)].url).removeprefix("www.")
    return render(
        request,
        "plans/lesson.html",
        teaching=teaching,
        number=number,
        visit=teaching.visit(number),
        nodes=lesson_graph(lesson),
        in_plan=teaching.visit(lesson.stepped(number)).step is not None,
        forms=await teaching.read(lesson_tasks.forms, number),
        shown_fields=shown_fields,
        name=lesson.name or free_name(site, await taken_names(teaching.proxy, owner)),
    )


@router.post("/{key}/{number}/remove", dependencies=CHANGES)
async def remove(teaching: OpenLesson, number: int) -> Response:
    parent = teaching.visit(number).parent
    with explained():
        teaching.lesson.remove(number)
    return await teaching.save(str(min(teaching.lesson.visits) if parent is None else parent))


@router.get("/{key}/{number}/copy/{action}")
async def show_copy(
    request: Request, teaching: OpenLesson, number: int, action: Literal["follow", "turn", "tap"]
) -> Response:
    """It never changes, so the browser keeps it and a tap costs only the small page around it."""
    body = await teaching.read(lesson_tasks.copy, number, action == "tap")
    markup = render_text(
        request,
        "plans/copy.html",
        body=body,
        action=f"{teaching.path}/{number}/{action}",
        token=make_token(request),
    )
    response = foreign(markup, COPY_POLICY)
    response.headers["cache-control"] = "private, max-age=600"
    return response


@router.get("/{key}/{number}/choose/{action}")
async def choose_way(
    request: Request, teaching: OpenLesson, number: int, action: Literal["follow", "turn"]
) -> Response:
    """For the next page, the copy opens at the likeliest control."""
    teaching.visit(number)
    likely = await teaching.read(lesson_tasks.likely_next, number) if action == "turn" else None
    return render(
        request, "plans/choose.html", teaching=teaching, number=number, action=action, likely=likely
    )


@router.post("/{key}/{number}/follow", dependencies=CHANGES)
async def follow(teaching: OpenLesson, number: int, at: At) -> Response:
    if (learned := await teaching.read(lesson_tasks.link_step, number, at)) is None:
        raise HTTPException(422, _NO_SUCH_LINK)
    step, sent = learned
    return await teaching.save(
        str(await teaching.go(sent, parent=teaching.lesson.stepped(number), step=step))
    )


@router.post("/{key}/{number}/turn", dependencies=CHANGES)
async def learn_to_follow(teaching: OpenLesson, number: int, at: At) -> Response:
    visit = teaching.visit(number)
    if visit.step is None:
        raise HTTPException(422, "Show the way to the next page on the first one.")
    step, sent = visit.step, await teaching.read(lesson_tasks.request_at, number, at)
    if sent is None:
        raise HTTPException(422, _NO_SUCH_LINK)
    for earlier in [each for each in teaching.lesson.after(number) if teaching.visit(each).step is None]:
        teaching.lesson.remove(earlier)
    second = await teaching.page(await teaching.go(sent, parent=number))
    thread = await teaching.read(lesson_tasks.thread, number, at, second, visit.numbers)
    visit.step = step.model_copy(update={"thread": thread})
    return await teaching.save(str(number))


@router.get("/{key}/{number}/links")
async def collections(
    request: Request, teaching: OpenLesson, number: int, group: int | None = None
) -> Response:
    """The groups that the heuristics suggest; with `group`, every link, to regroup them."""
    choices = await teaching.read(lesson_tasks.link_choices, number, group)
    return render(
        request,
        "plans/links.html",
        teaching=teaching,
        number=number,
        groups=choices.groups,
        regrouping=group is not None,
        chosen=choices.chosen,
        others=choices.others,
    )


@router.post("/{key}/{number}/links", dependencies=CHANGES)
async def add_collection(request: Request, teaching: OpenLesson, number: int) -> Response:
    form = await request.form(max_fields=20_000)
    ticked = {word for each in form.getlist("links") for word in str(each).split()}
    if (learned := await teaching.read(lesson_tasks.collection_step, number, ticked)) is None:
        raise HTTPException(422, "Tick at least one link.")
    step, sent = learned
    return await teaching.save(
        str(await teaching.go(sent, parent=teaching.lesson.stepped(number), step=step))
    )


async def _form(teaching: TeachingSession, number: int, index: int) -> forms.Form:
    found = await teaching.read(lesson_tasks.forms, number)
    if index not in range(len(found)):
        raise HTTPException(404, "The page has no such form.")
    return found[index]


@router.get("/{key}/{number}/form/{index}")
async def blank_form(request: Request, teaching: OpenLesson, number: int, index: int) -> Response:
    form = await _form(teaching, number, index)
    fields = [
        (each, nickname_for(each), [(o.value, o.label) for o in each.options]) for each in shown_fields(form)
    ]
    return render(request, "plans/form.html", teaching=teaching, number=number, form=form, fields=fields)


@router.post("/{key}/{number}/form/{index}", dependencies=CHANGES)
async def learn_to_fill(request: Request, teaching: OpenLesson, number: int, index: int) -> Response:
    form, typed = await _form(teaching, number, index), await request.form(max_fields=20_000)
    fields = dict(enumerate(shown_fields(form)))
    values = match_values(
        form, {each.name: list(map(str, typed.getlist(f"v{at}"))) for at, each in fields.items()}
    )
    nicknames = {
        field.name: str(typed.get(f"n{at}", ""))
        for at, field in fields.items()
        if f"p{at}" in typed or field.type == "password"
    }
    button = next((each for at, each in enumerate(form.buttons) if typed.get("button") == str(at)), None)
    with explained():
        filling, parameters = learn_filling(form, values, nicknames, button)
    how = {"parent": teaching.lesson.stepped(number), "step": Step(submit=filling), "parameters": parameters}
    reached = await teaching.go(form.request(values, button), **how)
    secrets = {field.name for field in fields.values() if field.type == "password"}
    visit = teaching.visit(reached)
    visit.numbers = {name: value for name, value in visit.numbers.items() if name not in secrets}
    return await teaching.save(str(reached))
