"""Which `@font-face` rules a page needs, and which code points it draws in icon fonts."""

import re

from turbohtml import Element

from extractors.css import syntax
from extractors.css.font_roles import has_rare_characters, text_families
from extractors.css.rules import Rule
from extractors.css.selectors import Matcher
from extractors.css.syntax import Block
from extractors.media.font_names import ICONS
from extractors.media.fonts import PRIVATE_USE

LONGEST_ICON_TEXT = 30
"""An icon's ligature or escape sequence has fewer characters than this."""
PROSE_WORDS = 20
"""An element with more words than this holds running text."""


def family_of(face: Block) -> str:
    pairs = [pair for item in face.items if isinstance(item, str) for pair in syntax.declarations(item)]
    return syntax.unquote(dict(pairs).get("font-family", "")).lower()


class FontUsage:
    def __init__(self, families: set[str], rules: list[Rule], matcher: Matcher) -> None:
        self.named: set[str] = set()
        """Families that some rule or `style` attribute asks for."""
        self.icons: set[str] = set()
        """Families whose faces stay where fonts are spared: icons, and all else that cannot simply go."""
        self._prose: set[str] = set()
        """Families that running text is set in. A list's marker in one of them makes it no icon font."""
        self.characters: set[str] = set()
        if not families:
            return
        self.characters.update(PRIVATE_USE.findall(matcher.tree.text))
        with_symbols = self._note_content(rules, matcher)
        for rule in rules:
            for name, value in rule.declarations:
                if name in ("font", "font-family") or name.startswith("--"):
                    asked = {family for family in families if family in value.lower()}
                    if asked or (name == "font-family" and "var(" in value and "icon" in value.lower()):
                        self._note_use(asked, rule, matcher, with_symbols, is_variable=name.startswith("--"))
        for element in matcher.tree.select("[style*=font i], [font-family], font[face]"):
            written = " ".join(element.attr(name) or "" for name in ("style", "font-family", "face")).lower()
            asked = {family for family in families if family in written}
            self.named |= asked
            if any(map(ICONS.search, asked)) or (asked and PRIVATE_USE.search(element.text)):
                self.icons |= asked
                self.characters.update(element.text)
        self.icons -= {family for family in self._prose if not ICONS.search(family)}
        self._keep_irreplaceable(rules, matcher)

    def _keep_irreplaceable(self, rules: list[Rule], matcher: Matcher) -> None:
        """A text family with no generic one after it stays too, until it has been given a stand-in."""
        text = matcher.tree.text
        replaceable = text_families(self.named - self.icons, rules, matcher)
        if self.named - self.icons - replaceable.keys():
            self.characters.update(text)
        dropped = {name for name, family in replaceable.items() if family.has_fallback}
        self.icons |= self.named if has_rare_characters(text) else self.named - dropped

    def _note_content(self, rules: list[Rule], matcher: Matcher) -> set[Element]:
        """Note the text that rules put into the page. Returns the elements that may get an icon that way."""
        found: set[Element] = set()
        for rule in rules:
            for name, value in rule.declarations:
                may_be_icon = name.startswith("--") and value[:1] in "\"'" and len(value) < LONGEST_ICON_TEXT
                if name != "content" and not may_be_icon:
                    continue
                text = "".join(map(syntax.unquote, re.findall(syntax.STRING, value)))
                self.characters.update(text)
                attributes = re.findall(r"attr\(\s*([-\w]+)", value)
                if attributes or PRIVATE_USE.search(text):
                    elements = [one for selector in rule.selectors for one in matcher.elements(selector)]
                    found.update(elements)
                    self.characters.update(*(one.attr(key) or "" for one in elements for key in attributes))
        return found

    def _note_use(
        self, asked: set[str], rule: Rule, matcher: Matcher, with_symbols: set[Element], *, is_variable: bool
    ) -> None:
        self.named |= asked
        icons = set(filter(ICONS.search, asked))
        self.icons |= icons
        if is_variable:
            return
        for selector in rule.selectors:
            elements = matcher.elements(selector)
            if matcher.relax(selector).pseudo:
                self.icons |= asked
            elif icons or not asked:
                self.characters.update(*(one.text for one in elements))
            elif any(one in with_symbols or _is_one_symbol(one) for one in elements):
                self.icons |= asked
                self.characters.update(*(one.text for one in elements if len(one.text) < LONGEST_ICON_TEXT))
            elif len(asked) == 1 and any(len(one.text.split()) > PROSE_WORDS for one in elements):
                self._prose |= asked

    def code_points(self) -> frozenset[int]:
        """The code points drawn in icon fonts, in both letter cases, since `text-transform` may apply."""
        text = "".join(self.characters)
        return frozenset(map(ord, text + text.lower() + text.upper()))


def _is_one_symbol(element: Element) -> bool:
    return len(element) == 1 and PRIVATE_USE.fullmatch(element.text.strip()) is not None
