"""Whole crawls of local sites: the thesis's tables, its seven kinds of answer, and its failures."""

import json
import secrets
import threading

import pytest

from pared.services.form_crawl.space import sample_size
from tests.applications.shop import FRAME, Choice, Shop, Sorting, thesis_sites
from tests.programs import need
from tests.running import command

pytestmark = pytest.mark.usefixtures("no_pauses")


def everything(shop):
    return list(range(1, shop.size + 1))


def makes(**options):
    return Shop([Choice("make", 12, any=False)], 60, **options)


@pytest.mark.parametrize("number", thesis_sites())
def test_the_sites_of_the_thesis(bench, origin, number):
    shop, queries, covered = thesis_sites()[number]
    job = bench.crawl(shop.on(origin).url)
    assert (job.report["queries"], job.report["covered"]) == (queries, covered)
    assert job.report["sampled"] == sample_size(queries)
    assert job.state == ("done" if covered or queries <= 10 else "waiting")
    if job.state == "waiting" and queries < 200:
        job = bench.answer(job)
    if job.state == "done":
        assert job.marks == everything(shop)


def test_the_estimates_are_those_of_the_thesis(bench, origin):
    shop = makes().on(origin)
    job = bench.crawl(shop.url)
    sizes = [len(FRAME.format(shop.results(query))) for query in shop.queries]
    assert len(sizes) == 4 and job.report["estimated_bytes"] == 12 * sum(sizes) // 4
    assert job.question["topic"] == "exhaustive" and "estimated" in job.report["lines"][1]
    assert bench.answer(job).marks == everything(shop) and len(shop.queries) == 12


@pytest.mark.parametrize(("strays", "covered"), [(0, True), (1, False), (9, False)])
def test_one_record_that_the_default_query_lacks_refutes_it(bench, origin, strays, covered):
    class Fickle(Sorting):
        def apply(self, ads, given):
            return ads[strays:] if given == ["o0"] else ads

    assert bench.crawl(Shop([Fickle("o", 12)], 100).on(origin).url).report["covered"] is covered


@pytest.mark.parametrize(
    "pager",
    [
        "<a href='{url}'>Nächste Seite</a>",
        "<a href='{url}'>次へ</a>",
        "<div><b>{page}</b> <a href='{url}'>{following}</a></div>",
        "<form method=post action={path}/results>{hidden}<input type=submit value=Next></form>",
    ],
)
def test_next_pages(bench, origin, pager):
    shop = Shop([], 45, 10, pager=pager).on(origin)
    assert bench.crawl(shop.url).marks == everything(shop)


def test_pages_that_never_end_are_left(bench, origin):
    def the_last_again(shop, _asked, query):
        page = int(query.get("page", [1])[0])
        return shop.results({"page": [min(page, 3)]}).partition("<a href='/shop")[0] + (
            f"<a href='{shop.path}/results?page={page + 1}'>Next page</a>"
        )

    shop = Shop([], 30, 10, first=the_last_again).on(origin)
    assert bench.crawl(shop.url).marks == everything(shop) and len(shop.queries) == 4


def test_forms_beside_the_data_are_left_alone(bench, origin):
    trap = origin.add("sent")
    beside = (
        f"<form action={trap} method=post><input type=email name=email><button>Subscribe</button></form>"
        f"<form action={trap}><input type=search name=q><button>Search the site</button></form>"
    )
    shop = makes(beside=beside).on(origin)
    assert bench.crawl(shop.url, exhaustive=True).marks == everything(shop)
    assert not [seen for seen in origin.seen if origin.url + seen.path.partition("?")[0] == trap]


def test_a_form_that_leads_to_another(bench, origin):
    make, model = Choice("make", 4, any=False), Choice("model", 3, any=False)

    def second_step(shop, _asked, query):
        hidden = f"<input type=hidden name=make value={query['make'][0]}>"
        form = f"<form action={shop.path}/results>{hidden}{model.html()}<button>Search</button></form>"
        return None if "model" in query else f"<p>Step 2 of 2: choose a model.</p>{form}"

    shop = Shop([make, model], 80, first=second_step).on(origin)
    shop.form = lambda: f"<form action={shop.path}/results>{make.html()}<button>Search</button></form>"
    job = bench.crawl(shop.url)
    assert (job.question["topic"], job.rows) == ("further", 0)
    assert bench.answer(job).marks == everything(shop)
    assert bench.crawl(shop.url, exhaustive=True).marks == everything(shop)


@pytest.mark.parametrize(
    "refusal",
    [
        lambda shop: "<p>Please enter a ZIP code.</p>",
        lambda shop: f"<p class=error>This field is required.</p>{shop.form()}",
        lambda shop: "<p>Anna postinumero.</p><p>Palaa edelliselle sivulle ja yritä uudelleen.</p>",
        lambda shop: shop.form(),
        lambda shop: 400,
    ],
)
def test_a_required_field_is_asked_for(bench, origin, refusal):
    def needs_zip(shop, _asked, query):
        return None if query["zip"] == ["84606"] else refusal(shop)

    shop = Shop([Choice("make", 28)], 40, extra="<label>ZIP <input name=zip></label>", first=needs_zip)
    job = bench.crawl(shop.on(origin).url, exhaustive=True)
    assert job.rows == 0 and [(f["name"], f["label"]) for f in job.question["fields"]] == [("zip", "ZIP")]
    job = bench.answer(job, zip="1")
    assert job.question["fields"][0]["value"] == "1"
    assert bench.answer(job, zip=" 84606 ").marks == everything(shop)


def test_a_form_with_nothing_behind_it(bench, origin):
    job = bench.crawl(Shop([Choice("make", 12)], 0, extra="").on(origin).url)
    assert (job.state, job.rows) == ("done", 0) and "No record found" in job.note


def test_a_site_that_refuses_the_widest_query(bench, origin):
    def narrow_down(_shop, _asked, query):
        return None if any(query["make"] + query["year"]) else "<p>Please select a make or a year.</p>"

    shop = Shop([Choice("make", 6), Choice("year", 9)], 90, first=narrow_down).on(origin)
    assert bench.crawl(shop.url, exhaustive=True).marks == everything(shop)
    assert len(shop.queries) < 30


def test_a_stated_cap_is_split(bench, origin):
    shop = Shop([Choice("make", 9), Choice("year", 5)], 300, 25, cap=50).on(origin)
    job = bench.crawl(shop.url, exhaustive=True)
    assert job.marks == everything(shop) and job.report["cap"] == 50


def test_errors_and_time_outs_cost_only_their_queries(bench, origin):
    over = threading.Event()

    def broken(_shop, _asked, query):
        return {"m3": lambda: 500, "m7": over.wait}.get(query["make"][0], lambda: None)()

    shop = makes(first=broken).on(origin)
    job = bench.crawl(shop.url, exhaustive=True, timeout=2)
    over.set()
    assert job.marks == [ad["id"] for ad in shop.ads if ad["make"] not in ("m3", "m7")]
    assert job.report["failed"] == 2 and "Records may be missing: 2 queries failed." in job.report["lines"]


def test_a_site_that_goes_down_is_waited_for(bench, origin):
    shop = Shop([Choice("make", 30, any=False)], 90)
    shop.first = lambda *_: 500 if len(shop.queries) > 8 else None
    job = bench.crawl(shop.on(origin).url, exhaustive=True)
    assert job.question["topic"] == "retry" and job.rows
    shop.first = None
    assert bench.answer(job).marks == everything(shop)


@pytest.mark.parametrize("refusal", [403, "<p>Your session has expired.</p>"])
def test_tokens_that_are_good_once_and_cookies(bench, origin, refusal):
    valid = set()

    def token():
        valid.add(fresh := secrets.token_hex(16))
        return f"<input type=hidden name=csrf value={fresh}>"

    def check(_shop, asked, query):
        is_good = query["csrf"][0] in valid and asked.headers["cookie"] == "visitor=1"
        valid.discard(query["csrf"][0])
        return None if is_good else refusal

    shop = makes(method="post", extra=token, first=check).on(origin)
    origin.add(lambda asked: asked.reply(FRAME.format(shop.form()), set_cookie="visitor=1"), path=shop.path)
    assert bench.crawl(shop.url, exhaustive=True).marks == everything(shop)


def test_escaped_addresses_and_the_forms_charset(bench, origin):
    shop = Shop([], 20).on(origin)
    form = (
        f"<form method=post action='{shop.path}/results?a=1&amp;b=2'><input type=search name=q>"
        "<select name=town><option>Köln<option>Zürich</select><button>Suchen</button></form>"
    )
    bench.crawl(origin.add(form.encode("latin-1"), "text/html; charset=iso-8859-1"))
    sent = [seen for seen in origin.seen if seen.path == f"{shop.path}/results?a=1&b=2"]
    assert [seen.body for seen in sent] == [b"q=&town=K%F6ln", b"q=&town=Z%FCrich"]


def test_fields_that_scripts_make(bench, origin):
    need("chromium")
    shop, beacon = makes().on(origin), origin.add("")
    options = origin.add(str(shop.controls[0].values).replace("'", '"'), "application/json")
    script = origin.add(
        f"fetch('{beacon}', {{method: 'POST'}}); fetch('{options}').then(r => r.json())"
        ".then(all => all.forEach(m => document.forms[0].make.add(new Option(m, m))))",
        "text/javascript",
    )
    form = f"<form action={shop.path}/results><select name=make></select><button>Search</button></form>"
    job = bench.crawl(origin.add(f"{form}<script src={script}></script>"), exhaustive=True)
    assert job.marks == everything(shop) and not origin.asked(beacon)


ACTING = {
    "login": "<input name=user><input type=password name=password><button>Log in</button>",
    "contact": "<input name=name><input name=email><textarea name=message></textarea><button>Send</button>",
    "order": f"<input name=quantity value=1>{Choice('size', 20).html()}<button>Add to cart</button>",
}


@pytest.mark.parametrize("kind", ACTING)
def test_an_acting_form_is_sent_only_if_named_and_confirmed(bench, origin, kind):
    target = origin.add("<p>Thank you.</p>")
    url = origin.add(f"<form method=post action={target}>{ACTING[kind]}</form>")
    unnamed = bench.crawl(url, exhaustive=True, confirm=True)
    assert unnamed.state == "failed" and f"0: {kind}" in unnamed.note
    job = bench.crawl(url, form=0, exhaustive=True)
    assert job.question["topic"] == "confirm" and not origin.asked(target)
    job = bench.answer(job)
    assert (job.state, job.rows, len(origin.asked(target))) == ("done", 0, 1)


def test_a_confirmed_form_that_answers_with_records_is_sent_again_only_on_request(bench, origin):
    shop = makes().on(origin)
    form = f"{shop.controls[0].html()}{ACTING['login']}"
    job = bench.crawl(
        origin.add(f"<form method=post action={shop.path}/results>{form}</form>"), form=0, confirm=True
    )
    assert job.rows and job.state == "waiting" and len(shop.queries) == 1
    assert bench.answer(job).marks == everything(shop)


def test_a_wrapper_reads_the_pages(bench, origin, tmp_path):
    shop = Shop([Choice("make", 12, any=False)], 100, layout="cards").on(origin)
    ads = [{"name": f"{ad['name']} item{ad['id']:04}x", "price": f"${ad['price']}"} for ad in shop.ads]
    (example := tmp_path / "example.json").write_text(json.dumps(ads))
    learnt = command("wrap", "learn", "--page", f"{shop.url}/results", "--example", example)
    job = bench.crawl(shop.url, exhaustive=True, wrapper=json.loads(learnt.stdout))
    assert sorted((row["name"], row["price"]) for row in job.results) == sorted(
        tuple(ad.values()) for ad in ads
    )


def test_another_look_of_a_record_is_no_other_record(bench, origin):
    def brief(shop, _asked, query):
        cards = (
            f"<li><a href='/ad?id={ad['id']}'>item{ad['id']:04}x, in brief, as a tile</a>"
            for ad in shop.matching(query)
        )
        return f"<ul>{''.join(cards)}</ul>" if query["view"] == ["Grid"] else None

    view = "<select name=view><option>List<option>Grid</select>"
    shop = Shop([Choice("make", 7, any=False)], 150, extra=view, first=brief).on(origin)
    job = bench.crawl(shop.url, exhaustive=True)
    assert job.marks == everything(shop) and all("$" in row["text"] for row in job.results)


@pytest.mark.parametrize(("accepted", "pages"), [(1000, 1), (100, 4)])
def test_a_page_size_box_is_raised_if_the_site_allows(bench, origin, accepted, pages):
    def sized(shop, _asked, query):
        shop.per_page = int(query["n"][0])
        return 400 if shop.per_page > accepted else None

    box = "<label>Results per page <input name=n value=10></label>"
    shop = Shop([Choice("state", 3, default=1)], 40, extra=box, first=sized).on(origin)
    assert bench.crawl(shop.url).marks == everything(shop)
    assert sum(query["state"] == [""] and int(query["n"][0]) <= accepted for query in shop.queries) == pages


def test_a_box_that_comes_filled_in_is_tried_empty_unless_the_address_filled_it(bench, origin):
    def recent(shop, _asked, query):
        return shop.results({"make": ["m0"]}) if query["since"][0] else None

    shop = Shop([Choice("make", 4)], 60, extra="<input name=since value=2024>", first=recent).on(origin)
    assert bench.crawl(shop.url).marks == everything(shop)
    assert bench.crawl(f"{shop.url}?since=2024").marks == [ad["id"] for ad in shop.ads if ad["make"] == "m0"]


def test_values_as_people_type_them(bench, origin):
    shop = makes().on(origin)
    job = bench.crawl(shop.url, values={"MAKE": ["M3", "m5"], "colour": "red"})
    assert job.marks == [ad["id"] for ad in shop.ads if ad["make"] in ("m3", "m5")]
    assert "no field “colour”" in job.report["lines"][0]


def test_a_list_without_a_form_is_read_to_its_end(bench, origin):
    shop = Shop([], 35, 10).on(origin)
    job = bench.crawl(f"{shop.url}/results")
    assert job.marks == everything(shop) and job.results[-1]["source"].endswith("page=4")


@pytest.mark.parametrize(
    ("page", "order", "words"),
    [
        (("gone", "text/html", 404), {}, "answered 404"),
        ((b"%PDF", "application/pdf"), {}, "not a page"),
        (("<p>Hello",), {}, "no search form"),
        (("<form><input name=q></form>",), {"form": 3}, "no form 3"),
    ],
)
def test_a_page_that_cannot_be_crawled(bench, origin, page, order, words):
    job = bench.crawl(origin.add(*page), **order)
    assert job.state == "failed" and words in job.note
