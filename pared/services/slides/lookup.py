"""The deck, slide and block that an address names, and pictures fitted to whoever asks."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request, Response

from extractors.settings import Settings
from extractors.views.slides.layout import Layout, SlideBlock, media_type_of
from pared.http.bodies import Body
from pared.http.resource_types import ResourceType
from pared.pipeline import messages
from pared.portal.web import CurrentCaller, RunningProxy, language_of
from pared.services.slides import slide_store
from pared.services.slides.slide_store import WHOLE
from pared_i18n.messages import Message


@dataclass(frozen=True, slots=True)
class Found:
    deck: slide_store.Deck
    number: int
    layout: Layout

    def link(self, step: int = 0) -> str:
        """Links to this slide or a neighbour, or to the deck when that is past either end."""
        number = self.number + step
        return f"/slides/{self.deck.name}" + (f"/{number}" if 0 < number <= len(self.deck.headings) else "")

    def block(self, name: str) -> tuple[int, SlideBlock]:
        """Gives a block with its number. The whole slide is block 0."""
        blocks = {str(number): (number, block) for number, block in enumerate(self.layout.blocks, 1)}
        if found := (blocks | {WHOLE: (0, self.layout.whole)}).get(name):
            return found
        raise HTTPException(404, Message("This slide has no such block."))


async def deck_of(proxy: RunningProxy, name: str) -> slide_store.Deck:
    deck = await proxy.database.run(slide_store.deck, name.lower()) if name.isprintable() else None
    if deck is None:
        raise HTTPException(404, Message("There is no such deck."))
    return deck


NamedDeck = Annotated[slide_store.Deck, Depends(deck_of)]


async def slide_of(proxy: RunningProxy, deck: NamedDeck, number: Annotated[int, Path()]) -> Found:
    exists = 0 < number <= len(deck.headings)
    layout = await proxy.database.run(slide_store.layout, deck.name, number) if exists else None
    if layout is None:
        raise HTTPException(404, Message("This deck has slides 1 to %(last)s.", last=len(deck.headings)))
    return Found(deck, number, layout)


NamedSlide = Annotated[Found, Depends(slide_of)]


async def settings_of(request: Request, proxy: RunningProxy, caller: CurrentCaller) -> Settings:
    own = await proxy.preferences.preferences(caller.user)
    settings = Settings(width=own.width, quality=own.quality, grey=own.grey, language=language_of(request))
    if own.states_width:
        return settings
    return (await proxy.screens.of(caller.user, caller.address, request.headers)).fit(settings)


async def fitted(
    request: Request, proxy: RunningProxy, caller: CurrentCaller, picture: bytes | None
) -> Response:
    if picture is None:
        raise HTTPException(404, Message("There is no such picture."))
    body, settings = Body(picture, media_type_of(picture)), await settings_of(request, proxy, caller)
    accept = {"accept": request.headers.get("accept", "")}
    wanted = messages.Request("", settings, ResourceType.PICTURE, accept, user=caller.user)
    body = (await proxy.pipeline.shrink(wanted, messages.Response.of(body))).content
    return Response(
        body.data, media_type=body.media_type, headers={"cache-control": "private, max-age=86400"}
    )
