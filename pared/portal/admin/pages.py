"""The dashboard. It works without scripts; with them, the chart keeps itself up to date."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from monitor.units import spell_exactly
from pared.link import far_end, near_end
from pared.portal.admin import figures
from pared.portal.admin.access import COOKIE, OPERATOR, SignedIn, Token, cookie_for, matches
from pared.portal.admin.chart import HEIGHT, SECONDS, chart
from pared.portal.admin.plan import CarrierFigure, TopUp
from pared.portal.components import Components
from pared.portal.controls import Controls, LimitChanges, OwnAllowance
from pared.portal.forms import Edit, Edited, shown_field
from pared.portal.pair_status import STATE_WORDS
from pared.portal.usage import usage_of
from pared.portal.web import CHANGES, RunningProxy, render
from pared.validation import describe

DAYS = 30
ROWS = 40
SIGNED_IN_FOR = 30 * 86_400
_ADJUSTMENTS = ("top_up", "carrier")

router = APIRouter(prefix="/admin", include_in_schema=False)


@router.get("")
async def dashboard(
    request: Request, proxy: RunningProxy, operator: SignedIn, expected: Token, token: str | None = None
) -> Response:
    if token is not None:
        return await sign_in(request, expected, token)
    if not operator:
        return render(request, "admin/sign_in.html", 403, wrong=False)
    return await _dashboard(request, proxy)


@router.post("")
async def sign_in(request: Request, expected: Token, given: Annotated[str, Form()] = "") -> Response:
    """The whole link may be pasted. The redirect takes the token out of the address bar."""
    if not matches(given.rpartition("token=")[2], expected):
        return render(request, "admin/sign_in.html", 403, wrong=True)
    response, secure = RedirectResponse("/admin", 303), request.url.scheme == "https"
    response.set_cookie(
        COOKIE, cookie_for(expected), SIGNED_IN_FOR, path="/admin", secure=secure, httponly=True
    )
    return response


@router.post("/sign-out", dependencies=CHANGES)
async def sign_out() -> Response:
    response = RedirectResponse("/admin", 303)
    response.delete_cookie(COOKIE, path="/admin")
    return response


@router.get("/live", dependencies=OPERATOR)
async def live(request: Request, proxy: RunningProxy) -> Response:
    return render(request, "admin/live.html", **_live(proxy))


@router.post("/limits", dependencies=[*OPERATOR, *CHANGES])
async def change_limits(
    request: Request, proxy: RunningProxy, edit: Edited, section: Literal["limits", "plan"] = "limits"
) -> Response:
    controls = proxy.controls
    typed = {name: text for name, text in edit.changed.items() if name in LimitChanges.model_fields}
    try:
        wanted = LimitChanges.model_validate(typed).model_dump(exclude_unset=True)
        # A limit that was only spelt differently must go on following the configuration.
        changed = {name: value for name, value in wanted.items() if value != getattr(controls.limits, name)}
        await controls.change(LimitChanges(**changed))
    except ValueError as error:
        return await _dashboard(request, proxy, edit, {section: describe(error, LimitChanges.model_fields)})
    edit.saved()
    return RedirectResponse(f"/admin?{'unsure' if edit.unsure else 'saved'}={section}#{section}", 303)


@router.post("/adjustments", dependencies=[*OPERATOR, *CHANGES])
async def adjust_plan(request: Request, proxy: RunningProxy, edit: Edited) -> Response:
    """A form that is sent twice, as after Back, adds its top-up once."""
    top_up, used = edit.changed.get("top_up"), edit.changed.get("carrier")
    try:
        added = TopUp.model_validate({"size": top_up}).size if top_up else None
        billed = CarrierFigure.model_validate({"used": used}).used if used else None
        if "take_back" in edit.changed:
            await proxy.controls.top_up(None)
        elif not (top_up or used or any(edit.before.get(name) for name in _ADJUSTMENTS)):
            raise ValueError("give a top-up or the carrier's figure, such as 5 GB")
        if added:
            await proxy.controls.top_up(added)
        if billed is not None:
            await proxy.controls.correct(billed)
    except ValueError as error:
        return await _dashboard(request, proxy, edit, {"adjustments": describe(error, ())})
    edit.saved()
    return RedirectResponse("/admin?saved=adjustments#adjustments", 303)


@router.post("/allowances", dependencies=[*OPERATOR, *CHANGES])
async def change_allowance(request: Request, proxy: RunningProxy, edit: Edited) -> Response:
    """The form is drawn empty, for any user, so each amount that was typed is a change."""
    typed = {name: text for name in OwnAllowance.model_fields if (text := edit.changed.get(name))}
    try:
        user = figures.user_named(edit.changed.get("user", ""))
        if "remove" in edit.changed:
            await proxy.controls.allow(user, None)
        elif typed:
            await proxy.controls.allow(user, OwnAllowance.model_validate(typed))
        else:
            raise ValueError("give an amount for a day or a month, or none for no limit")
    except ValueError as error:
        return await _dashboard(request, proxy, edit, {"users": describe(error, OwnAllowance.model_fields)})
    return RedirectResponse("/admin?saved=users#users", 303)


async def _dashboard(
    request: Request, proxy: Components, edit: Edit | None = None, faults: Mapping[str, str] | None = None
) -> Response:
    """After a fault the forms keep the `edit`."""
    controls = proxy.controls
    limits = _fields(controls) | dict.fromkeys(_ADJUSTMENTS, "")
    limits, shown = edit.redrawn(limits) if edit else (limits, shown_field(limits))
    savings, users = await figures.savings(controls, DAYS), figures.users(controls)
    return render(
        request,
        "admin/dashboard.html",
        422 if faults else 200,
        **_live(proxy),
        fields={"user": "", "daily": "", "monthly": "", **(edit.changed if edit else {}), **limits},
        shown=shown,
        unsure=request.query_params.get("unsure"),
        faults=faults or {},
        saved=request.query_params.get("saved"),
        savings=savings,
        usage=await usage_of(controls),
        users=[user for at, user in enumerate(users) if at < ROWS or user.own_allowance],
        user_count=len(users),
        near_end_prefix=far_end.USER,
        itself=near_end.ITSELF,
        days=DAYS,
        rows=ROWS,
    )


def _live(proxy: Components) -> dict[str, Any]:
    now = figures.status(proxy)
    drawn = chart(proxy.governor.history, now.cap_bps)
    return {
        "now": now,
        "chart": drawn,
        "width": SECONDS,
        "height": HEIGHT,
        "levels": proxy.ladder.levels,
        "state_words": STATE_WORDS,
    }


def _fields(controls: Controls) -> dict[str, str]:
    """The limits as a form shows them."""
    return {name: _as_typed(name, value) for name, value in controls.limits}


def _as_typed(name: str, value: object) -> str:
    match value:
        case bool():
            return "on" if value else "off"
        case int() if name != "billing_day":
            return spell_exactly(value, "bit/s" if name == "cap" else "B")
        case tuple():
            return " ".join(value)
    return str(value or "")
