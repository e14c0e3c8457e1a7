"""Text that a script would unfold at a tap: answers, tabs, spoilers and what follows "read more".

Pages also hide messages, dialogs and their layouts for other screens. So text counts as folded only if a
control names it or stands beside it, or its own name says so.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from turbohtml import Element

from extractors.css.cascade import Cascade
from extractors.css.hidden import OUT_OF_FLOW, Hidden
from extractors.css.menus import NAVIGATION, is_menu, names_of
from extractors.dom.page import Page
from extractors.dom.visibility import HEADINGS, TEXTLESS

LONGEST_LABEL = 200
"""An element with more text is no control."""
SHORTEST_CLIPPED = 150
DIALOG = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]"
_CONTROL = (
    "button:not(form button:not([type=button i])), [type=button i], [role=button], [role=tab], [onclick],"
    " [data-dead], [aria-expanded], [data-toggle], [data-bs-toggle],"
    " a:is([href^='#'], [href^='javascript:' i])"
)
_NEVER_INSIDE = f"{NAVIGATION}, {DIALOG}, header:not(main *, article *), head, button, select, svg"
_NEVER = f"{DIALOG}, dialog, [role=alert], [role=status], [role=tooltip], [aria-live], [popover]"
_PANEL = re.compile(r"\b(collapse|tab ?(pane|panel|content)|accordion.*(body|content|panel))\b")
_FOLD = re.compile(
    r"\b(answer|faq|spoiler|pane|transcript|solution|abstract"
    r"|(read|show|see|view)?more(text|content|info)?"
    r"|full ?(text|description|content|review|bio)|(toggle|hidden|extra) ?(text|content)|truncated?|clamp(ed)?"
    r"|collaps[a-z]+|expand[a-z]*|accordion|fold(ed)?)\b"
)
_TOGGLE = re.compile(r"\b(question|toggler?|trigger|opener|expander|(read|show|see|view)?more)\b")
_CURRENT = re.compile(r"\b(active|current|selected|open|show)\b")
_NOT_CONTENT = re.compile(
    r"\b(errors?|invalid|valid(at[a-z]+)?|success|thanks?|alert|warning|message|msg|confirm[a-z]*"
    r"|empty|no results?"
    r"|modal|dialog|popup|popover|overlay|tooltip|cookies?|consent|loading|spinner|template|print|share|search"
    r"|log ?in|slides?|slider|carousel|desktop|(hidden|hide)( for| on)? (xs|sm|small|mobile|phone)"
    r"|(sm|md|lg|xl) (block|flex|inline|grid|table))\b"
)
_MORE = re.compile(
    r"\b(more|expand|show|continue|full|mehr|weiter\w*|meer|verder|plus|suite|más|mais|più|altro|więcej|mer|ещ[её]"
    r"|далее|подробнее)\b|更多|展开|全文|もっと|続き|더보기|المزيد",
    re.IGNORECASE,
)
_SKIPPED = ("br", "script", "style")
_HEIGHT = re.compile(r"[\d.]+(px|r?em|vh|lh)|calc\(.*|var\(.*")
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z\d])")


def _words(element: Element) -> str:
    """Its id, classes and label as lower-case words."""
    return _WORD_BREAK.sub(" ", names_of(element)).lower()


class Folds:
    def __init__(self, page: Page, hidden: Hidden, cascade: Cascade) -> None:
        self._page, self._hidden, self._cascade = page, hidden, cascade

    def is_folded(self, element: Element) -> bool:
        """Whether a hidden element is content that a tap would show."""
        words = _words(element)
        is_tab = element.attr("role") == "tabpanel" or bool(_PANEL.search(words))
        if element.tag in TEXTLESS or element.closest(_NEVER_INSIDE) or is_menu(element):
            return False
        if self._cascade.of(element).get("position") in OUT_OF_FLOW:
            return element.attr("role") == "tabpanel" or (is_tab and "tab" in words)
        if is_tab:
            return True
        if _NOT_CONTENT.search(words) or element.matches(_NEVER) or element.matches(_CONTROL):
            return False
        if not (text := element.text.strip()) or "{{" in text:
            return False
        return bool(
            _FOLD.search(words)
            or element.attr("id") in self._controlled
            or self._has_toggle(element)
            or self._has_current_twin(element)
        ) and not any(
            self._cascade.of(inner).get("position") == "fixed" or inner.matches(DIALOG)
            for inner in element.iter_elements()
        )

    def clipped(self) -> Iterator[Element]:
        """The elements that show only their first lines until a control beside them is tapped."""
        for element, values in self._cascade.values.items():
            is_clamped = values.get("-webkit-line-clamp", "none")[0] in "123456789v"
            is_cut = values.get("overflow-y") in ("hidden", "clip") and any(
                _HEIGHT.fullmatch(values.get(name, "")) for name in ("height", "max-height")
            )
            if not (is_clamped or is_cut) or element in self._hidden or len(element.text) < SHORTEST_CLIPPED:
                continue
            words = _words(element)
            if element.closest(_NEVER_INSIDE) or _NOT_CONTENT.search(words) or is_menu(element):
                continue
            near = [*self._neighbours(element, after=True), *element.select(":scope > :last-child")]
            if (
                element.attr("id") in self._controlled
                or (_FOLD.search(words) and "clamp" not in words and "truncate" not in words)
                or any(map(_offers_more, near))
            ):
                yield element

    @cached_property
    def _controlled(self) -> set[str]:
        """The words in controls' attributes that may be the id of what they open."""
        found: set[str] = set()
        for control in self._page.body.select(f"{_CONTROL}, [aria-controls], [data-target], [data-tab]"):
            for name in control.attrs:
                if name in ("href", "aria-controls", "onclick") or name.startswith("data-"):
                    found.update(re.findall(r"[\w:.-]+", (control.attr(name) or "")[:LONGEST_LABEL]))
        return found

    def _neighbours(self, element: Element, *, after: bool) -> list[Element]:
        """The element that comes next on one side. At the edge of its parent, that is the parent's."""
        for level in (element, *islice(element.ancestors, 2)):
            side = level.next_siblings if after else level.previous_siblings
            for one in islice(side, 12):
                if isinstance(one, Element) and one.tag not in _SKIPPED and one not in self._hidden:
                    return [one]
        return []

    def _has_toggle(self, element: Element) -> bool:
        following = self._neighbours(element, after=True)
        if any(map(_offers_more, following)):
            return True
        parent = element.parent
        if isinstance(parent, Element) and parent.matches("[onclick], [data-dead], [aria-expanded]"):
            return True
        for before in self._neighbours(element, after=False):
            if len(before.text.strip()) > LONGEST_LABEL or not before.text.strip():
                return any(map(_offers_more, before.select(":scope > :last-child")))
            if _is_control(before) or before.tag == "dt" or before.text.rstrip().endswith(("?", "？", "؟")):
                return True
            # A heading with nothing under it must open something.
            if before.tag in HEADINGS and before.select_one("a[href]") is None:
                return not any(one.parent == parent and one.tag not in HEADINGS for one in following)
        return False

    def _has_current_twin(self, element: Element) -> bool:
        """Of tabs, one is marked as the current one and the others are hidden."""
        classes = set((element.attr("class") or "").split())
        sides = (*islice(element.previous_siblings, 40), *islice(element.next_siblings, 40))
        for twin in sides:
            if isinstance(twin, Element) and twin.tag == element.tag and twin not in self._hidden:
                theirs = set((twin.attr("class") or "").split())
                marks = _WORD_BREAK.sub(" ", " ".join(theirs - classes))
                if classes <= theirs and (_CURRENT.search(marks) or "tab" in _words(twin).split()):
                    return True
        return False


def _is_control(element: Element) -> bool:
    return bool(element.matches(_CONTROL) or element.select_one(_CONTROL) or _TOGGLE.search(_words(element)))


def _offers_more(element: Element) -> bool:
    text = element.text.strip()
    if len(text) > LONGEST_LABEL // 4 or element.closest("a[href]:not([href^='#'], [href^='javascript:' i])"):
        return False
    says_so = _MORE.search(text) or _TOGGLE.search(_words(element)) or "aria-expanded" in element.attrs
    return bool(says_so) and (_is_control(element) or element.select_one("a[href]") is None)
