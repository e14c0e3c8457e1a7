"""What a page's styles hide on a desktop screen, and what they put side by side."""

import re
from collections.abc import Mapping
from dataclasses import replace

from turbohtml import Element

from extractors.css.cascade import HIDING, SIDES, Cascade
from extractors.css.rules import Flattener, matching
from extractors.css.selectors import Matcher
from extractors.css.sheets import Reader
from extractors.css.unstick import unstick
from extractors.document import Sheet
from extractors.maps.geometry import DESKTOP
from extractors.page import Page
from extractors.screen import Screen

_PROPERTIES = frozenset(
    {*HIDING, *SIDES, "position", "z-index", "float", "width", "height"}
    | {"flex-direction", "flex-flow", "flex-basis", "flex", "grid-template-columns"}
)
_RULE = re.compile(rb"""(?<=[{}])[^{};@/"']*+\{[^{}"'*]*+\}""")
_TELLING = re.compile(rb"display|visibility|opacity|float|fixed|flex|grid-template-col|width: ?[\d.]+%")
_CLOSED = "dialog:not([open]), [popover], details:not([open]):is(nav *, header *) > :not(summary)"


class Styles:
    def __init__(self, page: Page, sheets: Mapping[str, Sheet | None]) -> None:
        """Also undoes, in the tree, what the page hides or covers only until its scripts have run."""
        lean = {url: sheet and replace(sheet, data=_thinned(sheet.data)) for url, sheet in sheets.items()}
        matcher, flattener = Matcher(page.tree), Flattener(Screen(DESKTOP, 1))
        rules = [
            rule
            for source in Reader(page, lean).sources()
            for rule in flattener.rules(matching(source.items or [], matcher, (DESKTOP, DESKTOP)))
        ]
        self._cascade = Cascade(rules, matcher, _PROPERTIES)
        self._cascade.changes.clear()  # A menu that opens under the pointer is hidden all the same.
        concealed = unstick(page, self._cascade)
        self.hidden = {element for element, names in concealed.items() if not HIDING.keys().isdisjoint(names)}
        self.hidden.update(page.body.select(_CLOSED))

    def of(self, element: Element) -> dict[str, str]:
        return self._cascade.of(element)


def _thinned(css: bytes) -> bytes:
    """Without most of the rules that say nothing of this, which would be most of a map's time."""
    return _RULE.sub(lambda rule: rule[0] if _TELLING.search(rule[0]) else b"", css)
