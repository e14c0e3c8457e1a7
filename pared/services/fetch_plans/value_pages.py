"""Teaching a wrapper by tapping values into a nested table, and saving what a lesson has taught."""

import re
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from markupsafe import Markup

from pared.portal.form_faults import FormError
from pared.portal.web import CHANGES, Owner, render
from pared.services.fetch_plans import lesson_tasks
from pared.services.fetch_plans.lesson_pages import At
from pared.services.fetch_plans.table import Cursor, Kind, Row, Table
from pared.services.fetch_plans.teaching_session import OpenLesson, TeachingSession
from pared.services.wrappers.saving import NAME, explained, keep, redirect_to_file, taken_names

router = APIRouter(prefix="/teach/{key}", include_in_schema=False)

_SHOWN, _LIST = 5, 3
Where = Annotated[str, Form(pattern=r"^\d{1,4}(-\d{1,4}){0,12}$")]


def _cursor(where: str) -> Cursor:
    return tuple(map(int, where.split("-")))


@router.get("/{number}/table")
async def show_table(
    request: Request,
    teaching: OpenLesson,
    number: int,
    at: int = 0,
    every: bool = False,
    astray: bool = False,
) -> Response:
    lesson = teaching.lesson
    teaching.table(number)
    fault, count, result = lesson.fault, 0, ""
    if lesson.wrapper:
        if found := await teaching.read(
            lesson_tasks.preview, number, lesson.wrapper, None if every else _SHOWN
        ):
            count, result = found
        else:
            fault = "This page is laid out differently. Tap its values too, and the wrapper will read both."
    with explained():
        column = lesson.table.reach(number, lesson.table.cursor)[2]
    return render(
        request,
        "plans/table.html",
        teaching=teaching,
        number=number,
        at=at,
        table=lesson.table,
        rows=lesson.table.examples[number],
        filling=column,
        blank=Row(),
        fault=fault,
        count=count,
        astray=astray,
        cut=count > _SHOWN and not every,
        result=Markup(result),
    )


@router.post("/{number}/tap", dependencies=CHANGES)
async def tap(teaching: OpenLesson, number: int, at: At) -> Response:
    """A tap that would merge a list's records into one is taken back, and the user may insist on it."""
    lesson, table = teaching.lesson, _edited_table(teaching, number)
    is_first = not table.root.columns and not table.decided
    tapped, is_in_list = await teaching.read(lesson_tasks.tap, number, at, is_first)
    if tapped is None:
        raise HTTPException(422, "The page has no such text.")
    if is_first:
        table.root.many = is_in_list
    before, wrapper = await _count(teaching, number), lesson.wrapper
    with explained():
        table.put(number, tapped)
    await teaching.learn()
    if before >= _LIST and lesson.undo and 2 * await _count(teaching, number) <= before:
        lesson.table, lesson.undo, lesson.wrapper, lesson.fault = lesson.undo, table, wrapper, ""
        return await teaching.save(f"{number}/table?at={at}&astray=1")
    return await _shown(teaching, number, at)


@router.post("/{number}/undo", dependencies=CHANGES)
async def undo(teaching: OpenLesson, number: int, at: At = 0) -> Response:
    """Undoing once more does it again."""
    lesson, table = teaching.lesson, teaching.table(number)
    if lesson.undo:
        lesson.table, lesson.undo = lesson.undo, table
    return await _learned(teaching, number, at)


@router.post("/{number}/suggest", dependencies=CHANGES)
async def suggest(teaching: OpenLesson, number: int) -> Response:
    _edited_table(teaching, number)
    if not await teaching.suggest_columns(number):
        raise HTTPException(422, "pared finds no list with columns on this page. Tap the values yourself.")
    return await _shown(teaching, number, 0)


def _edited_table(teaching: TeachingSession, number: int) -> Table:
    """The page's table, of which a copy is kept for undoing the change that follows."""
    table = teaching.table(number)
    teaching.lesson.undo = table.model_copy(deep=True)
    return table


async def _count(teaching: TeachingSession, number: int) -> int:
    wrapper = teaching.lesson.wrapper
    found = await teaching.read(lesson_tasks.preview, number, wrapper, 0) if wrapper else None
    return found[0] if found else 0


async def _learned(teaching: TeachingSession, number: int, at: int = 0) -> Response:
    await teaching.learn()
    return await _shown(teaching, number, at)


async def _shown(teaching: TeachingSession, number: int, at: int) -> Response:
    return await teaching.save(f"{number}/table" + (f"?at={at}" if at else ""))


@router.post("/{number}/table/{action}", dependencies=CHANGES)
async def arrange(
    teaching: OpenLesson,
    number: int,
    action: Literal["move", "nest", "many", "clear"],
    where: Where = "0",
    at: At = 0,
) -> Response:
    table, cursor = _edited_table(teaching, number), _cursor(where)
    with explained():
        _, row, column = table.reach(number, cursor)
        if action == "nest":
            table.nest(number, cursor)
        elif action == "many":
            table.root.many, table.decided, table.cursor = not table.root.many, True, (0,)
        else:
            table.cursor = cursor
        if action == "clear" and column:
            row.taps.pop(column.id, None)
    return await _learned(teaching, number, at)


@router.post("/{number}/column/{column_id}", dependencies=CHANGES)
async def edit_column(
    teaching: OpenLesson,
    number: int,
    column_id: int,
    where: Where = "0",
    name: Annotated[str, Form(max_length=200)] = "",
    kind: Annotated[Kind | None, Form()] = None,
    many: Annotated[bool, Form()] = False,
    text: Annotated[str, Form(max_length=100_000)] = "",
    action: Annotated[Literal["save", "wider", "drop"], Form()] = "save",
    at: At = 0,
) -> Response:
    table = _edited_table(teaching, number)
    with explained():
        column = table.column(column_id)
        taps = table.reach(number, _cursor(where))[1].taps.get(column.id, [])
        if action == "drop":
            table.drop(column)
            return await _learned(teaching, number, at)
        table.rename(column, name)
    if column.kind != "table" and kind and kind != "table":
        if taps and not all(
            column.model_copy(update={"kind": kind}).value(each) is not None for each in taps
        ):
            raise HTTPException(422, "What you tapped is not a value of that kind.")
        if many and not column.many:
            table.cursor = _cursor(where)
        column.kind, column.many = kind, many
    if taps and action == "wider" and taps[-1].wider:
        taps[-1].text = taps[-1].wider.pop(0)
    elif taps and text.strip():
        taps[-1].text = " ".join(text.split())
    return await _learned(teaching, number, at)


@router.post("/save", dependencies=CHANGES)
async def save(
    teaching: OpenLesson,
    owner: Owner,
    name: Annotated[str, Form(max_length=200)] = "",
    run: Annotated[bool, Form()] = False,
) -> Response:
    """The plan and the wrapper, under one name. A repair leaves the plan of that name alone."""
    lesson, proxy, name = teaching.lesson, teaching.proxy, " ".join(name.split())
    if not re.fullmatch(NAME, name):
        raise FormError({"name": "A name has up to 80 letters, digits, spaces, dots and hyphens."})
    if name != lesson.name and name in await taken_names(proxy, owner):
        raise HTTPException(
            409, f"You have something named “{name}” already. Choose another name, or delete that."
        )
    if fault := next((each.fault for each in lesson.picks().values() if each.fault), ""):
        raise HTTPException(422, f"The table has taught no wrapper. {fault}")
    wrapper = lesson.final_wrapper()
    if lesson.crawl and wrapper is None:
        raise HTTPException(422, "Pick some data first.")
    if not (lesson.table.old or lesson.crawl):
        with explained():
            await keep(lesson.plan(), name, proxy, owner, teaching.user)
    if wrapper:
        await keep(wrapper, name, proxy, owner, teaching.user)
    lesson.name = name
    await teaching.save("")
    if lesson.crawl:
        return RedirectResponse(f"/crawl?{urlencode({'like': lesson.crawl, 'wrapper': name})}", 303)
    return redirect_to_file("wrapper" if lesson.table.old or (wrapper and not run) else "plan", name)
