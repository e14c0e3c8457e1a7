"""A crawl gives every record, or says what it lacks."""

import json

import pytest

from pared.services.jobs import job_store
from tests.applications.bookshop import Bookshop
from tests.applications.shop import Choice, Shop

pytestmark = pytest.mark.usefixtures("no_pauses")


def test_one_server_error_costs_no_record_and_invents_no_cap(bench, origin):
    faults = ["500"]
    shop = Bookshop(54, fault=lambda _, query: faults.pop() if faults and query.get("page") == "2" else None)
    job = bench.crawl(shop.on(origin).url, exhaustive=True)
    assert (job.state, job.marks, job.report["cap"], faults) == ("done", list(range(1, 55)), None, [])


def test_a_failed_query_is_all_that_a_resumed_crawl_asks_for(bench, origin):
    shop = Shop([Choice("make", 12, any=False)], 60)
    shop.first = lambda _shop, _asked, query: 500 if query["make"] == ["m5"] else None
    job = bench.crawl(shop.on(origin).url, exhaustive=True)
    assert job.state == "failed" and "1 query failed" in job.report["missing"][0]
    shop.first, shop.queries = None, []
    job = bench.resume(job)
    assert (job.state, job.marks) == ("done", list(range(1, 61))) and "missing" not in job.report
    assert [query["make"] for query in shop.queries] == [["m5"]]


@pytest.mark.parametrize("cap", [20, 24])
def test_answers_that_keep_having_one_round_size_are_suspected(bench, origin, cap):
    shop = Shop([Choice("make", 3, any=False)], 120, cap=cap, total=False, extra="")
    job = bench.crawl(shop.on(origin).url)
    assert (job.state, job.report["ceiling"]) == ("failed", cap) and "may be a cap" in job.report["missing"][
        0
    ]


def test_a_misspelt_option_is_not_sent(bench, origin):
    shop = Bookshop().on(origin)
    job = bench.crawl(shop.url, values={"Category": ["Fictoin"]})
    assert job.state == "failed" and "Did you mean “Fiction”?" in job.note and len(shop.asked) == 1


def test_a_stopped_crawl_keeps_its_values_but_no_password(bench, origin):
    shop = Shop([Choice("make", 12, any=False)], 60, extra="<input name=town><input type=password name=code>")
    shop.first = lambda _shop, _asked, query: 500 if query["make"] == ["m5"] else None
    given = {"town": ["Bath"], "code": ["sesame"]}
    job = bench.crawl(shop.on(origin).url, form=0, confirm=True, exhaustive=True, values=given)
    notes = list(job_store.all_rows(bench.database, job.id, "pages"))
    assert "sesame" not in json.dumps([job.parameters, job.checkpoint, job.report, job.results, notes])
    assert job.parameters["values"] == job.report["values"] == {"town": ["Bath"]}
    shop.first = None
    assert bench.resume(job, code=["sesame"]).marks == list(range(1, 61))
    assert shop.queries[-1]["code"] == ["sesame"]
