"""A form changes only what its user changed. Every form that edits stored settings goes through here.

A form carries the values that it was drawn with in a hidden field, so a stale tab is compared with what it
showed and not with what is stored now. Back needs two more things. A browser that fetches the page again
must not put old entries into it, which `autocomplete=off` on the form prevents. A browser that kept the
page still shows edits that were saved since, so those are remembered and not applied a second time.
"""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import parse_qsl, urlencode

from fastapi import Depends, Request
from markupsafe import Markup

from pared.portal.web import PAGE_FIELD, CurrentCaller, RunningProxy
from pared.storage.ttl_store import SharedTtlStore

FIELD = "shown"
REMEMBERED_SECONDS = 86_400
_PAGE = "_page"


def shown_field(values: Mapping[str, str]) -> Markup:
    """The hidden field of a form that is drawn with these values."""
    text = urlencode({_PAGE: secrets.token_hex(8), **values})
    return Markup('<input type=hidden name={} value="{}">').format(FIELD, text)


@dataclass
class Edit:
    """One submission of a form. A field that the form was not drawn with always counts as changed."""

    changed: dict[str, str]
    typed: dict[str, str]
    """Every field, changed or not."""
    before: dict[str, str]
    """What each field held before this edit."""
    unsure: dict[str, str]
    """Fields saved from this page that are as first drawn again. The browser may have reset them."""
    _ttl_store: SharedTtlStore
    _key: tuple[str, str, str] | None
    _saved: dict[str, str]

    def saved(self) -> None:
        """Call this once the changes are stored."""
        if self._key and self.changed:
            self._ttl_store.put([self._key], self._saved | self.changed, REMEMBERED_SECONDS)


async def edit_of(request: Request, proxy: RunningProxy, caller: CurrentCaller) -> Edit:
    """Of two fields with one name the last counts, which is how a checkbox that is not ticked says so."""
    typed = {
        name: str(value).strip()
        for name, value in (await request.form()).items()
        if name not in ("token", PAGE_FIELD)
    }
    drawn = dict(parse_qsl(typed.pop(FIELD, ""), keep_blank_values=True))
    page = drawn.pop(_PAGE, "")[:32]
    key = ("form", caller.user, page) if page else None
    saved: dict[str, str] = (key and proxy.ttl_store.get(*key)) or {}
    before = drawn | saved
    differing = {name: text for name, text in typed.items() if name not in drawn or text != before[name]}
    unsure = {name: text for name, text in differing.items() if text == drawn.get(name)}
    changed = {name: text for name, text in differing.items() if name not in unsure}
    return Edit(changed, typed, before, unsure, proxy.ttl_store, key, saved)


Edited = Annotated[Edit, Depends(edit_of)]
