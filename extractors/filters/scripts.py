"""Scripts go, and what the page offers to browsers without them shows."""

import re
from typing import cast

from turbohtml import Element, Text

from extractors.dom.addresses import is_web
from extractors.dom.page import Page
from extractors.filters.placeholders import file_name, label, make_link
from pared_i18n.messages import Message

_SCRIPT_URL = re.compile(r"[\x00-\x20]*j\s*a\s*v\s*a\s*s\s*c\s*r\s*i\s*p\s*t\s*:", re.IGNORECASE)
_FOR_SCRIPTS = (
    "script, link:is([rel~=modulepreload i], [rel~=preload i], [rel~=prefetch i], [rel~=prerender i],"
    " [rel~=manifest i]):not([rel~=stylesheet i])"
)


def remove_scripts(page: Page) -> None:
    sources = dict.fromkeys(script.attr("src") or "" for script in page.tree.select("script[src]"))
    _apply_late_styles(page)
    page.tree.remove(_FOR_SCRIPTS)
    page.tree.strip_tags("noscript")
    _remove_handlers(page)
    for form in page.tree.select("form"):
        _keep_submittable(form)
    kind = page.settings.say(Message("script"))
    links = [make_link(page, url, label(kind, file_name(url))) for url in sources if is_web(url)]
    if links and page.body.tag == "body":
        items = Element("ul", None, [Element("li", None, [link]) for link in links])
        page.body.append(
            Element(
                "details",
                {"class": "pared"},
                [Element("summary", None, [Text(page.settings.say(Message("Scripts")))]), items],
            )
        )


def _apply_late_styles(page: Page) -> None:
    """Pages defer a stylesheet by having a handler switch it on once it has loaded."""
    for link in page.tree.select("link[onload]:is([rel~=stylesheet i], [as=style i])"):
        link.attrs["rel"] = "stylesheet"
        if "media" in (link.attr("onload") or ""):
            link.attrs.pop("media", None)


def _remove_handlers(page: Page) -> None:
    for element in cast("list[Element]", page.tree.xpath("//*[@*[starts-with(name(), 'on')]]")):
        for name in [name for name in element.attrs if name.startswith("on")]:
            del element.attrs[name]
    for name in ("href", "action", "formaction", "src"):
        for element in page.tree.select(f"[{name}*=':']:not([{name}^=http])"):
            if _SCRIPT_URL.match(element.attr(name) or ""):
                del element.attrs[name]


def _keep_submittable(form: Element) -> None:
    """Give a form that only a script could send a button that sends it."""
    if form.select_one(
        "input:is([type=submit i], [type=image i]), button:not([type=button i], [type=reset i])"
    ):
        return
    if form.select_one("select[name], textarea[name], input[name]:not([type=hidden i])") or (
        form.attr("action") and form.select_one("input[name]") and form.select_one("button, [type=button i]")
    ):
        form.append(Element("input", {"type": "submit"}))
