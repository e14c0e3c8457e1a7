"""Lets a site's later pages refer to the styles that an earlier page had inline.

A linked stylesheet would cost the first page a round trip. Instead a script saves that page's styles in the
site's `localStorage`, and names them in a cookie. A page that is asked for with the cookie has references in
place of the rules that were saved, and a script that fills them in before anything is drawn. If the saved
styles are gone, that script drops the cookie and loads the page again.
"""

import hashlib
import re
from dataclasses import dataclass
from itertools import pairwise

COOKIE = "pared-styles"
SHORTEST, LONGEST = 4000, 200_000
"""Characters of styles that are worth saving, and that may take up the site's storage."""
SHORTEST_RUN = 30
"""Fewer characters are cheaper than a reference to them."""
FEWEST_REUSED = 2000
MOST_NEW = 0.25
"""A page with a greater share of new styles saves its own, since the next pages are likely of its kind."""
SLOTS = 4
"""How many sets of styles a browser keeps for a site, so that the pages in its history still find theirs."""
KEY_LENGTH = 9
_PIECE = re.compile(r"[^{}]*+[{}]")
_REFERENCE = re.compile(r"/\*(\d+),(\d+)\*/")
_SET_COOKIE = f'd.cookie="{COOKIE}="+k+";path=/;max-age=3600"'
_OPENING = "{let d=document,e=d.currentScript,s=e.previousSibling,k=e.title"
_STORE = 'localStorage["pared-"+k[0]]=k+s.textContent'
SAVE = f"{_OPENING};{_STORE};{_SET_COOKIE}}}"
RESTORE = (
    f'{_OPENING},t;try{{t=localStorage["pared-"+k[0]]}}catch{{}}if(t?.startsWith(k)){{'
    f"t=t.slice({KEY_LENGTH}).match(/[^{{}}]*[{{}}]/g);"
    r's.textContent=s.textContent.replace(/\/\*(\d+),(\d+)\*\//g,(_,a,z)=>t.slice(a,z).join(""));'
    f'if(e.dataset.k){{k=e.dataset.k;{_STORE}}}}}else{{k="";location.reload()}}{_SET_COOKIE}}}'
)


@dataclass(frozen=True, slots=True)
class SavedStyles:
    key: str
    """The digit of its slot, and a hash."""
    css: str


@dataclass(frozen=True, slots=True)
class Shared:
    page: bytes
    script: str = ""
    """The script that was added, if any."""
    saves: SavedStyles | None = None


def share_styles(page: bytes, saved: SavedStyles | None) -> Shared:
    """`page` is HTML in UTF-8 as pared writes it, and `saved` is what its browser says that it has."""
    from extractors.dom.page import parse_tree

    style = parse_tree(page, "utf-8").select_one("head > style")
    css = style.text if style is not None else ""
    written = f"<style>{css}</style>".encode()
    if not SHORTEST <= len(css) <= LONGEST or _REFERENCE.search(css) or page.count(written) != 1:
        return Shared(page)
    slot = (int(saved.key[0]) + 1) % SLOTS if saved else 0
    own = SavedStyles(f"{slot}{hashlib.sha256(written).hexdigest()}"[:KEY_LENGTH], css)
    shorter = with_references(css, saved.css) if saved else css
    if saved is None or len(css) - len(shorter) < FEWEST_REUSED:
        script = f"<script title={own.key}>{SAVE}</script>"
        return Shared(page.replace(written, written + script.encode()), SAVE, own)
    saves = len(shorter) > MOST_NEW * len(css)
    keys = f"title={saved.key}" + f" data-k={own.key}" * saves
    new = f"<style>{shorter}</style><script {keys}>{RESTORE}</script>"
    return Shared(page.replace(written, new.encode()), RESTORE, own if saves else None)


def with_references(css: str, saved: str) -> str:
    """Both are cut after each brace. A run of pieces that `saved` has becomes `/*FIRST,END*/`."""
    theirs, ours = (_PIECE.findall(text[: text.rfind("}") + 1]) for text in (saved, css))
    first = {piece: index for index, piece in reversed(list(enumerate(theirs)))}
    pairs = {pair: index for index, pair in reversed(list(enumerate(pairwise(theirs))))}
    parts, at = [], 0
    while at < len(ours):
        following = ours[at + 1] if at + 1 < len(ours) else ""
        start, count = pairs.get((ours[at], following), first.get(ours[at], len(theirs))), 0
        while at + count < len(ours) and theirs[start + count : start + count + 1] == [ours[at + count]]:
            count += 1
        run = "".join(ours[at : at + max(1, count)])
        parts.append(f"/*{start},{start + count}*/" if count and len(run) >= SHORTEST_RUN else run)
        at += max(1, count)
    return "".join(parts) + css[css.rfind("}") + 1 :]
