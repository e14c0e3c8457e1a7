"""A run of a plan gives the whole table, or says what it lacks."""

import json

import pytest
from sqlalchemy import select

from pared.services.jobs import job_store, lifecycle
from pared.services.jobs.api import JobView
from tests.applications.bookshop import Bookshop
from tests.pared.services.faulty_sites import covers_plan, detail_wrapper, list_plan, list_wrapper
from tests.pared.services.fetch_plans.library import Library, books
from tests.pared.services.fetch_plans.test_job import WRAPPER, plan
from tests.pared.services.jobs.bench import Bench
from tests.running import command

pytestmark = pytest.mark.usefixtures("no_pauses")


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("plans"))


def on_page(number, *faults):
    left = list(faults)
    return lambda _path, query: left.pop() if left and query.get("page") == str(number) else None


def run_list(bench, shop, *names):
    return bench.run(
        bench.add("plans", plan=list_plan(shop), wrapper=list_wrapper(shop, *names or ["title"]))
    )


@pytest.mark.parametrize("fault", ["404", "soon", "foreign", "cut"])
def test_a_page_that_fails_once_is_fetched_again(bench, origin, fault):
    job = run_list(bench, Bookshop(47, fault=on_page(4, fault)).on(origin))
    assert JobView.model_validate(job).complete and job.rows == 47


def test_a_page_that_keeps_failing_is_named_and_then_fetched_alone(bench, origin):
    shop = Bookshop(47, fault=on_page(4, *["404"] * 3)).on(origin)
    job = run_list(bench, shop)
    missing = JobView.model_validate(job).missing
    assert (job.state, job.rows) == ("failed", 30)
    assert "page=4" in missing[0] and "states 47 records, and gave 30" in missing[1]
    shop.asked.clear()
    job = bench.resume(job)
    assert JobView.model_validate(job).complete and job.rows == 47
    assert [query["page"] for _, query in shop.asked] == ["4", "5"]


def test_books_without_a_cover_are_reached_by_their_titles(bench, origin):
    shop = Bookshop(21).on(origin)
    assert not shop.books[-1]["cover"]
    job = bench.run(bench.add("plans", plan=covers_plan(shop), wrapper=detail_wrapper(shop, "title")))
    assert job.results == [{"title": book["title"]} for book in shop.books]


def test_books_that_agree_in_the_picked_fields_stay_apart(bench, origin):
    shop = Bookshop(23).on(origin)
    wanted = [{"format": book["format"], "price": book["price"]} for book in shop.books]
    shop.books[0] |= {"price": "£1.00"}
    wanted[0] |= {"price": "£1.00"}
    job = run_list(bench, shop, "price")
    assert job.results == [{"price": row["price"]} for row in wanted]
    job = bench.run(bench.add("plans", plan=covers_plan(shop), wrapper=detail_wrapper(shop, "format")))
    assert job.results == [{"format": row["format"]} for row in wanted]


def test_a_plan_that_turns_no_pages_says_so(bench, origin):
    shop = Bookshop(23).on(origin)
    job = bench.run(
        bench.add("plans", plan=list_plan(shop, thread=None), wrapper=list_wrapper(shop, "title"))
    )
    view = JobView.model_validate(job)
    assert (view.state, view.complete, view.rows) == ("done", False, 10) and "states 23" in view.missing[0]


def test_a_password_is_erased_and_asked_for_again_and_the_session_is_opened_anew(bench):
    submit = {"action": "/find", "fields": ["q17", "style", "pin"], "values": {"q17": ["tea"]}}
    steps = [
        {"submit": submit | {"parameters": {"pin": "pin"}}, "thread": {"controls": [{"text": "Onward"}]}}
    ]
    with Library() as library:
        find = library.routes["/find"]
        library.routes["/find"] = lambda asked: (
            asked.reply("", status=403) if "n=3" in asked.path else find(asked)
        )
        asked = plan({"open": f"{library.url}/search", "then": steps}, parameters={"pin": {"secret": True}})
        wrapper = WRAPPER.model_dump(mode="json")
        job = bench.run(bench.add("plans", plan=asked, wrapper=wrapper, values={"PIN": "sesame"}))
        rows = bench.database.call(lambda session: list(session.scalars(select(job_store.JobRow.data))))
        stored = json.dumps([rows, job.parameters, job.checkpoint, job.report, job.cookies])
        assert (job.state, job.rows, job.cookies) == ("failed", 10, None)
        assert "sesame" not in stored and '"body":"' not in stored.replace("\\", "")
        with pytest.raises(ValueError, match="must be given again"):
            lifecycle.parameters_with(job, {})
        library.routes["/find"], library.seen = find, []
        job = bench.resume(job, pin=["sesame"])
        assert (job.state, job.results) == ("done", books("tea"))
        assert b"pin=sesame" in library.seen[2].body and not any("n=2" in each.path for each in library.seen)


def test_the_command_exits_with_1_and_then_fetches_just_the_rest(origin, tmp_path):
    shop = Bookshop(23, fault=lambda _path, query: "cut" if query.get("page") == "3" else None).on(origin)
    (tmp_path / "plan").write_text(json.dumps(list_plan(shop)))
    (tmp_path / "wrapper").write_text(json.dumps(list_wrapper(shop, "title")))
    run = ("plan", "run", tmp_path / "plan", "--wrapper", tmp_path / "wrapper", "--delay", "0")
    first = command(*run, "--allow-destination", "127.0.0.1/32")
    assert (first.returncode, len(first.stdout.splitlines())) == (1, 21)
    assert "states 23 records" in first.stderr and "same command" in first.stderr
    shop.fault = None
    second = command(*run, "--allow-destination", "127.0.0.1/32")
    assert (second.returncode, len(second.stdout.splitlines())) == (0, 23) and "Resuming" in second.stderr


def test_a_password_in_an_address_is_not_kept_with_whole_pages(bench, origin):
    found = origin.add(lambda asked: asked.reply(f"<h1>Yours</h1><a href='{asked.path}&n=2'>More</a>"))
    form = origin.add(f"<form action={found}><input type=password name=pin><button>Open</button></form>")
    submit = {"action": found, "fields": ["pin"], "parameters": {"pin": "pin"}}
    asked = plan({"open": form, "then": [{"submit": submit}]}, parameters={"pin": {"secret": True}})
    [row] = bench.run(bench.add("plans", plan=asked, values={"pin": "open sesame"})).results
    assert row["url"] == f"{found}?pin=" and "Yours" in row["html"] and "sesame" not in row["html"]
