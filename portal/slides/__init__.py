"""Published decks, and what students keep of them."""

from fastapi import APIRouter

from portal.slides import decks, notes

router = APIRouter(include_in_schema=False)
router.include_router(notes.router)
router.include_router(decks.router)
