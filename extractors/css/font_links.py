"""Links and imports that only lead to text faces, which the proxy could refuse only after a handshake."""

import re
from urllib.parse import parse_qs

from extractors.css.font_roles import has_rare_characters
from extractors.dom.page import Page
from extractors.filters.scripted import withdraw
from extractors.media.font_names import IRREPLACEABLE

_FONT_SERVICE = re.compile(r"/css2?\?(.*)")
"""The interface of Google Fonts, which other services copy."""
_IMPORT = re.compile(r"""@import\s*(?:(?:url\(\s*)?(["'])([^"'\n]*)\1|url\(([^"')]*))\s*\)?\s*;""", re.I)


def remove_font_links(page: Page) -> list[str]:
    """Gives the families, in lower case, that the links would have defined."""
    unwanted, families = page.tree.select("link[rel=preload i][as=font i]"), list[str]()
    links = page.tree.select("link[href*='family=']:is([rel=stylesheet i], [as=style i])")
    # A policy may admit a `<style>` by the hash of its text.
    is_hashed = any("'sha" in source.lower() for policy in page.policies for source in policy.sources() or ())
    styles = [] if is_hashed else [one for one in page.tree.select("head > style") if "family=" in one.text]

    def without_import(found: re.Match[str]) -> str:
        families.extend(named := _text_families(found[2] or found[3]))
        return "" if named else found[0]

    if (links or styles) and not has_rare_characters(page.body.text):
        for link in links:
            families += (named := _text_families(link.attr("href") or ""))
            unwanted += [link] if named else []
        for style in styles:
            style.text = _IMPORT.sub(without_import, style.text)
    withdraw(page, unwanted)
    return families


def _text_families(url: str) -> list[str]:
    """Empty unless the address is a font service's, and the device can replace all that it asks for."""
    found = _FONT_SERVICE.search(url)
    asked = "|".join(parse_qs(found[1]).get("family", [])) if found else ""
    names = [] if IRREPLACEABLE.search(asked) else asked.split("|")
    return [name.partition(":")[0].strip().lower() for name in names if name]
