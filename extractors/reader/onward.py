"""The links to the pages before and after this one, which no reader page may lose."""

import re

from turbohtml import Element, Text

from extractors.page import Page
from extractors.tags.links import is_web

_NEXT = (
    "next|older|more results|weiter|nächste|suivante?|siguiente|próxim[ao]|successiv[ao]|avanti|volgende|następna"
    "|nästa|sonraki|далее|следующая|вперёд|下一[页頁章]|次へ|次のページ|다음|التالي|הבא|بعدی|अगला"
)
_PREVIOUS = (
    "prev|previous|newer|zurück|vorherige|précédente?|anterior|precedente|vorige|poprzednia|föregående|önceki"
    "|назад|предыдущая|上一[页頁章]|前へ|前のページ|이전|السابق|הקודם|قبلی|पिछला"
)
_NOUN = r"(\s+(page|posts|entries|articles|results|chapter|seite|página|pagina|страница|\d+))?"
_LABELS = {
    "prev": re.compile(rf"\W*(page\s+|página\s+)?({_PREVIOUS}){_NOUN}\W*", re.IGNORECASE),
    "next": re.compile(rf"\W*(page\s+|página\s+)?({_NEXT}){_NOUN}\W*|more", re.IGNORECASE),
}
_PAGERS = (
    ":is([class*=pagin i], [class*=pager i], [class*=pagenav i], [class*=paging i], [aria-label*=pagin i])"
)
_ARROWS = {"prev": ("‹", "<", "←"), "next": ("›", ">", "→", "»")}
_CURRENT = "[aria-current], .current, .active, .selected"
_LONGEST_LABEL = 40


def onward_links(page: Page) -> list[Element]:
    links = [(link, link.text.strip()) for link in page.body.select("a[href]:not([href^='#'])")]
    short = [
        (link, text or link.attr("aria-label") or "") for link, text in links if len(text) < _LONGEST_LABEL
    ]
    found = []
    for side, words in (("prev", "Previous page"), ("next", "Next page")):
        candidates = [
            *page.tree.select(f":is(a, link)[href][rel~={side} i]"),
            *(link for link, text in short if _LABELS[side].fullmatch(text) and _may_page(link, text)),
            *(link for link, text in short if text in _ARROWS[side] and link.closest(_PAGERS)),
            *page.body.select(f"{_PAGERS} :is(a[href][class*={side} i], [class*={side} i] > a[href])"),
            *_numbered(short, 1 if side == "next" else -1),
        ]
        targets = (link.attr("href") or "" for link in candidates)
        if target := next((url for url in targets if is_web(url) and not url.startswith("#")), None):
            found.append(Element("a", {"href": target, "rel": side}, [Text(words)]))
    return found


def _may_page(link: Element, text: str) -> bool:
    """ "More" leads anywhere, unless its address counts pages."""
    return (
        text.lower() != "more"
        or link.attr("rel") == "next"
        or bool(re.search(r"\b(p|page)[=/]\d", link.attr("href") or ""))
    )


def _numbered(links: list[tuple[Element, str]], step: int) -> list[Element]:
    """In a row of page numbers, the one beside the number that is marked as current."""
    numbers = [(link, int(text)) for link, text in links if text.isdecimal()]
    pager = next(
        (pager for link, _ in numbers if (pager := link.closest(f"{_PAGERS}:has({_CURRENT})"))), None
    )
    current = pager.select_one(_CURRENT) if pager else None
    digits = re.search(r"\d{1,6}", current.text) if current else None
    if pager is None or digits is None:
        return []
    return [link for link, number in numbers if number == int(digits[0]) + step and pager in link.ancestors]
