"""How well the next link is found where a site's words, class names or addresses are unfamiliar.

    python -m benchmarks.pagination_masked DATA [--misses]

It takes the pages of `benchmarks.pagination`, and makes one or two kinds of clue meaningless. What is left
is the pager's structure, which other sites share.
"""

import argparse
import gzip
import json
import re
from collections import Counter
from itertools import combinations
from pathlib import Path

from turbohtml import Text

from extractors.dom.page import Page, parse_response
from extractors.dom.tokens import WORD
from pared.services.scraping.pagination import find_turn

CLUES = ("words", "names", "addresses")
_PAGING = re.compile(r"(?i)pag[a-z]*|offset|start|seite|index|(?<=[?&/_-])(?:p|pg|pn|st|from)(?=[=/_-]?\d)")


def masked_words(text: str) -> str:
    return WORD.sub(lambda word: "".join("bcdfghjklmqrvwxz"[ord(each) % 16] for each in word[0]), text)


def masked_url(url: str, clues: tuple[str, ...]) -> str:
    site, rest = re.fullmatch(r"(\w+://[^/]*)?(.*)", url, re.DOTALL).groups("")
    return site + _PAGING.sub("zq", rest) if "addresses" in clues else url


def masked_page(row: dict, clues: tuple[str, ...]) -> Page:
    page = parse_response(row["html"], masked_url(row["url"], clues))
    said = ("title", "aria-label", "alt", "value") * ("words" in clues)
    named = ("class", "id", "rel", "src") * ("names" in clues)
    for element in page.tree.select("*"):
        if href := element.attr("href"):
            element.attrs["href"] = masked_url(href, clues)
        for name in (*said, *named):
            if value := element.attr(name):
                element.attrs[name] = masked_words(value)
    for link in page.tree.select("a, button") if "words" in clues else ():
        for node in link.descendants:
            if isinstance(node, Text):
                node.data = masked_words(node.data)
    return page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    with gzip.open(options.data / "pagination.jsonl.gz") as lines:
        rows = list(map(json.loads, lines))
    for clues in (each for count in (0, 1, 2) for each in combinations(CLUES, count)):
        counts: Counter[str] = Counter()
        for row in rows:
            called = find_turn(masked_page(row, clues)).called_next
            url, wanted = called and called.url, [masked_url(each, clues) for each in row["next"]]
            counts.update(found=bool(url), labelled=bool(wanted), right=url in wanted)
            if options.misses and url not in (wanted or [None]):
                print(f"  {masked_url(row['url'], clues)}: labelled {wanted}, called {url}")
        score = 2 * counts["right"] / (counts["found"] + counts["labelled"])
        print(f"Without {' and '.join(clues) or 'nothing'}: F1 {score:.3f}", flush=True)


if __name__ == "__main__":
    main()
