"""Checks word for word that all of a page's text is on its reader page or behind "Rest of the page".

    python -m benchmarks.reader_reach WARCS

The page's text is what the `off` level shows in the text view. The blocking of adverts is switched off, since
those are meant to be on neither page.
"""

import argparse
from pathlib import Path

from benchmarks.page_loads_replay import pages
from extractors.document import Sheet
from extractors.dom.page import Page
from extractors.dom.tokens import index_words
from extractors.levels import Level
from extractors.reader import read
from extractors.reader.looks import looks_of, mark_hidden
from extractors.settings import Settings
from extractors.views.text import page_text
from pared_cli.archives import captures


def unreachable(markup: bytes, url: str, sheets: dict[str, Sheet]) -> tuple[list[str], int]:
    """The words that are on neither page, and the number of all words."""

    def parsed(part: str = "") -> Page:
        settings = Settings(Level.READER, switched_off=frozenset({"ads"}), proxied=True, part=part)
        return Page.parse(markup, url, settings)

    original, content, rest = parsed(), parsed(), parsed("menu")
    mark_hidden(looks_of(original, sheets))
    read(content, sheets)
    read(rest, sheets)
    is_linked = any("/.pared/menu/" in link.attr("href") for link in content.body.select("nav a[href]"))
    reachable = {*index_words(page_text(content)), *index_words(page_text(rest) if is_linked else "")}
    words = index_words(page_text(original))
    return [word for word in words if word not in reachable], len(words)


def main() -> None:
    parser = argparse.ArgumentParser(description="Count the words that the reader makes unreachable.")
    parser.add_argument("warcs", type=Path, help="a folder with a WARC file for each page")
    folder = parser.parse_args().warcs
    lost = total = 0
    for name, url in pages(folder).items():
        files = [one for one in captures(next(folder.glob(f"{name}.warc*"))) if one.status == 200]
        sheets = {one.url: Sheet(one.url, one.body, None) for one in files if "css" in one.media_type}
        missing, count = unreachable(next(one.body for one in files if "html" in one.media_type), url, sheets)
        lost, total = lost + len(missing), total + count
        if missing:
            print(name, *missing[:20])
    print(f"{lost} of {total} words are unreachable")


if __name__ == "__main__":
    main()
