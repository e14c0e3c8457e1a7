"""The one way in which a form's faults are shown: its page again, with what was typed, and each at its field.

A route only raises `FormError`, or any `HTTPException` for a fault of the whole form. The page is fetched
from the portal itself, by the address that the form carries, so no template needs to know of faults.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from urllib.parse import unquote, urljoin, urlsplit

import turbohtml
from fastapi import HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import ValidationError
from starlette.datastructures import FormData, Headers
from starlette.types import Message as Event
from turbohtml import Element, Text

from pared.portal.forms import FIELD as SHOWN
from pared.portal.web import PAGE_FIELD
from pared.validation import faults_by_field, reason_of, without_codes
from pared_i18n.languages import Language
from pared_i18n.messages import Message, translate

WHOLE_FORM = ""
_CONTROLS = "input:not([type=hidden]), select, textarea"
_OF_THE_POST = (b"content-length", b"content-type", b"accept-encoding", b"transfer-encoding")


class FormError(HTTPException):
    def __init__(self, faults: Mapping[str, str]) -> None:
        """`faults` has what to do about each wrong field, by its name."""
        super().__init__(422, "; ".join(f"{name}: {text}".lstrip(": ") for name, text in faults.items()))
        self.faults = faults


class Faults(dict[str, str]):
    """Collects the faults of several fields, so that all are marked at once."""

    @contextmanager
    def of(self, field: str | None = None) -> Iterator[None]:
        """Notes a `ValueError` at `field`. Without one, a model's errors go to the fields of their names."""
        try:
            yield
        except ValidationError as error:
            found = faults_by_field(error)
            self.update(found if field is None else {field: next(iter(found.values()))})
        except ValueError as error:
            self[field or WHOLE_FORM] = reason_of(error)

    def raise_any(self) -> None:
        if self:
            raise FormError(self)


def sentence(text: str, language: Language) -> str:
    """Advice is written to follow a key's name, as in `width: takes a number`."""
    text = without_codes(translate(text, language))
    text = f"This {text}" if text.startswith("takes ") else text
    opens_with_name = not text.partition(" ")[0].rstrip(",;").replace("'", "").isalpha()
    text = text if opens_with_name else text[:1].upper() + text[1:]
    return text + "." * (language is Language.ENGLISH and text[-1:] not in ".?!")


async def shown_again(request: Request, status: int, faults: Mapping[str, str]) -> Response | None:
    """None if the request was no form of a portal's page. Another site's form is never filled in."""
    is_own = getattr(request.state, "has_token", False) and "form" in request.headers.get("content-type", "")
    if not is_own:
        return None
    typed = await request.form()
    if (page := await _get(request, str(typed.get(PAGE_FIELD, "")))) is None:
        return None
    tree = turbohtml.parse(page[1].decode())
    forms = [each for each in tree.select("form[method=post]") if _sends_to(each, request.url.path)]
    if not forms:
        return None
    form = max(forms, key=lambda each: _likeness(each, typed))
    tree.remove("[role=status]")
    _fill(form, typed)
    root = tree.select_one("html")
    _mark(form, faults, Language((root.attr("lang") if root is not None else None) or "en"))
    kept = {name: value for name, value in page[0].items() if name == "content-security-policy"}
    return HTMLResponse(tree.encode("utf-8"), status, kept)


async def _get(request: Request, address: str) -> tuple[Headers, bytes] | None:
    """One of the portal's own pages, as this caller sees it."""
    path, _, query = address.partition("?")
    if not path.startswith("/"):
        return None
    scope = {name: request.scope[name] for name in ("type", "asgi", "http_version", "scheme")}
    scope |= {
        "method": "GET",
        "path": unquote(path),
        "raw_path": path.encode(),
        "query_string": query.encode(),
    }
    scope["headers"] = [each for each in request.scope["headers"] if each[0] not in _OF_THE_POST]
    events: list[Event] = []

    async def receive() -> Event:
        return {"type": "http.disconnect"}

    async def send(event: Event) -> None:
        events.append(event)

    await request.app(scope, receive, send)
    headers = Headers(raw=events[0]["headers"])
    is_foreign = "sandbox" in headers.get("content-security-policy", "")
    if (
        events[0]["status"] != 200
        or is_foreign
        or not headers.get("content-type", "").startswith("text/html")
    ):
        return None
    return headers, b"".join(event.get("body", b"") for event in events[1:])


def _sends_to(form: Element, path: str) -> bool:
    here = form.select_one(f"[name={PAGE_FIELD}]")
    targets = [form.attr("action"), *(each.attr("formaction") for each in form.select("[formaction]"))]
    base = "" if here is None else here.attr("value") or ""
    return any(unquote(urlsplit(urljoin(base, target or "")).path) == path for target in targets)


def _likeness(form: Element, typed: FormData) -> int:
    """Tells apart the forms of one page that go to the same address."""
    return sum(
        (each.attr("name") in typed) + (each.attr("value") in typed.getlist(each.attr("name") or ""))
        for each in form.select("[name]")
    )


def _fill(form: Element, typed: FormData) -> None:
    """Secrets and files are not put back."""
    for control in form.select(f":is({_CONTROLS}, [name={SHOWN}])[name]:not([type=password], [type=file])"):
        values = [each for each in typed.getlist(control.attr("name") or "") if isinstance(each, str)]
        if control.matches("[type=checkbox], [type=radio]"):
            _set(control, "checked", (control.attr("value") or "on") in values)
        elif not values:
            continue
        elif control.tag == "select":
            for option in control.select("option"):
                value = option.attr("value")
                _set(option, "selected", (option.text.strip() if value is None else value) in values)
        elif control.tag == "textarea":
            control.clear()
            control.append(Text(values[-1]))
        else:
            control.attrs["value"] = values[-1]


def _set(element: Element, name: str, on: bool) -> None:
    element.attrs.pop(name, None)
    if on:
        element.attrs[name] = ""


def _mark(form: Element, faults: Mapping[str, str], language: Language) -> None:
    controls = {each.attr("name"): each for each in reversed(form.select(_CONTROLS))}
    wrong = [each for name, each in reversed(controls.items()) if name in faults]
    for number, control in enumerate(wrong):
        text, name = sentence(faults[control.attr("name") or ""], language), f"fault-{number}"
        label = control.closest("label")
        (control if label is None else label).insert_after(
            Element("p", {"class": "bad", "id": name}, [Text(text)])
        )
        control.attrs.update({"aria-invalid": "true", "aria-describedby": name})
        for around in control.ancestors:
            if isinstance(around, Element) and around.tag == "details":
                around.attrs["open"] = ""
    others = [sentence(text, language) for name, text in faults.items() if name not in controls]
    lead = Message("Nothing was changed. Correct what is marked.") if wrong else ""
    words = " ".join(filter(None, [translate(lead, language), *others]))
    alert = Element("p", {"class": "bad", "role": "alert", "tabindex": "-1"}, [Text(words)])
    form.insert_before(alert)
    (wrong[0] if wrong else alert).attrs["autofocus"] = ""
