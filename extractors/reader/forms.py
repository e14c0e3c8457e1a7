"""The forms that a reader page keeps: the site's search box, and any form that the page is there for."""

import re
from collections.abc import Sequence

from turbohtml import Element

from extractors.blocks import HIDDEN, Layout
from extractors.page import Page
from extractors.tags.links import is_web

_FIELDS = (
    "input[name]:not([type=hidden i], [type=submit i], [type=button i], [type=image i]), select[name],"
    " textarea[name]"
)
_TYPED = "input[name]:is(:not([type]), [type=text i], [type=search i])"
_SECRET = "input:is([type=password i], [autocomplete*=cc- i], [autocomplete*=one-time-code i])"
_ASIDE = f"nav, footer, aside, dialog, [role=dialog], [aria-hidden=true], {HIDDEN}"
_QUERY_NAME = re.compile(
    r"[qsk]|qt|kw|wd|_nkw|terms?|.*(query|search|keyword|suche|zoek|recherch|busca).*", re.I
)
_SEARCHING = re.compile(r"search|such|zoek|recherch|busca|cerca|поиск|搜索|検索|검색|بحث", re.IGNORECASE)
_BUYING = re.compile(r"cart|basket|checkout|payment", re.IGNORECASE)
_LITTLE_CONTENT = 1500
_LARGEST_FORM = 3000
"""A form with more text than this is a frame around the page, as some frameworks make."""


def search_box(page: Page) -> Element | None:
    """A new, small form that sends what the site's search form would."""
    for form in page.body.select("form"):
        if (field := _query_field(form)) is None:
            continue
        sending = {
            name: value for name in ("action", "method", "accept-charset") if (value := form.attr(name))
        }
        fixed = [
            Element(
                "input", {"type": "hidden", "name": hidden.attr("name"), "value": hidden.attr("value") or ""}
            )
            for hidden in form.select("input[type=hidden i][name], input[name][checked]")
        ]
        asked = {"type": "search", "name": field.attr("name"), "aria-label": "Search"}
        asked |= {"value": value} if (value := field.attr("value")) else {}
        asked["placeholder"] = (field.attr("placeholder") or "Search")[:40]
        button = form.select_one(":is(input[type=submit i], button:not([type=button i]))[name]")
        if button is not None:
            fixed.append(
                Element(
                    "input",
                    {"type": "hidden", "name": button.attr("name"), "value": button.attr("value") or ""},
                )
            )
        box = [*fixed, Element("input", asked), Element("input", {"type": "submit", "value": "Go"})]
        return Element("form", {**sending, "role": "search"}, box)
    return None


def _query_field(form: Element) -> Element | None:
    """The one field that takes the words, if `form` is a search box."""
    typed = form.select(_TYPED)
    action = form.attr("action") or ""
    if (
        len(typed) != 1
        or (action and not is_web(action))
        or form.select_one(f"{_SECRET}, textarea, [name^=__]")
    ):
        return None
    field = typed[0]
    about = " ".join(element.attr(name) or "" for element in (form, field) for name in _DESCRIBING)
    return field if _QUERY_NAME.fullmatch(field.attr("name") or "") or _SEARCHING.search(about) else None


_DESCRIBING = ("action", "role", "id", "class", "type", "placeholder", "aria-label")


def needed_forms(page: Page, layout: Layout, kept: Sequence[bool]) -> list[Element]:
    """The forms to keep whole, or the fields to keep of a form that frames the page."""
    forms = page.body.select("form")
    if not forms:
        return []
    boxes = {box.element: box for box in layout.boxes if box.tag == "form"}
    content = sum(block.size for block, keep in zip(layout.blocks, kept, strict=True) if keep)
    places = dict(layout.media)
    first = next((place for place, keep in enumerate(kept) if keep), 0)
    last = len(kept) - next((place for place, keep in enumerate(reversed(kept)) if keep), 0)
    needed: list[Element] = []
    actions = set()
    for form in forms:
        fields, action, box = form.select(_FIELDS), form.attr("action") or "", boxes.get(form)
        if box and layout.size(box) > _LARGEST_FORM and not _is_mostly_fields(layout.size(box), fields):
            shown = [field for field in fields if first <= places.get(field, -1) <= last]
            if shown or form.select_one(_SECRET):
                needed += form.select("input, select, textarea, button, label")
            continue
        has_secret = form.select_one(_SECRET) is not None
        if content < _LITTLE_CONTENT and (has_secret or not any(kept)):
            wanted = True
        elif form.closest(_ASIDE) or _query_field(form) or (action in actions and _BUYING.search(action)):
            wanted = False
        elif _BUYING.search(action):
            wanted = form.select_one("button, input[type=submit i]") is not None
        else:
            within = any(first <= places.get(field, -1) <= last for field in fields)
            typed = [field for field in fields if field.attr("type") not in ("checkbox", "radio")]
            is_read = box is not None and any(kept[box.start : box.end])
            wanted = content < _LITTLE_CONTENT or (bool(fields) and is_read) or (within and len(typed) > 2)
        if wanted:
            needed.append(form)
            actions.add(action)
            if name := form.attr("id"):
                needed += [field for field in page.body.select("[form]") if field.attr("form") == name]
    return needed


def _is_mostly_fields(size: int, fields: list[Element]) -> bool:
    return size < 150 * len(fields)


def other_forms(page: Page, needed: list[Element]) -> list[Element]:
    """The forms for the menu part, such as those to log in or to comment."""
    forms = (form for form in page.body.select("form") if form not in needed and not _query_field(form))
    return [form for form in forms if form.select_one(_FIELDS) and len(form.text.split()) < _LARGEST_FORM / 6]
