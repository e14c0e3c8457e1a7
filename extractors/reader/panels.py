"""Tabs. Without styles their panels show one under another, so each label moves to the head of its own."""

from turbohtml import Element, Text

from extractors.dom.text import collapse_spaces
from extractors.reader.icons import label_of

LABEL = "pared-label"
PANEL = "data-pared-panel"
_TABS = "[role=tab], [data-toggle=tab], [data-bs-toggle=tab], [data-toggle=pill], [data-bs-toggle=pill]"
_PANELS = "[role=tabpanel], .tab-pane, .tab-panel, .tabpanel, .tabbed-block"
_UNMARKED_TABS = "label, button, a[href^='#'], li"
_TARGETS = ("aria-controls", "data-bs-target", "data-target", "href")
_LONGEST_LABEL = 60


def label_panels(body: Element) -> None:
    found = body.select(f"{_TABS}, {_PANELS}")
    if not found:
        return
    named = {element.attr("id"): element for element in body.select("[id]")}
    tabs: dict[Element, Element | None] = {}
    groups: dict[Element, list[Element]] = {}
    for element in found:
        if element.matches(_TABS):
            targets = (named.get((element.attr(name) or "").rpartition("#")[2]) for name in _TARGETS)
            if panel := next(filter(None, targets), None):
                tabs[panel] = None if tabs.get(panel) else element
        elif isinstance(element.parent, Element):
            groups.setdefault(element.parent, []).append(element)
    for holder, panels in groups.items():
        in_order = _tabs_before(holder, panels)
        for place, panel in enumerate(panels):
            tab = tabs.get(panel) or named.get(panel.attr("aria-labelledby") or "")
            tabs[panel] = tab or (in_order[place] if in_order else None)
    for panel, tab in tabs.items():
        _label(panel, tab)


def _tabs_before(holder: Element, panels: list[Element]) -> list[Element]:
    """Tabs that name no panel belong to them in order, if there are just as many."""
    for start in (panels[0], holder):
        row = next((one for one in start.previous_siblings if isinstance(one, Element)), None)
        for selector in (_TABS, *_UNMARKED_TABS.split(", ")) if row else ():
            if row and len(tabs := row.select(selector)) == len(panels):
                return tabs
    return []


def _label(panel: Element, tab: Element | None) -> None:
    own = panel.attr("data-title") or panel.attr("data-label") or label_of(panel)
    words = collapse_spaces(tab.text) or label_of(tab) if tab else own
    text = collapse_spaces(panel.text[:500])
    if not text or not 0 < len(words) < _LONGEST_LABEL or (tab and (panel in tab.ancestors or tab == panel)):
        return
    panel.attrs[PANEL] = ""
    if not text.casefold().startswith(words.casefold()):
        panel.insert(0, Element("p", {"class": LABEL}, [Element("b", None, [Text(words)])]))
    if tab and tab not in panel.ancestors:
        tab.clear()
