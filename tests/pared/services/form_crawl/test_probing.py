"""Searches with only a text box."""

import pytest

from pared.services.jobs.api import JobView
from tests.applications.archive import Archive, seeded_texts

pytestmark = pytest.mark.usefixtures("no_pauses")
TEXTS = seeded_texts(150, 60, 5, 0.5)


@pytest.mark.parametrize("blank", ["<p>Please enter a word.", "<p>Anna hakusana.<p>Yritä uudelleen."])
def test_words_are_offered_and_then_tried(bench, origin, blank):
    site = Archive(TEXTS, 20, blank=blank).on(origin)
    job = bench.crawl(site.url)
    assert job.question["otherwise"] and set(site.queries) == {""}
    job = bench.answer(job)
    assert job.marks == list(range(1, 151)) and len(site.queries) < 100
    view = JobView.model_validate(job)
    assert (view.state, view.complete) == ("done", False) and "no total" in view.missing[0]


def test_an_unstated_cap_is_found_and_the_user_is_asked(bench, origin):
    site = Archive(TEXTS, 20, blank="").on(origin)
    job = bench.crawl(site.url)
    assert (job.question["topic"], job.report["covered"]) == ("probe", False) and len(site.queries) <= 4
    assert bench.answer(job).marks == list(range(1, 151))
    assert len(site.queries) == len(set(site.queries))


def test_a_stated_total_proves_it_whole(bench, origin):
    job = bench.crawl(Archive(TEXTS, 20, blank="", total=True).on(origin).url, exhaustive=True)
    assert JobView.model_validate(job).complete and job.rows == 150


def test_a_round_number_that_is_no_cap_is_cleared(bench, origin):
    site = Archive(TEXTS[:50], 1000, blank="").on(origin)
    assert JobView.model_validate(bench.crawl(site.url)).complete and len(site.queries) == 4


def test_it_stops_at_its_budget_with_an_estimate_and_can_go_on(bench, origin, monkeypatch):
    monkeypatch.setattr("pared.services.form_crawl.probing.BUDGET", 10)
    monkeypatch.setattr("pared.services.form_crawl.probing.SMALL_SHARE", 0.6)
    job = bench.crawl(Archive(TEXTS, 20).on(origin).url, exhaustive=True)
    assert job.state == "failed" and 0 < 150 - job.rows <= job.report["left"]
    assert bench.resume(job).marks == list(range(1, 151))
