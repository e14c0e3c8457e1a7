"""Text that a script would unfold at a tap: answers, tabs, spoilers and what follows "read more".

Pages also hide messages, dialogs and their layouts for other screens. So text counts as folded only if a
control names it or stands beside it, or its own name or a rule for its open state says so.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import islice

from turbohtml import Element

from extractors.css.cascade import Cascade
from extractors.css.hidden import OUT_OF_FLOW, Hidden
from extractors.css.menus import NAVIGATION, is_menu, names_of
from extractors.css.rules import blocks
from extractors.css.syntax import Items, split_list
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
    r"\b(answer|faq|spoiler|pane|transcript|solution|abstract|collaps[a-z]+|expand[a-z]*|accordion|fold(ed)?"
    r"|(read|show|see|view)?more(text|content|info)?|full ?(text|description|content|review|bio)"
    r"|(toggle|hidden|extra) ?(text|content))\b"
)
_TOGGLE = re.compile(r"\b(question|toggler?|trigger|opener|expander|(read|show|see|view)?more)\b")
_CURRENT = re.compile(r"\b(active|current|selected|open|show)\b")
_NOT_CONTENT = re.compile(
    r"modal|dialog|pop ?(up|over)|\b(errors?|invalid|valid(at[a-z]+)?|success|thanks?|alert|warning|message"
    r"|msg|confirm[a-z]*|empty|no results?|overlay|tooltip|cookies?|consent|loading|spinner|template|print"
    r"|share|search|log ?in|slides?|slider|carousel|desktop|(sm|md|lg|xl) (block|flex|inline|grid|table)"
    r"|(hidden|hide)( for| on)? (xs|sm|small|mobile|phone|tablet))\b"
)
_MORE = re.compile(
    r"\b(more|expand|show|continue|full|mehr|weiter\w*|meer|verder|plus|suite|más|mais|più|altro|więcej|mer|ещ[её]"
    r"|далее|подробнее)\b|更多|展开|全文|もっと|続き|더보기|المزيد",
    re.IGNORECASE,
)
_OPEN = re.compile(
    r"\.(?:is-|js-)?(?:open(?:ed)?|expanded|unfolded|revealed)(?![\w-])"
    r"|\[aria-expanded=.?true.?\]"
)
_DISPLAYS = re.compile(r"display:\s*(?!none|\s)|height:")
_ONLY_HIDING = frozenset({"hidden", "hide", "d-none"})
_SKIPPED = ("br", "script", "style")
_SET_UP_LATE = re.compile(
    r"(js-)?(lazy-?(load|render)?|defer(red)?)"
    r"|owl-carousel|(slick-|flex)?slider|splide"
)
_HEIGHT = re.compile(r"[\d.]+(px|r?em|vh|lh)|calc\(.*|var\(.*")
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z\d])")


def _words(element: Element) -> str:
    """Its id, classes and label as lower-case words."""
    return _WORD_BREAK.sub(" ", names_of(element)).lower()


class Folds:
    def __init__(self, page: Page, hidden: Hidden, cascade: Cascade, sheets: Sequence[Items]) -> None:
        """`sheets` still have the rules that cannot match."""
        self._page, self._hidden, self._cascade, self._sheets = page, hidden, cascade, sheets
        # Thousands of hidden elements may have the same large neighbour.
        self._offers_more, self._opens_next = cache(_offers_more), cache(self._opens)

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
        if len(text := element.text.strip()) < 2 or "{{" in text or element.tag == "a":
            return False
        if len(text) < 2 * LONGEST_LABEL and element.select_one("input:not([type=hidden i]), select"):
            return False
        if (control := element.select_one(_CONTROL)) is not None and control.text.strip() == text:
            return False
        return bool(
            _FOLD.search(words)
            or element.attr("id") in self._controlled
            or self._has_toggle(element)
            or self._has_current_twin(element)
            or not self._openable.isdisjoint((element.attr("class") or "").split())
        ) and not any(
            self._cascade.of(inner).get("position") == "fixed" or inner.matches(DIALOG)
            for inner in element.iter_elements()
        )

    def is_waiting(self, element: Element) -> bool:
        """Whether a hidden element shows once a script has set it up, as lazy sections and carousels do."""
        if element.closest(_NEVER_INSIDE) or self._cascade.of(element).get("position") in OUT_OF_FLOW:
            return False
        classes = (element.attr("class") or "").lower().split()
        return (
            any(map(_SET_UP_LATE.fullmatch, classes)) and bool(element.text.strip()) and not is_menu(element)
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
                or _FOLD.search(words)
                or any(map(self._offers_more, near))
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

    @cached_property
    def _openable(self) -> set[str]:
        """The classes that a rule displays once they or their ancestors are marked as open."""
        found: set[str] = set()
        for block in blocks(*self._sheets):
            if _OPEN.search(block.prelude) and any(_DISPLAYS.search(str(item)) for item in block.items):
                for selector in filter(_OPEN.search, split_list(block.prelude)):
                    subject = _OPEN.sub("", re.split(r"[\s>+~]", selector)[-1])
                    found.update(re.findall(r"\.([\w-]+)", subject))
        return found - _ONLY_HIDING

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
        if any(map(self._offers_more, following)):
            return True
        parent = element.parent
        if isinstance(parent, Element) and parent.matches("[onclick], [data-dead], [aria-expanded]"):
            return True
        for before in self._neighbours(element, after=False):
            if (opens := self._opens_next(before)) is not None:
                return opens
            # A heading with nothing under it must open something.
            if before.tag in HEADINGS:
                return not any(one.parent == parent and one.tag not in HEADINGS for one in following)
        return False

    def _opens(self, before: Element) -> bool | None:
        """Whether a tap on it would open what follows. None if it is a label that may or may not."""
        text = before.text.strip()
        if not 0 < len(text) <= LONGEST_LABEL:
            return any(map(_offers_more, before.select(":scope > :last-child")))
        if _is_control(before) or self._has_pointer(before):
            return True
        if before.closest("a[href]") or before.select_one("a[href]"):
            return False  # A link is a headline, and a tap on it leads elsewhere.
        return before.tag == "dt" or text.endswith(("?", "？", "؟")) or None

    def _has_pointer(self, element: Element) -> bool:
        is_live = element.matches("a, label, input, button") or element.closest("a[href]")
        return not is_live and self._cascade.of(element).get("cursor") == "pointer"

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
