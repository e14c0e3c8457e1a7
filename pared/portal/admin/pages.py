"""The dashboard. It works without scripts; with them, every figure keeps itself up to date."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from pared.link import far_end, near_end
from pared.portal.admin import access, figures
from pared.portal.admin.access import COOKIE, OPERATOR, SignedIn, Token
from pared.portal.admin.chart import HEIGHT, SECONDS, chart
from pared.portal.admin.limits_form import ENTRIES, apply_form, form_values
from pared.portal.components import Components
from pared.portal.forms import Edited, shown_field
from pared.portal.pair_status import STATE_WORDS
from pared.portal.settings.controls import level_choices
from pared.portal.usage import usage_of
from pared.portal.web import CHANGES, RunningProxy, render

DAYS = 30
ROWS = 40

router = APIRouter(prefix="/admin", include_in_schema=False)


class Listing(BaseModel):
    """Which users the table shows."""

    find: str = ""
    sort: Literal["month", "today", "name"] = "month"
    page: int = 1


Listed = Annotated[Listing, Query()]


@router.get("")
async def dashboard(
    request: Request, proxy: RunningProxy, operator: SignedIn, expected: Token, listing: Listed
) -> Response:
    if (token := request.query_params.get("token")) is not None:
        return await sign_in(request, proxy, expected, token)
    if not operator:
        return render(request, "admin/sign_in.html", 403, wrong=False)
    fields = form_values(proxy.controls)
    return render(
        request,
        "admin/dashboard.html",
        **await _figures(proxy, listing),
        fields=fields,
        shown=shown_field(fields),
        level_names=level_choices(proxy.ladder),
        done=request.query_params.get("done"),
    )


@router.post("")
async def sign_in(
    request: Request, proxy: RunningProxy, expected: Token, given: Annotated[str, Form()] = ""
) -> Response:
    """The whole link may be pasted. The redirect takes the token out of the address bar."""
    if not access.matches(given.rpartition("token=")[2], expected):
        return render(request, "admin/sign_in.html", 403, wrong=True)
    response, secure = RedirectResponse("/admin", 303), request.url.scheme == "https"
    cookie = await proxy.database.run(access.begin_session, expected)
    response.set_cookie(COOKIE, cookie, access.SIGNED_IN_FOR, path="/admin", secure=secure, httponly=True)
    return response


@router.post("/sign-out", dependencies=CHANGES)
async def sign_out(request: Request, proxy: RunningProxy, token: Token) -> Response:
    await proxy.database.run(access.end_session, token, request.cookies.get(COOKIE, ""))
    response = RedirectResponse("/admin", 303)
    response.delete_cookie(COOKIE, path="/admin")
    return response


@router.get("/live", dependencies=OPERATOR)
async def live(request: Request, proxy: RunningProxy, listing: Listed) -> Response:
    return render(request, "admin/live.html", **await _figures(proxy, listing))


@router.post("/limits", dependencies=[*OPERATOR, *CHANGES])
async def change_limits(proxy: RunningProxy, edit: Edited) -> Response:
    """A form that is sent twice, as after Back, adds its top-up once."""
    await apply_form(proxy.controls, edit.changed, edit.typed)
    edit.saved()
    is_unsure = bool(edit.unsure.keys() - set(ENTRIES))
    return RedirectResponse(f"/admin?done={'unsure' if is_unsure else 'saved'}#limits", 303)


async def _figures(proxy: Components, listing: Listing) -> dict[str, Any]:
    savings, now = await figures.savings(proxy.controls, DAYS), figures.status(proxy)
    users = [each for each in figures.users(proxy.controls) if listing.find.strip().lower() in each.name]
    users.sort(key=lambda user: user.name if listing.sort == "name" else -getattr(user, listing.sort))
    pages = max(1, -(-len(users) // ROWS))
    listing.page = min(max(1, listing.page), pages)
    return {
        "now": now,
        "chart": chart(proxy.governor.history, now.cap_bps),
        "width": SECONDS,
        "height": HEIGHT,
        "levels": proxy.ladder.levels,
        "state_words": STATE_WORDS,
        "savings": savings,
        "usage": await usage_of(proxy.controls),
        "users": users[(listing.page - 1) * ROWS :][:ROWS],
        "user_count": len(users),
        "listing": listing,
        "pages": pages,
        "near_end_prefix": far_end.USER,
        "itself": near_end.ITSELF,
        "days": DAYS,
        "rows": ROWS,
    }
