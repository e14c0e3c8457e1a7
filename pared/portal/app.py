"""The portal as one application."""

from collections.abc import Iterable
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import FileSystemLoader
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from pared.portal import status, usage
from pared.portal.admin import api as admin_api
from pared.portal.admin import devices, metrics, pages, plan
from pared.portal.components import Components
from pared.portal.gateway import routes as gateway
from pared.portal.guard import Guard
from pared.portal.settings import api as settings_api
from pared.portal.settings import page, site
from pared.portal.setup import files, front, screen
from pared.portal.web import TEMPLATE_DIR, render, templates


def make_app(components: Components, routers: Iterable[APIRouter], template_dirs: Iterable[Path]) -> FastAPI:
    """The portal's own pages, with the features' routes and templates added."""
    app = FastAPI(title="pared", version="1", openapi_url="/api/openapi.json", docs_url=None, redoc_url=None)
    app.state.components = components
    app.state.templates = templates.overlay(loader=FileSystemLoader([TEMPLATE_DIR, *template_dirs]))
    # An overlay shares its parent's globals, so they are replaced and not changed.
    app.state.templates.globals = {**templates.globals, "is_near_end": components.link is not None}
    for_users = status, usage, page, site, settings_api, gateway, front, files, screen
    for area in (*for_users, pages, devices, admin_api, plan, metrics):
        app.include_router(area.router)
    for router in routers:
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static"), check_dir=False))
    app.add_middleware(GZipMiddleware, compresslevel=6)
    app.add_middleware(Guard, components.names)
    for kind in (HTTPException, RequestValidationError, OperationalError):
        app.add_exception_handler(kind, _explain)
    return app


async def _explain(request: Request, error: Exception) -> Response:
    """The API answers `{"detail": ...}`; people get a page."""
    code, detail, headers = 503, "The database cannot be used just now. Try again shortly.", None
    if isinstance(error, HTTPException):
        code, detail, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"][1:] or first["loc"]))
        code, detail = 422, f"{where}: {first['msg'].removeprefix('Value error, ')}"
    is_api = request.url.path.startswith("/api/")
    response = (
        JSONResponse({"detail": detail}, code)
        if is_api
        else render(request, "fault.html", code, detail=detail)
    )
    response.headers.update(headers or {})
    return response
