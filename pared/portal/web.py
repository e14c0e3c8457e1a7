"""What every page and API route of the portal uses: who asks, tokens, and templates."""

import hashlib
import hmac
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from monitor.units import format_rate, format_size
from pared.pipeline.workers import WorkError
from pared.portal.caller import DEVICE_COOKIE, HEADER, LANGUAGE_HEADER, Caller
from pared.portal.components import Components
from pared.users.consent_holders import Client
from pared.users.preferences import readable_site
from pared_i18n.languages import Language
from pared_i18n.messages import Message, catalogue, format_day, translate

TOKEN_HEADER = "pared-token"
SANDBOX = "sandbox allow-forms; default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:"
TEMPLATE_DIR = Path(__file__).with_name("templates")
PAGE_FIELD = "form-page"

_language = ContextVar("language", default=Language.ENGLISH)
"""That of the template which is being rendered."""


def _in_language(value: Any) -> Any:
    return translate(value, _language.get())


templates = Environment(
    extensions=["jinja2.ext.i18n"],
    finalize=_in_language,
    loader=FileSystemLoader(TEMPLATE_DIR),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters |= {
    "size": format_size,
    "rate": format_rate,
    "day": lambda day: _in_language(format_day(day)),
    "site": readable_site,
}
templates.globals["language"] = _language.get
templates.policies["ext.i18n.trimmed"] = True
templates.install_gettext_callables(  # type: ignore[attr-defined]
    lambda text: catalogue(_language.get()).gettext(text),
    lambda one, many, count: catalogue(_language.get()).ngettext(one, many, count),
    newstyle=True,
)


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
        if request.url.path.startswith("/api/"):
            raise HTTPException(403, "No valid token. Send the answer of GET /api/token as Pared-Token.")
        raise HTTPException(403, Message("That page was too old, so nothing was changed. Open it again."))
    request.state.has_token = True


RunningProxy = Annotated[Components, Depends(components_of)]
CurrentCaller = Annotated[Caller, Depends(caller_of)]
Owner = Annotated[str, Depends(owner_of)]
CurrentClient = Annotated[Client, Depends(client_of)]
GIVES_COOKIE = [Depends(owner_of)]
"""The `dependencies` of a page on which a browser can consent, so that it is known by its cookie."""
CHANGES = [Depends(check_token)]
"""The `dependencies` of every route that changes state. Its form holds `{{ token }}`."""


def language_of(request: Request) -> Language:
    return Language(request.headers[LANGUAGE_HEADER])


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    """Templates are rendered in this language meanwhile."""
    earlier = _language.set(language)
    try:
        yield
    finally:
        _language.reset(earlier)


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    """A page in English. A form's `token` also names the page, so that it can be shown again with faults."""
    token = Markup("<input type=hidden name=token value={}>").format(make_token(request))
    if request.method == "GET":
        here = request.scope["raw_path"].decode(errors="replace") + f"?{request.url.query}".rstrip("?")
        token += Markup('<input type=hidden name={} value="{}">').format(PAGE_FIELD, here)
    login = Caller.from_header(request.headers[HEADER]).login
    return HTMLResponse(render_text(request, template, token=token, login=login, **values), status)


def render_translated(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    """A page for handheld users, in their language."""
    with speaking(language_of(request)):
        return render(request, template, status, **values)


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
