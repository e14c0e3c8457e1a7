"""Smaller ways to write a page whose styles are all known and inline."""

import re
from collections.abc import Iterable

from turbohtml import Element, Text

from extractors.css.rules import Rule
from extractors.css.selectors import Matcher
from extractors.css.syntax import STRING
from extractors.dom.page import Page

_KEEPS_SPACE = "pre, listing, xmp, plaintext, textarea, style, script, option, svg, [style*=white-space i]"
_LITERAL = re.compile(rf"\\.|{STRING}", re.DOTALL)
_SPACES = re.compile(r"[ \t\n]{2,}")


def collapse_white_space(page: Page, rules: Iterable[Rule], matcher: Matcher) -> None:
    """Indentation goes, except from the elements in which some rule may make it show."""
    kept = set(page.tree.select(_KEEPS_SPACE))
    for rule in rules:
        if any("white-space" in name and _may_preserve(value) for name, value in rule.declarations):
            kept.update(element for selector in rule.selectors for element in matcher.elements(selector))
    waiting = [page.tree.root] if page.tree.root is not None else []
    while waiting:
        if (element := waiting.pop()) in kept:
            continue
        last: Text | None = None
        for node in list(element):
            if isinstance(node, Element):
                waiting.append(node)
                last = None
            elif isinstance(node, Text):
                # Removed elements and comments have left runs of text side by side.
                if last is not None and last.data[-1:] in (" ", "\n") and not node.data.strip(" \t\n"):
                    node.extract()
                else:
                    last, node.data = node, _SPACES.sub(_one_space, node.data)


def _may_preserve(value: str) -> bool:
    return not value.lower().startswith(("normal", "nowrap", "inherit", "initial", "unset"))


def _one_space(run: re.Match[str]) -> str:
    """A line break stays one, since between Chinese or Japanese characters it may show as nothing."""
    return "\n" if "\n" in run[0] else " "


def merge_styles(page: Page) -> None:
    """Gather the styles in one element of the head, which a site's later pages can refer to."""
    styles = page.tree.select("style")
    texts = [style.text for style in styles]
    if len(styles) < 2 or any(style.attrs for style in styles) or not all(map(_can_be_joined, texts)):
        return
    for style in styles:
        if style.parent == page.head:
            style.decompose()
        else:
            style.clear()  # It stays, since selectors count siblings.
    page.head.append(Element("style", None, [Text("".join(texts))]))


def _can_be_joined(css: str) -> bool:
    """What a sheet leaves open would swallow the next, and `@scope` may depend on its element's place."""
    bare = _LITERAL.sub("", css)
    is_closed = all(bare.count(opening) == bare.count(closing) for opening, closing in ("()", "[]", "{}"))
    return is_closed and bare[-1:] in ("}", ";", "") and "@scope" not in css
