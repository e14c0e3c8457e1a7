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
from pared.portal.form_faults import WHOLE_FORM, FormError, sentence, shown_again
from pared.portal.gateway import routes as gateway
from pared.portal.guard import Guard
from pared.portal.settings import api as settings_api
from pared.portal.settings import page, site
from pared.portal.setup import files, front, screen
from pared.portal.web import TEMPLATE_DIR, language_of, render_translated, templates
from pared.validation import advice_on, without_codes
from pared_i18n.messages import Message

_STANDARD = {"Not Found": Message("There is no such page here. Check how the address is spelt.")}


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
    """The API answers `{"detail": ...}`. People get their form again, or else a page."""
    code, headers = 503, None
    detail: str = Message("The database cannot be used just now. Try again shortly.")
    if isinstance(error, RequestValidationError):
        error = FormError(
            {".".join(map(str, each["loc"][1:] or each["loc"])): advice_on(each) for each in error.errors()}
        )
    if isinstance(error, HTTPException):
        code, detail, headers = error.status_code, _STANDARD.get(error.detail, error.detail), error.headers
    response: Response | None
    if request.url.path.startswith("/api/"):
        response = JSONResponse({"detail": without_codes(detail)}, code)
    else:
        faults = error.faults if isinstance(error, FormError) else {WHOLE_FORM: detail}
        response = await shown_again(request, code, faults) if code not in (403, 413) else None
        if response is None:
            said = [sentence(text, language_of(request)) for text in faults.values()]
            named = [f"{name}: {text}".lstrip(": ") for name, text in zip(faults, said, strict=True)]
            response = render_translated(request, "fault.html", code, faults=named)
    response.headers.update(headers or {})
    return response
