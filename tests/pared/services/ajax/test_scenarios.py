"""The seven scenarios of the AJAXSearch paper, on the news-and-calendar application."""

import asyncio
import re

import httpx
import pytest

from pared.net.browser import Browser
from pared.net.route import Route
from pared.services.ajax import state_store
from pared.services.ajax.export import path_to
from pared.services.ajax.live import rebuild
from pared.services.ajax.parameters import CrawlParameters
from pared.services.ajax.search import Grouping
from tests.applications.scripted import Scripted

MESSAGE = "/html/body/main[1]/section[1]/message[1]"


@pytest.fixture(scope="module")
def news():
    with Scripted("news") as site:
        yield site


@pytest.fixture(scope="module")
def found(crawl, news):
    return crawl(news.url)


def test_crawling_gives_annotated_transitions(found):
    by_label = {each["label"]: each for each in found.transitions if each["from"] == 0}
    onward = by_label["Next"]
    assert (onward["event"], onward["source"]) == ("click", "/html/body/main[1]/section[1]/button[2]")
    assert (onward["action"], onward["variables"]) == ("replace", {"item": [0, 1]})
    assert any(target.startswith(MESSAGE) for target in onward["targets"])
    assert by_label["Later"]["variables"] == {"day": [0, 1]}
    assert onward["to"] == by_label["Bridge closed"]["to"]


def test_every_word_is_indexed_and_leads_to_its_state(found, news):
    texts = {state["id"]: state["text"] for state in found.states}
    assert [
        word for word, text in news.planted.items() if text not in texts[found.search(word)[0].state]
    ] == []


def test_a_result_is_the_lowest_common_ancestor_and_can_be_rebuilt(found, news):
    assert found.search("rare hoopoe")[0].element == MESSAGE
    [result] = found.search("tango")
    assert "Tango night" in result.abstract
    path = found.database.call(path_to, found.database.call(state_store.state, result.crawl, result.state))

    async def live():
        browser = Browser(Route().allowing(news.url))
        try:
            shown = await rebuild(browser, CrawlParameters(url=news.url), path)
            later = next(each.key for each in shown.controls if each.label == "Later")
            return shown, await rebuild(browser, CrawlParameters(url=news.url), path, [later])
        finally:
            await browser.close()

    shown, further = asyncio.run(live())
    assert ("Tango night" in shown.text, shown.variables["day"]) == (True, 10)
    assert "Bicycle auction" in further.text


def test_the_plain_page_has_none_of_it(news):
    plain = httpx.get(news.url, timeout=60, trust_env=False).text
    assert "loading data" in plain
    assert [word for word in news.planted if word in plain] == []


def test_results_are_grouped(found):
    every = found.search("ferry", limit=200)
    by_state = found.search("ferry", limit=200, group=Grouping.STATE)
    by_place = found.search("ferry", limit=200, group=Grouping.LOCATION)
    assert (len(every), len(by_state), len(by_place)) == (39 + 20 + 20, 39, 3)
    assert (by_place[0].element, by_place[0].state, by_place[0].count) == (f"{MESSAGE}/h2[1]", 0, 20)


def test_independent_parts_cost_their_sum(found):
    assert len(found.states) == 20 + 20 - 1
    assert found.job.report["events"] < 120


def test_a_declared_rule_joins_the_parts(crawl, news):
    joined = crawl(news.url, rules=["//message/date < - > //calendar//event//date"])
    assert [len(set(re.findall(r"2008-08-\d\d", text))) for text in joined.texts] == [1] * 20
    assert joined.missing("footbridge poetry", "footbridge choir") == ["footbridge choir"]
    assert {each["event"] for each in joined.transitions} == {"join"}
