"""Who is the operator: whoever has the token that the first start made.

Programs send it with each request. A browser trades it for a cookie, which opens the pages and not the API.
"""

import hmac
import secrets
import time
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import APIKeyHeader, HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy.orm import Session

from pared.portal.web import RunningProxy
from pared.storage import documents

COOKIE = "pared-admin"
SIGNED_IN_FOR = 30 * 86_400
MOST_SESSIONS = 100
_SESSIONS = ("admin", "sessions")
_BEARER = HTTPBearer(auto_error=False, description="The token that `pared status --link` prints.")
_HEADER = APIKeyHeader(
    name="Pared-Admin-Token", auto_error=False, description="The same, where Authorization holds a login."
)


async def token_of(proxy: RunningProxy) -> str:
    """Read each time, so that a new token holds at once in every process."""
    stored = await proxy.database.run(documents.read, "secret", "admin")
    return str(stored or await proxy.database.run(documents.secret, "admin"))


Token = Annotated[str, Depends(token_of)]


def matches(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.strip().encode(errors="replace"), expected.encode())


def begin_session(session: Session, token: str) -> str:
    """Returns the cookie. The database keeps only its signature, which a new token makes worthless."""
    cookie, now = secrets.token_urlsafe(24), time.time()
    began = documents.lock(session, *_SESSIONS, {})
    live = [each for each in began.items() if each[1] > now - SIGNED_IN_FOR][1 - MOST_SESSIONS :]
    documents.write(session, *_SESSIONS, dict(live) | {_signature(cookie, token): now})
    return cookie


def end_session(session: Session, token: str, cookie: str) -> None:
    began = dict(documents.lock(session, *_SESSIONS, {}))
    began.pop(_signature(cookie, token), None)
    documents.write(session, *_SESSIONS, began)


def _signature(cookie: str, token: str) -> str:
    return hmac.new(token.encode(), cookie.encode(errors="replace"), "sha256").hexdigest()[:32]


async def signed_in(request: Request, proxy: RunningProxy, token: Token) -> bool:
    sessions = await proxy.database.run(documents.read, *_SESSIONS) or {}
    began: float = sessions.get(_signature(request.cookies.get(COOKIE, ""), token), 0)
    return began > time.time() - SIGNED_IN_FOR


SignedIn = Annotated[bool, Depends(signed_in)]


async def _check_cookie(operator: SignedIn) -> None:
    if not operator:
        raise HTTPException(403, "This is for the operator. Sign in at /admin first.")


async def _check_token(
    token: Token,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)],
    header: Annotated[str | None, Depends(_HEADER)],
) -> None:
    if not matches(header or (bearer.credentials if bearer else ""), token):
        raise HTTPException(
            401,
            "Send the admin token as Authorization: Bearer TOKEN. `pared status --link` prints it.",
            {"www-authenticate": "Bearer"},
        )


OPERATOR = [Depends(_check_cookie)]
"""The `dependencies` of the operator's pages, which lie under /admin."""
OPERATOR_API = [Depends(_check_token)]
