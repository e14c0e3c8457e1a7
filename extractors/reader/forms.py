"""The forms that a reader page keeps: the site's search box, and any form that the page is there for."""

import re
from collections.abc import Sequence

from turbohtml import Element

from extractors.dom.addresses import is_web
from extractors.dom.blocks import Layout
from extractors.dom.page import Page
from extractors.dom.visibility import HIDDEN
from pared_i18n.messages import Message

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
_COMMENTING = re.compile(r"comment|reply|newsletter|subscri|review", re.IGNORECASE)
_SWITCHING = re.compile(r"currenc|lang|locali?[ez]|country", re.IGNORECASE)
_ERRAND = re.compile(
    r"\b(log.?[io]n|sign.?(in|up)|register|password|checkout|cart|basket|payment|contact|kontakt|unsubscribe"
    r"|anmeld|inloggen|connexion|iniciar sesi|вход)|登录|ログイン|로그인|تسجيل",
    re.IGNORECASE,
)
_DESCRIBING = ("action", "role", "id", "class", "type", "placeholder", "aria-label")
_NEXT_TO_NOTHING = 300
_LITTLE_CONTENT = 1500
_LARGEST_FORM = 3000
"""A form with more text than this is a frame around the page, as some frameworks make."""


def search_box(page: Page, needed: list[Element]) -> Element | None:
    """A new, small form that sends what the site's search form would, unless that is kept as it is."""
    whole, label = set(needed), page.settings.say(Message("Search"))
    for form in page.body.select("form"):
        if form in whole or (field := _query_field(form)) is None:
            continue
        sending = {
            name: value for name in ("action", "method", "accept-charset") if (value := form.attr(name))
        }
        fixed = form.select("input[type=hidden i][name], input[name][checked]")
        asked: dict[str, str | None] = {"type": "search", "name": field.attr("name"), "aria-label": label}
        asked |= {"value": value} if (value := field.attr("value")) else {}
        asked["placeholder"] = (field.attr("placeholder") or label)[:40]
        fixed += form.select(":is(input[type=submit i], button:not([type=button i]))[name]")[:1]
        inputs = [
            {"type": "hidden", "name": one.attr("name"), "value": one.attr("value") or ""} for one in fixed
        ]
        inputs += [asked, {"type": "submit", "value": page.settings.say(Message("Go"))}]
        return Element("form", {**sending, "role": "search"}, [Element("input", each) for each in inputs])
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


def needed_forms(page: Page, layout: Layout, kept: Sequence[bool]) -> list[Element]:
    """The forms to keep whole, or the fields to keep of a form that frames the page."""
    boxes = {box.element: box for box in layout.boxes if box.tag == "form"}
    content = sum(block.size for block, keep in zip(layout.blocks, kept, strict=True) if keep)
    places = [place for place, keep in enumerate(kept) if keep] or [0]
    amid = {element for element, place in layout.media if places[0] <= place <= places[-1] + 1}
    titles = " ".join(title.text[:200] for title in page.tree.select("title, h1")[:3])
    is_errand = _ERRAND.search(f"{titles} {page.url.partition('//')[2].partition('/')[2]}") is not None
    needed: list[Element] = []
    purchases = set()
    for form in page.body.select("form"):
        fields, action, box = form.select(_FIELDS), form.attr("action") or "", boxes.get(form)
        size = layout.size(box) if box else 0
        is_frame = form.select_one("main, nav") or (box and layout.linked(box) > _NEXT_TO_NOTHING + size / 3)
        if size > max(_LARGEST_FORM, 150 * len(fields)) or is_frame:
            if not amid.isdisjoint(fields) or (is_errand and form.select_one(_SECRET)):
                needed += form.select("input, select, textarea, button, label")
            continue
        typed = [field for field in fields if field.attr("type") not in ("checkbox", "radio")]
        is_read = box is not None and sum(kept[box.start : box.end]) > (box.end - box.start) / 2
        is_alone = content - size * is_read < _NEXT_TO_NOTHING
        if form.select_one(_SECRET):
            wanted = is_errand or is_alone or (content < _LITTLE_CONTENT and is_read)
        elif form.closest(_ASIDE) or (len(fields) < 3 and _query_field(form)) or _is_switch(form):
            wanted = False
        elif _BUYING.search(action) and not is_errand:
            wanted = action not in purchases and bool(size or form.select_one("input[type=submit i]"))
            purchases.add(action if wanted else "")
        elif _COMMENTING.search(f"{action} {form.attr('id')}") and not is_alone:
            wanted = False
        else:
            is_substantial = len(typed) > 2 or len(fields) > 3
            wanted = is_alone or (is_errand and content < _LITTLE_CONTENT) or (is_errand and is_substantial)
            wanted |= is_substantial and (is_read or content < _LITTLE_CONTENT or not amid.isdisjoint(fields))
        if wanted:
            needed.append(form)
    names = {form.attr("id") for form in needed}
    return needed + [field for field in page.body.select("[form]") if field.attr("form") in names]


def _is_switch(form: Element) -> bool:
    """Whether it only chooses the site's language, country or currency."""
    names = [field.attr("name") or "" for field in form.select(f"{_FIELDS}, button[name]")]
    return all(map(_SWITCHING.search, names or [f"{form.attr('action')} {form.attr('id')}"]))


def other_forms(page: Page, needed: list[Element]) -> list[Element]:
    """The forms for the menu part, such as those to log in or to comment."""
    shown = set(needed)
    forms = (form for form in page.body.select("form") if form not in shown and not _query_field(form))
    return [form for form in forms if form.select_one(_FIELDS) and len(form.text.split()) < _LARGEST_FORM / 6]
