"""Saving and naming a user's wrappers and plans, and attaching a wrapper to sites."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import HTTPException, Path, Response
from fastapi.responses import RedirectResponse
from pydantic import ValidationError

from extractors.wrappers import Wrapper, WrapperError
from extractors.wrappers.files import File
from extractors.wrappers.table_view import without_examples
from pared.portal.components import Components
from pared.services.wrappers import saved_wrappers
from pared.users.preferences import Preferences
from pared.users.site_wrappers import Attached, typed_pages
from pared.validation import describe

NAME = r"^\w[\w .-]{0,79}$"
LARGEST_PAGE = 5_000_000

Name = Annotated[str, Path(pattern=NAME)]
Kind = Literal["wrapper", "plan"]


@contextmanager
def explained() -> Iterator[None]:
    """What the user can put right becomes a 422 with the reason."""
    try:
        yield
    except ValidationError as error:
        raise HTTPException(422, describe(error, ())) from None
    except WrapperError as error:
        words = str(error).rstrip(".")
        first, stop = words[:1] if ":" in words else words[:1].upper(), "" if words.endswith("?") else "."
        raise HTTPException(422, f"{first}{words[1:]}{stop}") from None


async def taken_names(proxy: Components, owner: str) -> set[str]:
    return set(await proxy.database.run(saved_wrappers.names, owner))


def free_name(wanted: str, taken: set[str]) -> str:
    stem = re.sub(r"[^\w .-]+", "-", wanted).strip(" .-")[:70] or "mine"
    return next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in taken)


def redirect_to_file(kind: Kind, name: str) -> Response:
    return RedirectResponse(f"/wrappers/{kind}/{quote(name)}", 303)


async def text_of(kind: Kind, name: str, proxy: Components, owner: str) -> str:
    text = await proxy.database.run(saved_wrappers.read, owner, kind, name)
    if text is None:
        raise HTTPException(
            404, f"You have no {kind} “{name}”. It belongs to the login or cookie that saved it."
        )
    return text


async def keep(file: File, name: str, proxy: Components, owner: str, user: str) -> None:
    """Sites that are shown through a wrapper get its new version."""
    with explained():
        kind: Kind = "wrapper" if isinstance(file, Wrapper) else "plan"
        await proxy.database.run(saved_wrappers.write, owner, kind, name, file.written())
    if isinstance(file, Wrapper) and (sites := await sites_of(name, proxy, user)):
        await attach(name, file, sites, proxy, user)


async def sites_of(name: str, proxy: Components, user: str) -> list[str]:
    return [
        site for site, each in (await proxy.preferences.preferences(user)).tables.items() if each.name == name
    ]


async def attach(name: str, wrapper: Wrapper | None, sites: list[str], proxy: Components, user: str) -> None:
    def change(now: Preferences) -> Preferences:
        others = {site: each for site, each in now.tables.items() if each.name != name}
        return now.changed({"tables": others | added})

    try:
        pages = [typed_pages(site) for site in sites]
    except ValueError as error:
        raise HTTPException(422, f"This {error}.") from None
    with explained():
        text = without_examples(wrapper).model_dump_json(exclude_defaults=True) if wrapper else ""
        added = {each: Attached(name=name, wrapper=text) for each in pages}
        await proxy.preferences.change(user, change)
