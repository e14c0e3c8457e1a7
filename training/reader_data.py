"""Pages with gold main content, and the three measures that their publishers use."""

import gzip
import json
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from extractors.css.reveal import unfold_markup
from extractors.dom.addresses import host_of
from extractors.dom.page import Page
from extractors.dom.text import collapse_spaces
from extractors.filters.scripted_content import restore_content
from extractors.levels import Level
from extractors.settings import Settings, View

FOLDS = 5
SOURCES = ("wcxb", "scrapinghub", "snippets")
_WORD = re.compile(r"\w+")


@dataclass(frozen=True, slots=True)
class Sample:
    id: str
    url: str
    html: str
    source: str
    """One of `SOURCES`."""
    page_type: str = ""
    text: str = ""
    wanted: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()
    """In place of a gold text, a page of `snippets` has strings that its content must and must not have."""

    @property
    def site(self) -> str:
        labels = host_of(self.url).split(".")
        under_country = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
        return ".".join(labels[-3 if under_country else -2 :]) or self.id

    @property
    def fold(self) -> int:
        return zlib.crc32(self.site.encode()) % FOLDS

    def page(self) -> Page:
        """As the text view hands it to the reader."""
        settings = Settings(Level.READER, View.TEXT)
        page = Page.parse(self.html.encode(errors="replace"), self.url, settings, "utf-8")
        restore_content(page)
        unfold_markup(page)
        return page

    def score(self, text: str) -> tuple[float, float, float]:
        """Precision, recall and F1: of lower-case words for WCXB, of runs of four words for Scrapinghub."""
        found, gold = self._units(text), self._units(self.text)
        common = (found & gold).total()
        if not common:
            return (0.0, 0.0, 0.0) if found or gold else (1.0, 1.0, 1.0)
        return common / found.total(), common / gold.total(), 2 * common / (found.total() + gold.total())

    def _units(self, text: str) -> Counter[str]:
        if self.source == "wcxb":
            return Counter(words_of(text))
        words = _WORD.findall(text)
        return Counter(" ".join(words[i : i + 4]) for i in range(max(1, len(words) - 3) if words else 0))


def snippet_score(found: list[tuple[Sample, str]]) -> tuple[float, float, float]:
    """Precision, recall and F1 of the snippets of all pages together, as trafilatura measures them."""
    right = wrong = 0
    for sample, text in found:
        text = collapse_spaces(text)
        right += sum(snippet in text for snippet in sample.wanted)
        wrong += sum(snippet in text for snippet in sample.unwanted)
    wanted = sum(len(sample.wanted) for sample, _ in found)
    return right / (right + wrong or 1), right / wanted, 2 * right / (right + wrong + wanted)


def words_of(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower()))


def read_samples(folder: Path) -> list[Sample]:
    """From files such as `wcxb-*.jsonl.gz`, whose rows docs/reader.md describes."""
    samples = []
    for source in SOURCES:
        for path in sorted(folder.glob(f"{source}-*.jsonl.gz")):
            with gzip.open(path) as lines:
                for row in map(json.loads, lines):
                    sides = (tuple(map(collapse_spaces, row.pop(side, ()))) for side in ("with", "without"))
                    wanted, unwanted = sides
                    samples.append(Sample(**row, source=source, wanted=wanted, unwanted=unwanted))
    if not samples:
        raise SystemExit(f"{folder} has no file of gold pages, such as wcxb-dev.jsonl.gz")
    return samples
