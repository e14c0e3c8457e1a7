"""The dashboard's figures and controls as JSON."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query

from pared.portal.admin import figures
from pared.portal.admin.access import OPERATOR_API
from pared.portal.admin.user_names import check_exists, user_named
from pared.portal.controls import LimitChanges, OwnAllowance
from pared.portal.limits import Limits
from pared.portal.usage import Usage, usage_of
from pared.portal.web import RunningProxy, as_http_error
from pared.users.usage import KEPT

router = APIRouter(prefix="/api/admin", dependencies=OPERATOR_API, tags=["operator"])


async def _user(user: str) -> str:
    with as_http_error(422):
        return user_named(user)


Named = Annotated[str, Depends(_user)]


@router.get("/status")
async def link_status(proxy: RunningProxy) -> figures.LinkStatus:
    return figures.status(proxy)


@router.get("/history")
async def rate_history(proxy: RunningProxy) -> list[figures.Moment]:
    """Each second of the last quarter of an hour."""
    return figures.history(proxy.controls)


@router.get("/savings")
async def savings(
    proxy: RunningProxy, days: Annotated[int, Query(ge=1, le=KEPT.days)] = 30
) -> figures.Savings:
    return await figures.savings(proxy.controls, days)


@router.get("/usage")
async def link_usage(proxy: RunningProxy) -> Usage:
    return await usage_of(proxy.controls)


@router.get("/users")
async def users(proxy: RunningProxy) -> list[figures.User]:
    """Those seen this month or given an allowance, the heaviest today first."""
    return figures.users(proxy.controls)


@router.get("/limits")
async def limits(proxy: RunningProxy) -> Limits:
    return proxy.controls.limits


@router.patch("/limits")
async def change_limits(proxy: RunningProxy, changes: LimitChanges) -> Limits:
    """They apply at once, and outlast a restart."""
    with as_http_error(422):
        await proxy.controls.change(changes)
    return proxy.controls.limits


@router.put("/allowances/{user}", status_code=204)
async def set_allowance(proxy: RunningProxy, name: Named, allowance: OwnAllowance) -> None:
    """`user` is an address, a login or `link:NAME`. An allowance that is left out stays as it is."""
    with as_http_error(422):
        await proxy.database.run(check_exists, name)
    await proxy.controls.allow(name, allowance)


@router.delete("/allowances/{user}", status_code=204)
async def remove_allowance(proxy: RunningProxy, name: Named) -> None:
    """The general allowances hold for this user again."""
    await proxy.controls.allow(name, None)
