"""Links within a page, whose two ends may come to be in different parts of it."""

from urllib.parse import unquote

from turbohtml import Element

WITHIN_PAGE = "a[href^='#']"


def anchor_of(link: Element) -> str:
    return unquote((link.attr("href") or "").partition("#")[2])


def anchors_of(root: Element) -> set[str]:
    """The names under `root` that its links lead to."""
    names = {element.attr(name) for element in root.select("[id], a[name]") for name in ("id", "name")}
    return {anchor for link in root.select("a[href*='#']") if (anchor := anchor_of(link)) in names} - {""}


def send_elsewhere(content: Element, anchors: set[str], menu: str | None, original: str) -> None:
    """Send links whose targets have gone to the menu part, and those meant for scripts to the original."""
    present = {element.attr("id") for element in content.select("[id]")}
    for link in content.select(WITHIN_PAGE):
        if anchor_of(link) in present:
            continue
        home = menu if anchor_of(link) in anchors else original
        if home and "#" not in home:
            link.attrs["href"] = f"{home}{link.attr('href')}"
        else:
            del link.attrs["href"]
