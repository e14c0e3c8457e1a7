"""Wrappers and plans: teaching them by example, keeping them, and running them."""

from fastapi import APIRouter

from portal.wrappers import api, picking, saved, teaching

router = APIRouter()
for part in (api, saved, teaching, picking):
    router.include_router(part.router)
