"""A shop asked without HTTP, so that many can be tried."""

import asyncio
from types import SimpleNamespace

from extractors.dom.page import parse_response
from pared.services.form_crawl.evidence import Evidence, Outcome, Reply
from pared.services.form_crawl.planner import Planner
from pared.services.form_crawl.sampling import judge, run_sample
from pared.services.form_crawl.space import Space
from pared.services.scraping.forms import find_forms


def space_of(html, given=None):
    return Space.of(find_forms(parse_response(html, "http://shop.test/"))[0], given or {})


def explore(shop, seed=0):
    """Sample, judge, and follow the plan. Gives the ads found, and the requests after the sample."""
    shop.path = "/"
    space, pages = space_of(shop.form()), []

    async def fetch(query, enough):
        matches = [ad["id"] for ad in shop.matching(space.values(query))]
        given, total = matches[: shop.cap], len(matches) if shop.total else None
        first = frozenset(given[: shop.per_page])
        skimmed = bool(len(given) > shop.per_page and enough and enough(first, total))
        records = first if skimmed else frozenset(given)
        pages.append(max(1, -(-len(records) // shop.per_page)))
        return Outcome(Reply.RECORDS if given else Reply.NOTHING, records, total, len(records), skimmed)

    async def run():
        evidence, sample = Evidence(space, {}, fetch), space.sample(seed)
        await run_sample(evidence, sample, lambda *_: None)
        verdict = await judge(evidence, sample)
        sampled = sum(pages)
        findings = await Planner(evidence, seed).run()
        found = {number for outcome in evidence.outcomes.values() for number in outcome.records}
        default = evidence.outcomes[space.default].records
        return SimpleNamespace(
            found=found, default=default, verdict=verdict, findings=findings, later=sum(pages) - sampled
        )

    return asyncio.run(run())
