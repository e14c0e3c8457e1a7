"""What every page and API route of the portal uses: who asks, tokens, and templates."""

import hashlib
import hmac
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from monitor.units import format_day, format_rate, format_size
from pared.pipeline.workers import WorkError
from pared.portal.caller import DEVICE_COOKIE, HEADER, Caller
from pared.portal.components import Components
from pared.users.consent_holders import Client

TOKEN_HEADER = "pared-token"
SANDBOX = "sandbox allow-forms; default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:"
TEMPLATE_DIR = Path(__file__).with_name("templates")

templates = Environment(
    loader=FileSystemLoader(TEMPLATE_DIR),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters |= {"size": format_size, "rate": format_rate, "day": format_day}


async def components_of(request: Request) -> Components:
    proxy: Components = request.app.state.components
    return proxy


async def caller_of(request: Request) -> Caller:
    return Caller.from_header(request.headers[HEADER])


async def owner_of(request: Request) -> str:
    """Who owns what is private: the login, or else this device, known by a cookie that is set if need be."""
    caller = await caller_of(request)
    if caller.login:
        return caller.user
    device = request.cookies.get(DEVICE_COOKIE) or getattr(request.state, "new_device", None)
    if not device:
        device = request.state.new_device = secrets.token_urlsafe(18)
    return "device:" + hashlib.sha256(device.encode()).hexdigest()[:32]


async def client_of(request: Request) -> Client:
    """The sender, as far as it matters for whose consent holds."""
    return (await caller_of(request)).as_client(
        request.headers.get("host", ""),
        request.url.path,
        request.headers.get("user-agent", ""),
        request.cookies.get(DEVICE_COOKIE, ""),
    )


def make_token(request: Request, salt: str = "") -> str:
    """Only the portal's own pages can read one. Each differs, so that compression cannot give it away."""
    salt = salt or secrets.token_hex(6)
    user = Caller.from_header(request.headers[HEADER]).user
    signature = hmac.new(request.app.state.components.secret.encode(), f"{salt} {user}".encode(), "sha256")
    return f"{salt}.{signature.hexdigest()[:32]}"


def is_token(request: Request, given: str) -> bool:
    return hmac.compare_digest(given.encode(), make_token(request, given.partition(".")[0]).encode())


async def check_token(request: Request) -> None:
    given = request.headers.get(TOKEN_HEADER)
    if given is None and "form" in request.headers.get("content-type", ""):
        given = str((await request.form()).get("token", ""))
    if not given or not is_token(request, given):
        raise HTTPException(
            403,
            "No valid token. Reload the page, or send the answer of GET /api/token as Pared-Token.",
        )


RunningProxy = Annotated[Components, Depends(components_of)]
CurrentCaller = Annotated[Caller, Depends(caller_of)]
Owner = Annotated[str, Depends(owner_of)]
CurrentClient = Annotated[Client, Depends(client_of)]
GIVES_COOKIE = [Depends(owner_of)]
"""The `dependencies` of a page on which a browser can consent, so that it is known by its cookie."""
CHANGES = [Depends(check_token)]
"""The `dependencies` of every route that changes state. Its form holds `{{ token }}`."""


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    token = Markup('<input type=hidden name=token value="{}">').format(make_token(request))
    return HTMLResponse(render_text(request, template, token=token, **values), status)


def render_text(request: Request, template: str, /, **values: Any) -> str:
    environment: Environment = request.app.state.templates
    return environment.get_template(template).render(**values)


@contextmanager
def as_http_error(status: int, kind: type[Exception] = ValueError) -> Iterator[None]:
    """Answers an error whose message is written for the user with this status."""
    try:
        yield
    except kind as error:
        raise HTTPException(status, str(error)) from None


async def in_worker[*A, T](components: Components, user: str, task: Callable[[*A], T], *arguments: *A) -> T:
    """Foreign pages are parsed only in a worker process, where time and memory are limited."""
    try:
        return await components.pipeline.pages.run(task, *arguments, user=user)
    except WorkError as error:
        raise HTTPException(503, f"The page could not be read: {error}.") from None


def foreign(html: str | bytes, policy: str = SANDBOX) -> HTMLResponse:
    """Another site's content on the portal's origin. The sandbox keeps it from the portal's authority."""
    assert policy.startswith("sandbox")
    return HTMLResponse(html, headers={"content-security-policy": policy})
