"""What a crawl keeps, so that another process can go on: a small checkpoint, and a note for each page read.

The plan itself is not kept. It is made again from the notes, and asks only for what they lack.
"""

from collections import Counter, defaultdict
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from pared.services.form_crawl.answers import Backdrop, Empty, Learnt
from pared.services.form_crawl.evidence import Outcome, Reply
from pared.services.form_crawl.space import Query
from pared.services.scraping.forms import Form, Request

START, PAGES = "start", "pages"
"""The shelves of the page that has the form, and of the notes."""

type Path = tuple[Query, ...]
"""The queries that lead to a further form, then one of that form."""


class Kept(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


class Start(Kept):
    form: Form | None
    """None if the page is itself the list of records."""
    backdrop: Backdrop
    unscripted: bool = False
    """Whether its scripts should have been run, and could not be."""


class Checkpoint(Kept):
    version: Literal[1] = 1
    asked: str = ""
    """The topic of the question that the user's next answer is to."""
    granted: set[str] = set()
    values: dict[str, list[str]] = {}
    public: set[str] = set()
    """The names of those values whose fields have been seen, and are no passwords."""
    empty: Empty | None = None
    """How the site is known to answer a query that matches nothing."""
    notice: set[str] = set()
    """Texts that look like records, but only say that the query lacks something."""
    example: str = ""
    """The address of a page of results."""
    listed: bool = False
    """Whether the list is finished, so that only the records' own pages are left."""
    thorough: bool = False
    """Whether to send even the queries that promise little or nothing new."""
    learnt: Learnt = Field(default_factory=Learnt)
    tokens: dict[str, list[str]] = {}
    """The latest values of hidden fields that guard against forgery."""
    spends_tokens: bool | None = None
    """Whether a token is good for one query only."""
    large_pages: bool | None = None
    """Whether the site accepts a large number in its page-size box."""
    acted: bool = False
    """Whether a form that is no search may have been sent."""
    retried: list[int] = []
    """The number of notes at each time that the user asked for what had failed to be tried again."""


class PageNote(Kept):
    path: Path
    first: bool = True
    reply: Reply
    message: str = ""
    empty: Empty | None = None
    records: list[int] = []
    read: int = 0
    loose: bool = False
    total: int | None = None
    size: int = 0
    seconds: float = 0
    next: Request | None = None
    """After an error, the request that failed."""
    skimmed: bool = False

    @property
    def is_last(self) -> bool:
        return self.next is None or self.skimmed or self.reply is Reply.ERROR


class Journal:
    def __init__(self) -> None:
        self.count = 0
        self.page_size = 0
        """The most records that one page has had."""
        self.pages: dict[Path, list[PageNote]] = defaultdict(list)

    def add(self, note: PageNote) -> None:
        if note.first:
            self.pages[note.path].clear()
        self.pages[note.path].append(note)
        self.count += 1
        self.page_size = max(self.page_size, note.read)

    def forgive(self, usual: Empty | None) -> None:
        """Forget the pages that failed, and the answers that cannot be trusted, to ask for them again."""
        for path in self.odd_empties(usual):
            self.pages[path].clear()
        ended = {
            path: self.outcome(path) for path, notes in self.pages.items() if notes and notes[-1].is_last
        }
        short = {path: outcome.read for path, outcome in ended.items() if outcome.short}
        sizes = Counter(short.values())
        for path, notes in self.pages.items():
            if notes and notes[-1].reply is Reply.ERROR:
                notes.pop()
            elif sizes[short.get(path, 0)] == 1:
                notes.clear()

    def odd_empties(self, usual: Empty | None) -> list[Path]:
        """Queries that got no records, and not in the way in which the site says that there are none."""
        odd = {Empty.BLANK, Empty.NOT_FOUND} - {usual} if usual else set()
        return [path for path, notes in self.pages.items() if notes and notes[0].empty in odd]

    def unfinished(self, path: Path) -> list[PageNote]:
        """The pages after which a query can go on; none if it must start again."""
        notes = self.pages[path]
        if notes and notes[-1].skimmed:
            # If other queries have the same next page, the site keeps the query in its session.
            others = {each[0].next for other, each in self.pages.items() if each and other != path} - {None}
            return list(notes) if others and notes[-1].next not in others else []
        return list(notes) if notes and not notes[-1].is_last else []

    def outcomes(self, before: Path) -> dict[Query, Outcome]:
        """Of the finished queries of one form."""
        ended = (path for path, notes in self.pages.items() if notes and notes[-1].is_last)
        return {path[-1]: self.outcome(path) for path in ended if path[:-1] == before}

    def outcome(self, path: Path) -> Outcome:
        notes = self.pages[path]
        telling = notes[-1] if notes[-1].reply is Reply.ERROR else notes[0]
        return Outcome(
            telling.reply,
            frozenset(number for note in notes for number in note.records),
            notes[0].total,
            sum(note.read for note in notes),
            notes[-1].skimmed,
            telling.message,
            sum(note.size for note in notes),
            sum(note.seconds for note in notes),
        )
