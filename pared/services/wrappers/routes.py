"""The API that learns and applies wrappers, and attaches them to sites."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel, ConfigDict, Field

from extractors.wrappers import Wrapper, WrapperError, read_wrapper
from pared.portal.web import CHANGES, CurrentCaller, Owner, RunningProxy, in_worker
from pared.services.wrappers import tasks
from pared.services.wrappers.saving import (
    LARGEST_PAGE,
    Name,
    attach,
    explained,
    redirect_to_file,
    text_of,
)

router = APIRouter(tags=["wrappers"])


class Shown(BaseModel):
    model_config = ConfigDict(extra="forbid")

    html: str = Field(max_length=LARGEST_PAGE)
    url: str = Field("", max_length=8000)


class Taught(Shown):
    values: dict[str, Any] | list[Any]


class Learning(BaseModel):
    model_config = ConfigDict(extra="forbid")

    examples: list[Taught] = Field(min_length=1, max_length=20)
    repair: Wrapper | None = Field(None, description="A wrapper to add the examples to.")


class Applying(Shown):
    wrapper: Wrapper


@router.post("/api/wrappers/learn", dependencies=CHANGES, response_model_exclude_defaults=True)
async def learn(asked: Learning, proxy: RunningProxy, caller: CurrentCaller) -> Wrapper:
    """A wrapper from pages and example values. Nothing is stored."""
    examples = [(each.html, each.url, each.values) for each in asked.examples]
    return _outcome(await in_worker(proxy, caller.user, tasks.learn, examples, asked.repair))


@router.post("/api/wrappers/apply", dependencies=CHANGES)
async def apply(asked: Applying, proxy: RunningProxy, caller: CurrentCaller) -> dict[str, Any]:
    """`data`, shaped like the example, and the names of the fields that are `missing`."""
    return _outcome(await in_worker(proxy, caller.user, tasks.apply, asked.wrapper, asked.html, asked.url))


def _outcome[T](result: T | WrapperError) -> T:
    with explained():
        if isinstance(result, WrapperError):
            raise result
    return result


@router.put("/api/files/wrapper/{name}/sites", dependencies=CHANGES, status_code=204)
async def put_sites(
    name: Name, sites: list[str], proxy: RunningProxy, owner: Owner, caller: CurrentCaller
) -> None:
    """Where the proxy shows pages as this wrapper's table: hosts, each perhaps with the start of a path."""
    wrapper = read_wrapper(await text_of("wrapper", name, proxy, owner))
    await attach(name, wrapper, sites, proxy, caller.user)


@router.post("/wrappers/wrapper/{name}/sites", dependencies=CHANGES, include_in_schema=False)
async def set_sites(
    name: Name,
    proxy: RunningProxy,
    owner: Owner,
    caller: CurrentCaller,
    sites: Annotated[str, Form(max_length=20_000)] = "",
    off: Annotated[bool, Form()] = False,
) -> Response:
    await put_sites(name, [] if off else sites.replace(",", " ").split(), proxy, owner, caller)
    return redirect_to_file("wrapper", name)
