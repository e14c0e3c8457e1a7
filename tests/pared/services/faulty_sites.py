"""Crawls and plans over seeded book shops with seeded faults. A test and a benchmark share them."""

import random
from dataclasses import dataclass

from extractors.dom.page import parse_response
from pared.services.fetch_plans.controls import ways_of
from pared.services.fetch_plans.link_groups import learn_collection
from pared.services.jobs.api import JobView
from tests.applications import marks
from tests.applications.bookshop import COUNTED_FAULTS, FAULTS, FRAME, Bookshop
from tests.extractors.wrappers.teaching import learned

NEXT = {"controls": [{"text": "Next"}], "variables": {"page": 1}, "second": {"page": 2}}


def first_page(shop):
    return FRAME.format(shop._list({}, None))


def list_wrapper(shop, *names):
    examples = [{name: book[name] for name in names} for book in shop.books[:2]]
    return learned((first_page(shop), examples)).model_dump(mode="json")


def detail_wrapper(shop, *names):
    example = {name: shop.books[0][name] for name in names}
    return learned((FRAME.format(shop._details(1)), example)).model_dump(mode="json")


def list_plan(shop, **more):
    return {"format": "pared-plan", "version": 1, "steps": [{"open": shop.list_url, "thread": NEXT} | more]}


def covers_plan(shop):
    page = parse_response(first_page(shop), shop.list_url)
    ways = ways_of(page)
    rule = learn_collection([way for way in ways if way.text == "Cover"], ways, page)
    return list_plan(shop, then=[{"links": rule.model_dump(mode="json")}])


@dataclass
class Trial:
    site: str
    faults: int
    """How many answers were spoilt."""
    complete: bool
    """Whether its first run ended so."""
    misleading: bool
    """Whether that run or a resumed one ended complete, with a record missing or a row too many."""
    mended: bool
    """Whether it ended complete and whole, at the latest when resumed on the healed site."""


def trial(bench, origin, seed):
    chance = random.Random(seed)
    kind = chance.choice(("crawl", "crawl", "list", "covers"))
    shop = Bookshop(
        size=chance.randrange(13, 30 if kind == "covers" else 90),
        per_page=chance.choice((5, 7, 10, 12)),
        total=chance.random() < 0.6,
        any=chance.random() < 0.6,
        endless=chance.random() < 0.2,
        empty=chance.choice((200, 200, 404)),
    )
    if kind == "crawl" and shop.any and chance.random() < 0.4:
        shop.cap = 25
    shop.on(origin)
    kinds = [*FAULTS, *COUNTED_FAULTS] if shop.total else list(FAULTS)
    if shop.empty == 404:
        kinds.remove("404")  # A lasting one is just how this site says that nothing matches.
    lasting, rate, fates, spoilt = chance.choice((1, 1, 2, 4, 99)), chance.choice((0, 0.1, 0.1, 0.25)), {}, []

    def fault(path, query):
        key = repr((path, sorted(query.items())))
        dice = random.Random(f"{seed} {key}")
        fate = fates.setdefault(key, [dice.choice(kinds)] * lasting if dice.random() < rate else [])
        spoilt.extend(fate[:1])
        return fate.pop() if fate else None

    if kind == "crawl":
        job = bench.add("crawl", url=shop.url, exhaustive=True)
    elif kind == "list":
        job = bench.add("plans", plan=list_plan(shop), wrapper=list_wrapper(shop, "title", "price"))
    else:
        job = bench.add("plans", plan=covers_plan(shop), wrapper=detail_wrapper(shop, "title", "isbn"))

    def judged(job):
        found = sorted(mark for row in job.results for mark in marks(row.get("text") or row["title"]) or [0])
        return JobView.model_validate(job).complete, found == list(range(1, shop.size + 1))

    shop.fault = fault
    complete, whole = judged(job := bench.run(job))
    site = f"{kind} {shop!r:.110} {sorted(set(spoilt))} x{lasting}: {job.state} {job.rows}"
    shop.fault = None
    if job.state in ("waiting", "failed"):
        job = bench.answer(job) if job.state == "waiting" else bench.resume(job)
    if job.state == "failed":
        job = bench.resume(job)
    misleading = (True, False) in ((complete, whole), judged(job))
    site += f" -> {job.state} {job.rows} {job.report.get('missing')}"
    return Trial(site, len(spoilt), complete, misleading, all(judged(job)))
