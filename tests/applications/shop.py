"""A classified-ads site whose form and answers each test shapes, and the sites of the thesis made from it."""

import random
from dataclasses import dataclass, field
from html import escape
from itertools import count
from urllib.parse import parse_qs, urlencode, urlsplit

from tests.applications.seeded import WORDS

_numbers = count()
FRAME = """<!DOCTYPE html><title>Ads</title><header><nav><a href=/>Home</a> <a href=/about>About</a>
<a href=/help>Help</a></nav></header><main><h1>Classified ads</h1>{}</main><footer><p>SPONSORS</p></footer>"""


@dataclass
class Choice:
    """A select of `size` options. With `any`, the first of them matches everything."""

    name: str
    size: int
    any: bool = True
    default: int = 0
    multiple: bool = False
    missing: float = 0
    """The share of ads that have no value for it."""

    @property
    def values(self):
        return [f"{self.name[0]}{n}" for n in range(self.size - self.any)]

    def pick(self, chance):
        return None if chance.random() < self.missing else chance.choice(self.values)

    def html(self):
        options = [("", "All")] * self.any + [(value, value.upper()) for value in self.values]
        tags = (
            f"<option value='{value}'{' selected' * (place == self.default)}>{label}"
            for place, (value, label) in enumerate(options)
        )
        select = f"<select name={self.name}{' multiple' * self.multiple}>{''.join(tags)}</select>"
        return f"<label>{self.name} {select}</label>"

    def apply(self, ads, given):
        return [ad for ad in ads if ad[self.name] in given] if any(given) else ads


class Sorting(Choice):
    def __init__(self, name, size):
        super().__init__(name, size, any=False)

    def apply(self, ads, given):
        return sorted(ads, key=lambda ad: random.Random(f"{given}{ad['id']}").random())


class Bound(Choice):
    """Each option admits all that those before it do."""

    def apply(self, ads, given):
        return [ad for ad in ads if self.values.index(ad[self.name]) <= self.values.index(given[0])]


@dataclass
class Tick:
    """A checkbox. Ticked, it keeps only the ads that have it; or, if it `widens`, lets them in."""

    name: str
    widens: bool = False

    def pick(self, chance):
        return chance.random() < (0.3 if self.widens else 0.7)

    def html(self):
        return f"<label><input type=checkbox name={self.name}> {self.name}</label>"

    def apply(self, ads, given):
        if self.widens:
            return ads if given else [ad for ad in ads if not ad[self.name]]
        return [ad for ad in ads if ad[self.name]] if given else ads


@dataclass
class Shop:
    controls: list
    size: int = 137
    per_page: int = 1000
    cap: int | None = None
    total: bool = True
    """Whether pages say how many ads match."""
    method: str = "get"
    layout: str = "table"
    pager: str = "<a href='{url}'>Next page</a>"
    numbered: bool = False
    sessions: bool = False
    extra: str = "<input name=keywords>"
    """More of the form."""
    beside: str = ""
    """More of each page of results."""
    first: object = None
    """Called with the shop, the handler and the query; it answers instead by returning markup or a status."""
    queries: list = field(default_factory=list)
    """Those received, one for each page."""

    def __post_init__(self):
        chance = random.Random(self.size)
        self.ads = [
            {"id": number, "name": " ".join(chance.sample(WORDS, 3)), "price": chance.randrange(50, 9000)}
            | {control.name: control.pick(chance) for control in self.controls}
            for number in range(1, self.size + 1)
        ]

    def on(self, origin):
        self.path = f"/shop{next(_numbers)}"
        self.url = origin.add(lambda asked: asked.reply(FRAME.format(self.form())), path=self.path)
        origin.add(self._answer, path=f"{self.path}/results")
        return self

    def form(self):
        controls = "".join(control.html() for control in self.controls)
        extra = self.extra() if callable(self.extra) else self.extra
        return (
            f"<form action={self.path}/results method={self.method}>{controls}{extra}"
            "<input type=submit value=Search></form>"
        )

    def _answer(self, asked):
        query = parse_qs(asked.body.decode("latin-1") or urlsplit(asked.path).query, keep_blank_values=True)
        self.queries.append(query)
        instead = self.first and self.first(self, asked, query)
        if type(instead) is int:
            asked.reply("<h1>Error</h1>", status=instead)
        else:
            asked.reply(FRAME.format(instead or self.results(query)))

    def matching(self, query):
        ads = self.ads
        for control in self.controls:
            ads = control.apply(ads, query.get(control.name, []))
        return ads

    def results(self, query):
        ads = self.matching(query)
        page = int(query.get("page", [1])[0])
        start, matches, ads = (page - 1) * self.per_page, len(ads), ads[: self.cap]
        shown = ads[start : start + self.per_page]
        if not shown:
            return f"<p>No record found.</p>{self.beside}"
        onward = query | {"page": [page + 1]}
        url = escape(f"{self.path}/results?{urlencode(onward, doseq=True)}")
        hidden = "".join(f"<input type=hidden name={k} value='{v}'>" for k, vs in onward.items() for v in vs)
        pager = self.pager.format(url=url, page=page, following=page + 1, hidden=hidden, path=self.path)
        said = f"<p>This page lists ads {start + 1} through {start + len(shown)} out of {matches:,}.</p>"
        rows = "".join(self._ad(ad, number) for number, ad in enumerate(shown, start + 1))
        rows = (
            f"<table><tr><th>Ad<th>Price<th>More{rows}</table>"
            if self.layout == "table"
            else f"<div>{rows}</div>"
        )
        return said * self.total + rows + pager * (start + len(shown) < len(ads)) + self.beside

    def _ad(self, ad, number):
        name = f"{number}. " * self.numbered + f"{ad['name']} item{ad['id']:04}x"
        link = f"/ad?id={ad['id']}" + f"&amp;PHPSESSID={random.getrandbits(128):032x}" * self.sessions
        return {
            "table": f"<tr><td>{name}<td>${ad['price']}<td><a href='{link}'>Details</a>",
            "cards": f"<div class=ad><h3><a href='{link}'>{name}</a></h3><p>${ad['price']}</p></div>",
            "rules": f"{name}, ${ad['price']} or best offer<hr>",
        }[self.layout]


def thesis_sites():
    """By their numbers in its tables: the site, its count of queries, and whether it is covered."""
    kind = Choice("kind", 4, any=False)
    five = [
        Choice("model", 11),
        Choice("year", 11),
        Choice("band", 12),
        Bound("area", 8, any=False, default=2),
    ]
    return {
        1: (Shop([Choice("make", 59), Choice("year", 9), Sorting("sort", 4)], 300, 15), 2124, True),
        2: (Shop([Choice("make", 23, any=False), Choice("year", 8)], 300, 10), 184, False),
        3: (Shop([Tick(f"has{n}") for n in range(12)], 400, 25, layout="cards"), 4096, True),
        4: (Shop([Choice("section", 38, any=False)], layout="rules", total=False), 38, False),
        5: (Shop([*five, Sorting("sort", 4)], 400, 25), 46464, False),
        6: (Shop([Choice("make", 30), Choice("year", 4)], 260, 15, layout="rules"), 120, True),
        7: (Shop([Choice("category", 7), Sorting("sort_by", 4)], 200, 20, method="post"), 28, True),
        8: (
            Shop([Choice("field", 13, any=False), Choice("state", 12, any=False), kind], 900, 10),
            624,
            False,
        ),
        9: (Shop([Choice("kind", 3, any=False)], 300, 10), 3, False),
        10: (Shop([Choice("make", 211, any=False)], 700, 10, layout="cards"), 211, False),
        11: (Shop([Choice("category", 31)], 240, 10, numbered=True, layout="rules"), 31, True),
        12: (Shop([kind, Tick("pictured")], 90, 10), 8, False),
        13: (Shop([Choice("class", 37, any=False)], 150, 20, sessions=True), 37, False),
    }
