"""Links that only lead to text faces, which the proxy could refuse only after a handshake."""

import re
from urllib.parse import parse_qs

from extractors.css.font_roles import has_rare_characters
from extractors.dom.page import Page
from extractors.filters.scripted import withdraw
from extractors.media.font_names import IRREPLACEABLE

_FONT_SERVICE = re.compile(r"/css2?\?(.*)")
"""The interface of Google Fonts, which other services copy."""


def remove_font_links(page: Page) -> list[str]:
    """Gives the families, in lower case, that the links would have defined."""
    unwanted, families = page.tree.select("link[rel=preload i][as=font i]"), []
    links = page.tree.select("link[href*='family=']:is([rel=stylesheet i], [as=style i])")
    if links and not has_rare_characters(page.body.text):
        for link in links:
            found = _FONT_SERVICE.search(link.attr("href") or "")
            asked = "|".join(parse_qs(found[1]).get("family", [])) if found else ""
            if asked and not IRREPLACEABLE.search(asked):
                unwanted.append(link)
                families += [one.partition(":")[0].strip().lower() for one in asked.split("|") if one]
    withdraw(page, unwanted)
    return families
