"""Make a page ask for its pictures no sooner and no larger than it shows them."""

from extractors.page import Page
from extractors.pictures.wanted import Shown


def fit_pictures(page: Page) -> dict[str, Shown]:
    pictures = page.tree.select("img[src]")
    for picture in pictures[3:]:
        picture.attrs["loading"] = "lazy"
    return {page.absolute(picture.attr("src") or ""): Shown() for picture in pictures}
