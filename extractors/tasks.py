"""Tells a page that is for doing something from one that is for reading. Load strips only the second kind.

Articles have search boxes, menus, comment forms and hidden dialogs too. So only the controls in a page's own
content count, and they are weighed against the prose that comes before them.
"""

import math
import re
from dataclasses import dataclass, field
from typing import cast

from turbohtml import Element

from extractors.document import Document
from extractors.dom.page import Page
from extractors.dom.text import lines_of
from extractors.dom.visibility import CONTROLS, HIDDEN, TEXTLESS
from extractors.page_traits import is_shell, opening_text

SENTENCE = 80
"""A line with fewer bytes is a label, a heading or a cell, and not prose."""
LITTLE_PROSE = 600
LITTLE_TEXT = 1500
LONG_PROSE = 2500
LONG_FORM = 4
"""Forms for a newsletter or a login, which stand above many articles, have fewer fields."""
_AROUND = (
    ":is(header, nav, footer, aside, search, dialog, template, noscript, [aria-hidden=true], [aria-modal],"
    " [role=banner], [role=navigation], [role=contentinfo], [role=search], [role*=dialog],"
    " [class*=modal i], [class*=popup i], [class*=cookie i], [id*=cookie i], [class*=consent i],"
    " [class*=newsletter i], [class*=subscribe i], [id*=comment i], [id=respond], [id*=footer i],"
    f" [class*=footer i], [id=header i], {HIDDEN}):not(html, body, :has(main, h1))"
)
"""What stands around the content of a site's pages."""
_FIELD = (
    ":not([type=hidden i], [type=submit i], [type=button i], [type=image i], [type=reset i], [disabled],"
    " [readonly], [type=search i], [name=q], [name=s], [name*=search i], [placeholder*=search i])"
)
_CHOICE = "select, [type=checkbox i], [type=radio i], [type=range i]"
"""Outside a form that posts, these mostly sort and filter a list."""
_EDITORS = (
    "textarea:not([readonly], [name=q], [name*=comment i], [name*=captcha i]), input[type=file i],"
    " [contenteditable]:not([contenteditable=false i]), [role=application]"
)
_BUTTONS = "canvas, button, input[type=button i], [role=button]:not([href]), [onclick]:not([href])"
_LOG_OUT = re.compile(
    r"(?<![a-z])(?:log|sign)[-_ ]?(?:out|off)(?![a-z])|abmelden|ausloggen|d[ée]connex|uitloggen"
    r"|cerrar[-_ ]sesi|выйти|退出登录|ログアウト|로그아웃",
    re.IGNORECASE,
)
_LOG_IN = re.compile(
    r"(?<![a-z])(?:log|sign)[-_ ]?[io]n(?![a-z])|anmelden|einloggen|(?<![a-zé])connexion|inloggen"
    r"|iniciar[-_ ]sesi|войти|(?<!退出)登录|ログイン|로그인",
    re.IGNORECASE,
)
_LONGEST_LABEL = 30
_ARTICLE_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"\w*(?:Article|Posting|Recipe)"')


@dataclass
class _Content:
    """What a page's content has, from its start to where it has shown a given amount of prose."""

    text: int = 0
    prose: int = 0
    fields: set[str | Element] = field(default_factory=set)
    """By name, so that the boxes of one question are one field."""
    has_editor: bool = False
    has_loose_field: bool = False
    """One outside any form, which only a script can read."""
    has_button: bool = False
    """One that does nothing without a script."""


def is_application(page: Page, document: Document, *, imposed: bool) -> bool:
    """Whether stripping the page would break it.

    Unless the level is `imposed`, only a snapshot counts: the user has chosen to do without scripts.
    """
    if document.rendered:
        return has_controls(page) if imposed else is_task(page)
    return imposed and is_task(page, has_cookies=document.has_cookies)


def may_be_application(page: Page) -> bool:
    """Whether a browser with scripts is sent an empty page, which does not call itself an article.

    Its `<noscript>` or its data may hold text, but that does not tell what its scripts will build.
    """
    has_only_fallback = (
        page.body.select_one("noscript") is not None
        and page.tree.select_one("script:not([type*=json i])") is not None
        and not opening_text(page, 1, without="noscript")
        and page.body.select_one(":is(img, input, video, iframe):not(noscript *)") is None
    )
    return (has_only_fallback or is_shell(page)) and not _is_declared_article(page)


def is_task(page: Page, *, has_cookies: bool = False) -> bool:
    """Whether the page is an application, a form to fill in, or a page of someone who is logged in.

    `has_cookies` says that the request had a cookie which may stand for a login. Ask before the filters run.
    """
    if has_cookies and _offers_log_out(page):
        return True
    content = _content_of(page, LITTLE_PROSE)
    if content.has_editor or len(content.fields) >= LONG_FORM:
        return True
    has_scripts = page.tree.select_one("script:not([type*=json i]), [onclick]") is not None
    if content.prose > LITTLE_PROSE:
        content = _content_of(page, LONG_PROSE)
        return has_scripts and content.prose <= LONG_PROSE and content.has_loose_field
    if has_cookies and _is_unlisted(page):
        return True
    has_control = bool(content.fields or content.has_button)
    return has_scripts and (content.has_loose_field or (has_control and content.text < LITTLE_TEXT))


def has_controls(page: Page) -> bool:
    """Whether a page that scripts built has anything to operate. Nothing in it works without them."""
    content = _content_of(page, math.inf)
    if content.fields or content.has_editor or content.has_button:
        return True
    return content.prose <= LITTLE_PROSE and page.body.select_one(f"{_BUTTONS}, select, input") is not None


def _content_of(page: Page, most_prose: float) -> _Content:
    content = _Content()
    around, editors, buttons = (set(page.body.select(each)) for each in (_AROUND, _EDITORS, _BUTTONS))

    def count_and_skip(element: Element) -> bool:
        if element in around:
            return True
        content.has_editor |= element in editors
        content.has_button |= element in buttons and not _submits(element)
        if element.tag in CONTROLS and _is_field(element):
            content.fields.add(element.attr("name") or element)
            content.has_loose_field |= element.closest("form") is None
        return element.tag in TEXTLESS

    for line in lines_of(page.body, count_and_skip):
        content.text += len(line)
        content.prose += len(line) if len(line.encode(errors="replace")) >= SENTENCE else 0
        if content.prose > most_prose:
            break
    return content


def _is_field(control: Element) -> bool:
    return control.matches(_FIELD) and (
        not control.matches(_CHOICE) or control.closest("form[method=post i]") is not None
    )


def _submits(button: Element) -> bool:
    is_submit = button.tag == "button" and (button.attr("type") or "submit").lower() == "submit"
    return is_submit and button.closest("form") is not None


def _offers_log_out(page: Page) -> bool:
    """Some sites send both links to everyone, and a script shows the right one."""
    targets = cast("list[str]", page.tree.xpath("//a/@href | //form/@action"))
    labels = [each.text.strip() for each in page.body.select("a, button")]
    labels = [label for label in labels if len(label) <= _LONGEST_LABEL]
    # The address of an article about logging out ends in many words.
    targets = [target for target in targets if target.rstrip("/").rpartition("/")[2].count("-") < 3]
    return any(map(_LOG_OUT.search, (*labels, *targets))) and not any(map(_LOG_IN.search, labels))


def _is_unlisted(page: Page) -> bool:
    return page.tree.select_one("meta[name=robots i][content*=noindex i]") is not None


def _is_declared_article(page: Page) -> bool:
    """By Open Graph or schema.org."""
    return page.tree.select_one("meta[property='og:type'][content=article i]") is not None or any(
        _ARTICLE_TYPE.search(data.text) for data in page.tree.select("script[type*='ld+json' i]")
    )
