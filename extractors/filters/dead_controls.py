"""A tap on a control that needed the page's scripts shows a notice, which is a link to the page with them."""

import re
from typing import cast

from turbohtml import Element, Text

from extractors.dom.addresses import SCRIPTS
from extractors.dom.page import Page
from pared_i18n.messages import Message

DEAD = "data-dead"
SHOW_NOTICE = (
    '{let d=document,n=d.currentScript.previousSibling,s=n.style;onscroll=_=>s.display="none";'
    'addEventListener("click",e=>{let t=e.target,'
    f'c=t.closest("[{DEAD}],a[href],button,input,select,textarea,label,summary"),m=c?.matches("[{DEAD}]");'
    "if(m)e.preventDefault();setTimeout(_=>{let y=e.clientY||t.getBoundingClientRect().y;"
    's.display=(c?m||/^#(?!top$)./i.test(c.getAttribute("href"))&&!d.querySelector(":target")'
    '?.getClientRects()[0]:getComputedStyle(t).cursor=="pointer")?"block":"none";'
    's.top=y+(y>3*n.offsetHeight?-1.5:.5)*n.offsetHeight+"px"})})}'
)
"""It answers marked controls, links to a place that is not shown, and whatever has a link's cursor."""
_STYLE = (
    "all:initial;display:none;position:fixed;left:0;right:0;z-index:2147483647;padding:.7em;"
    "background:#222;color:#fff;border:1px solid;font:max(15px,2vh) sans-serif;text-align:center"
)
_ACTIVE = "script:not([type*=json i], [type^='math/' i])"
_NO_ADDRESS = "a:is([href='#'], [href=''], [href*='javascript:' i]:not([href^=http], [href^='/']))"
_CONTROLS = (
    f"{_NO_ADDRESS}, button, input, select, textarea, [aria-expanded], [aria-haspopup], [data-toggle],"
    " [data-bs-toggle], [role=button], [role=tab], [role=switch], [role=checkbox], [role=menuitem]"
)
_WITH_HANDLERS = "//body//*[@*[contains(name(), 'click') or name()='onmousedown' or name()='ontouchstart']]"
_HANDLER = re.compile(r"on(click|mousedown|touchstart)|(@|x-on:|v-on:|(data-)?ng-)click.*")
_WORKS = f"a[href]:not({_NO_ADDRESS}), summary, label, [popovertarget], [commandfor]"
_TOP_OR_CLOSE = re.compile(r"(\b|_|to)top\b|close", re.IGNORECASE)
_QUOTED_NAME = re.compile(r"""["']#?([\w-]+)["']""")
_CANCELS = re.compile(r"(?:^|;)\s*return\s+false|preventDefault")


def mark_dead_controls(page: Page) -> None:
    """Call this while the page still has its scripts and handlers."""
    handled = [
        element
        for element in cast("list[Element]", page.tree.xpath(_WITH_HANDLERS))
        if any(map(_HANDLER.fullmatch, element.attrs))
    ]
    if not handled and page.tree.select_one(f"{_ACTIVE}, a[href^='javascript:' i]") is None:
        return
    page.had_scripts = True
    dead_forms = {form for form in page.body.select("form") if _needs_scripts(form)}
    for element in [*handled, *page.body.select(_CONTROLS)]:
        if _is_dead(element, dead_forms):
            element.attrs[DEAD] = ""
            # What a handler names may be a panel that it opens, which is then unfolded.
            if named := _QUOTED_NAME.findall(f"{element.attr('onclick')} {element.attr('href')}"):
                element.attrs["aria-controls"] = element.attr("aria-controls") or " ".join(named)


def _needs_scripts(form: Element) -> bool:
    action = (form.attr("action") or "").strip().lower()
    if action.startswith("javascript:"):
        return True
    has_own_address = action not in ("", "#") or form.select_one("[formaction]") is not None
    return not has_own_address and (
        form.select_one("[name]") is None or _CANCELS.search(form.attr("onsubmit") or "") is not None
    )


def _is_dead(element: Element, dead_forms: set[Element]) -> bool:
    if element.closest(_WORKS) or element.matches(
        "form, main, [readonly], [type=checkbox i], [type=radio i]"
    ):
        return False
    if element.matches("a[href='#']"):
        return not _TOP_OR_CLOSE.search(f"{element.attr('class')} {element.attr('id')} {element.text[:40]}")
    if element.matches(":is(button, input, select, textarea):not([type=button i])"):
        form = element.closest("form")
        return "form" not in element.attrs and (form is None or form in dead_forms)
    return True


def add_notice(page: Page) -> None:
    """The result of a POST cannot be fetched again, so its notice leads to the site's settings."""
    if not page.settings.foot or page.settings.old:
        return
    target = page.link_to(SCRIPTS)
    say = page.settings.say
    action = Element("u", None, [Text(say(Message("Load scripts") if target else Message("Settings")))])
    words = Text(say(Message("This needs scripts, which pared removed.")) + " ")
    page.body.append(Element("a", {"href": target or page.settings.foot, "style": _STYLE}, [words, action]))
    page.body.append(Element("script", None, [Text(SHOW_NOTICE)]))
