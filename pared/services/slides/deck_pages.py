"""The pages of decks: their list, a deck's slides, a slide's map, and its blocks."""

import asyncio
from functools import partial

from fastapi import APIRouter, Request, Response
from markupsafe import Markup

from extractors.views.maps.markup import BAR_STYLE, LIST_STYLE, MAP, NEXT, PREVIOUS, bar, shrinking_style
from extractors.views.slides.view import slide_map
from pared.portal.web import CurrentCaller, Owner, RunningProxy, language_of, render_translated
from pared.services.slides import slide_store
from pared.services.slides.lookup import NamedDeck, NamedSlide, fitted, settings_of
from pared.services.slides.slide_store import WHOLE
from pared_i18n.messages import translate

MARGINS, WIDEST = 28, 700
BACKGROUND = "background"
_STYLE = Markup(BAR_STYLE + LIST_STYLE)

router = APIRouter(prefix="/slides", include_in_schema=False)


@router.get("")
async def all_decks(request: Request, proxy: RunningProxy) -> Response:
    return render_translated(request, "slides/decks.html", decks=await proxy.database.run(slide_store.decks))


@router.get("/{name}")
async def contents(request: Request, deck: NamedDeck) -> Response:
    return render_translated(request, "slides/deck.html", deck=deck)


@router.get("/{name}/{number}")
async def slide(request: Request, proxy: RunningProxy, caller: CurrentCaller, found: NamedSlide) -> Response:
    settings = await settings_of(request, proxy, caller)
    width = min(WIDEST, settings.width - MARGINS)
    names = [*range(1, len(found.layout.blocks) + 1), WHOLE, BACKGROUND]
    links = (*(f"{found.link()}/{name}" for name in names), found.link(1), found.link(-1))
    whole, background = [
        await proxy.database.run(slide_store.part, found.deck.name, found.number, name)
        for name in (WHOLE, BACKGROUND)
    ]
    drawn = await asyncio.to_thread(
        slide_map, settings.say, found.layout, whole or b"", background or b"", links, width
    )
    style = _STYLE + Markup(shrinking_style(width + MARGINS, MARGINS))
    return render_translated(request, "slides/slide.html", found=found, drawn=Markup(drawn), style=style)


@router.get("/{name}/{number}/{part}")
async def block(
    request: Request, proxy: RunningProxy, owner: Owner, found: NamedSlide, part: str
) -> Response:
    number, shown = found.block(WHOLE if part == BACKGROUND else part)
    key, _ = (await proxy.database.run(slide_store.contents, found.deck.name, found.number))[number]
    say = partial(translate, language=language_of(request))
    before, after = found.link(-1), found.link(1)
    if number:
        before = f"{found.link()}/{number - 1}" if number > 1 else before
        after = f"{found.link()}/{number + 1}" if number < len(found.layout.blocks) else after
    return render_translated(
        request,
        "slides/block.html",
        found=found,
        part=part,
        shown=shown,
        key=key,
        kept=await proxy.database.run(slide_store.note, owner, key),
        links=Markup(bar(say, (PREVIOUS, before), (MAP, found.link()), (NEXT, after))),
        style=_STYLE,
    )


@router.get("/{name}/{number}/{part}/picture")
async def picture(
    request: Request, proxy: RunningProxy, caller: CurrentCaller, found: NamedSlide, part: str
) -> Response:
    found.block(WHOLE if part == BACKGROUND else part)
    stored = await proxy.database.run(slide_store.part, found.deck.name, found.number, part)
    return await fitted(request, proxy, caller, stored)
