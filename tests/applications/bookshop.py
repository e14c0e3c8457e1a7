"""A book shop with cards, covers and a page for each book, whose answers can be made to fail."""

import random
from dataclasses import dataclass, field
from itertools import count
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.applications.seeded import WORDS

_numbers = count()
CATEGORIES = ("Fiction", "History", "Travel", "Poetry")
AUTHORS = ("Zoë Adler", "Ben Okoro", "Mina Park", "Ivo Petrov", "Ana Lima")
FRAME = """<!DOCTYPE html><title>Books</title><header><nav><a href=/>Home</a> <a href=/about>About</a></nav>
</header><main>{}</main><footer><p>The little book shop</p></footer>"""


def _hang_up(asked):
    asked.close_connection = True


FAULTS = {
    "500": lambda asked: asked.reply("<h1>Error</h1>", status=500),
    "503": lambda asked: asked.reply("<h1>Busy</h1>", status=503),
    "404": lambda asked: asked.reply("<h1>Not found</h1>", status=404),
    "403": lambda asked: asked.reply("<h1>Forbidden</h1>", status=403),
    "soon": lambda asked: asked.reply(FRAME.format("<h1>We will be back soon</h1>")),
    "foreign": lambda asked: asked.reply(FRAME.format("<p>Palaamme pian.</p>")),
    "hang-up": _hang_up,
}
COUNTED_FAULTS = ("cut", "shifted")
"""A page that loses its end, and one that begins a record early. Only a stated total can betray them."""


@dataclass
class Bookshop:
    size: int = 87
    per_page: int = 10
    total: bool = True
    any: bool = True
    """Whether the form can ask for all categories at once."""
    cap: int | None = None
    endless: bool = False
    """Whether even the last page links to a next one."""
    empty: int = 200
    """The status of an answer without books."""
    fault: object = None
    """Called with the path and the query. It returns the name of a fault, or None."""
    asked: list = field(default_factory=list)

    def __post_init__(self):
        chance = random.Random(self.size)
        self.books = [self.book(number, chance) for number in range(1, self.size + 1)]

    @staticmethod
    def book(number, chance=random):
        return {
            "id": number,
            "title": f"{' '.join(chance.sample(WORDS, 2)).title()} item{number:04}x",
            "author": chance.choice(AUTHORS),
            "format": chance.choice(("Paperback", "Hardback")),
            "year": str(chance.randrange(2019, 2025)),
            "price": f"£{chance.randrange(7, 12)}.99",
            "category": chance.choice(CATEGORIES[:3]),
            "isbn": f"978-1-{chance.randrange(10**7):07}",
            "cover": number % 7 != 0,
        }

    def on(self, origin):
        self.path = f"/books{next(_numbers)}"
        self.url = origin.add(self._answer, path=self.path)
        self.list_url = origin.add(self._answer, path=f"{self.path}/list")
        origin.add(self._answer, path=f"{self.path}/book")
        return self

    def _answer(self, asked):
        path, query = (
            urlsplit(asked.path).path.removeprefix(self.path),
            dict(parse_qsl(urlsplit(asked.path).query)),
        )
        self.asked.append((path, query))
        fault = self.fault and self.fault(path, query)
        if fault in FAULTS:
            return FAULTS[fault](asked)
        if path == "/book":
            return asked.reply(FRAME.format(self._details(int(query["id"]))))
        if not path:
            return asked.reply(FRAME.format(self._form()))
        if cards := self._list(query, fault):
            return asked.reply(FRAME.format(cards))
        return asked.reply(FRAME.format("<h1>Books</h1><p>No books were found."), status=self.empty)

    def _form(self):
        options = "<option value=''>All" * self.any + "".join(f"<option>{each}" for each in CATEGORIES)
        formats = "<option value=''>Any<option>Paperback<option>Hardback"
        return (
            f"<h1>Find a book</h1><form action={self.path}/list><label>Words <input name=q></label>"
            f"<label>Category <select name=category>{options}</select></label>"
            f"<label>Format <select name=format>{formats}</select></label><button>Search</button></form>"
        )

    def _list(self, query, fault):
        found = [
            book
            for book in self.books
            if all(query.get(name, book[name]) == book[name] for name in ("category", "format"))
            and query.get("q", "").lower() in book["title"].lower()
        ]
        page, given = int(query.get("page", 1)), found[: self.cap]
        start = (page - 1) * self.per_page
        shown = given[max(0, start - (fault == "shifted")) :][: self.per_page]
        shown = shown[: len(shown) // 2] if fault == "cut" else shown
        if not shown:
            return ""
        goes_on = (self.endless or start + self.per_page < len(given)) and fault != "cut"
        onward = f"<a href='{self.path}/list?{urlencode(query | {'page': page + 1})}'>Next</a>" * goes_on
        stated = f"<p>{len(found)} results</p>" * self.total
        return f"<h1>Books</h1>{stated}<div class=shelf>{''.join(map(self._card, shown))}</div><p>{onward}"

    def _card(self, book):
        link = f"{self.path}/book?id={book['id']}"
        cover = f"<a class=cover href='{link}'><img src=/covers/{book['id']}.jpg alt='Cover'></a>"
        return (
            f"<div class=card>{cover * book['cover']}<h3><a href='{link}'>{book['title']}</a></h3>"
            f"<p>by {book['author']}</p><p class=meta>{book['format']} · {book['year']}</p>"
            f"<span class=price>{book['price']}</span> <button>Add to basket</button></div>"
        )

    def _details(self, number):
        book = next(each for each in self.books if each["id"] == number)
        facts = "".join(f"<dt>{name}<dd>{book[name.lower()]}" for name in ("ISBN", "Category", "Format"))
        return f"<h1>{book['title']}</h1><dl>{facts}</dl><p><b>Delivery:</b> Free</p>"
