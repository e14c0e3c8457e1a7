import csv
import os
from contextlib import closing

import pytest
import turbohtml

from tests.applications.bookshop import Bookshop
from tests.pared.services.fetch_plans.library import TOPICS, books
from tests.pared.services.fetch_plans.teacher import Teacher
from tests.running import Pared, command, wait_for

CONTROLS = {
    "numbers": "2",
    "icon": "right.gif",
    "cursor": "Weiter geht's",
    "lycos": "See all the web results",
}


def taught(client, library, style="link", topic="salt"):
    teacher = Teacher(client, library.url).search(topic, style).tap("turn", CONTROLS.get(style, "Onward"))
    return teacher.tap("tap", f"On {topic}, part 2").tap("tap", "$6.50").edit("hit", name="title").save()


@pytest.mark.parametrize(
    "style", ["link", "icon", "numbers", "path", "cursor", "button", "endless", "once", "lycos"]
)
def test_a_thread_is_followed_to_its_end_with_new_parameters(client, library, style):
    teacher = taught(client, library, style)
    for topic in ("tea", "rope", "maps", "moss"):
        library.seen.clear()
        job, rows = teacher.run(Topic=topic, pin="1")
        assert (job["state"], rows) == ("done", books(topic)), job
        assert len([each for each in library.seen if "/find" in each.path]) <= len(rows) // 5 + 2


@pytest.mark.parametrize("style", ["lycos", "once", "numbers"])
def test_a_thread_taught_on_an_answer_of_two_pages(client, library, monkeypatch, style):
    monkeypatch.setitem(TOPICS, "pins", 7)
    assert taught(client, library, style, "pins").run(topic="tea", pin="1")[1] == books("tea")


PARSE_LOGGER = """
import os, turbohtml

def parse(*arguments, real=turbohtml.parse, **options):
    with open(os.environ["PARSE_LOG"], "a") as log:
        print(os.getpid(), file=log)
    return real(*arguments, **options)

turbohtml.parse = parse
"""


def test_no_page_of_a_lesson_is_parsed_in_the_proxys_process(library, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(PARSE_LOGGER)
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    env = {"PYTHONPATH": path, "PARSE_LOG": str(tmp_path / "parsers")}
    with Pared(tmp_path / "data", env=env) as proxy, closing(proxy.portal()) as client:
        teacher = Teacher(client, library.url).search("salt")
        teacher.look("choose/turn")
        teacher.tap("turn", "Onward")
        teacher.post("links", links=teacher.look("links").select_one("button[name=links]").attr("value"))
        teacher.tap("tap", "On salt, part 1").save()
    parsers = set((tmp_path / "parsers").read_text().split())
    assert parsers and str(proxy.process.pid) not in parsers


def test_each_record_of_each_page_leads_to_a_page_of_its_own(client, library):
    teacher = Teacher(client, library.url).search("salt").tap("turn", "Onward")
    teacher.post("links", links=teacher.look("links").select_one("button[name=links]").attr("value"))
    teacher.tap("tap", "On salt, part 1").tap("tap", "$3.50").edit("price", kind="number").save()
    job, rows = teacher.run(topic="tea", pin="")
    assert job["state"] == "done"
    assert rows == [{"title": each["title"], "price": float(each["price"][1:])} for each in books("tea")]
    assert teacher.run(topic="moss", pin="")[0]["state"] == "done"


def test_a_regrouped_collection_takes_in_links_that_are_added_later(client, library):
    teacher = Teacher(client, library.url)
    ticked = teacher.look("links?group=0").select("input:checked")
    assert [each.parent.text.split()[1] for each in ticked] == ["4", "3", "2", "1"]
    teacher.post("links", links=[each.attr("value") for each in ticked if each is not ticked[1]]).save()
    library.volumes = 6
    assert [row["url"][-9:] for row in teacher.run()[1]] == [f"vol{n}.html" for n in (6, 5, 4, 2, 1)]


def test_several_entry_points_and_a_step_taken_back(client, library):
    teacher = Teacher(client, f"{library.url}/vol1.html").tap("follow", "Home").post("remove")
    teacher.post(f"{teacher.lesson}/open", url=f"{library.url}/vol2.html").tap("tap", "Volume 2").save()
    assert teacher.run()[1] == [{"title": "Volume 1"}, {"title": "Volume 2"}]


def test_a_password_is_never_kept_and_must_be_given(client, library, proxy):
    teacher = taught(client, library)
    assert b"pin=9876" in library.asked(f"{library.url}/find")[0].body
    assert "9876" not in teacher.file("plan").text.replace(library.url, "")
    refusal = client.post("/api/plans/run", json={"plan": teacher.file("plan").json()})
    assert refusal.status_code == 422 and "“pin” needs a value" in refusal.json()["detail"]


def test_a_changed_site_fails_the_job_and_one_more_example_repairs_it(client, library):
    teacher = taught(client, library)
    library.redesigned = True
    job, rows = teacher.run(topic="maps", pin="")
    assert (job["state"], rows) == ("failed", []) and "does not fit" in job["report"]["lines"][0]

    repair = Teacher(client, f"{library.url}/find?q17=rope", repair=teacher.name)
    repair.tap("tap", "On rope, part 1").tap("tap", "$3.50").save()
    for library.redesigned in (True, False):
        assert teacher.run(topic="tea", pin="")[1] == books("tea")


def test_values_are_tapped_into_a_nested_table(client, origin):
    url = origin.add(
        """<title>Cake</title><h1>Lemon <i>cake</i></h1><p>Serves 8 people</p><img src=/cake.jpg alt=Cake>
        <div class=part><h3>Base</h3><ul><li>eggs<li>flour</ul></div>
        <div class=part><h3>Icing</h3><ul><li>sugar<li>lemon<li>water</ul></div>"""
    )
    teacher = Teacher(client, url).tap("tap", "Lemon").edit("title", action="wider")
    teacher.tap("tap", "Serves 8 people").edit("value", name="serves", kind="number").tap("tap", "▨ Cake")
    teacher.press("+ Inner table").tap("tap", "Base").edit("title", name="purpose")
    teacher.tap("tap", "eggs").edit("value", name="needs", many="on").tap("tap", "flour")
    assert "water" in teacher.shown.select_one("#result").text
    page = {"title": "Lemon cake", "serves": 8, "picture": f"{origin.url}/cake.jpg"}
    assert teacher.save().run()[1] == [
        page | {"purpose": "Base", "needs": ["eggs", "flour"]},
        page | {"purpose": "Icing", "needs": ["sugar", "lemon", "water"]},
    ]


def test_the_copy_is_sandboxed_and_holds_nothing_of_the_page_but_text(client, origin):
    url = origin.add(
        """<title><script>alert(1)</script></title>
        <meta http-equiv=refresh content=0><base href=//x.invalid>
        <script>alert(2)</script><style>p{}</style>
        <p onclick=alert(3)>&lt;script&gt;alert(4)&lt;/script&gt;
        <form action=//x.invalid><input name=token></form>
        <table><td colspan='1 onclick=x'><iframe></iframe>"""
    )
    teacher = Teacher(client, url).tap("tap", "<script>alert(4)</script>")
    assert teacher.shown.select("script") == teacher.look(teacher.here).select("script") == []
    for action in ("tap", "follow"):
        answer = client.get(f"{teacher.here}/copy/{action}")
        policy, copy = answer.headers["content-security-policy"], turbohtml.parse(answer.text)
        assert policy.startswith("sandbox") and "allow-scripts" not in policy and "same-origin" not in policy
        assert len(copy.select("form, input, style")) == 3 and not copy.select(
            "script, base, iframe, [onclick]"
        )


def test_the_proxy_shows_an_attached_site_as_its_table(client, library, proxy):
    teacher = taught(client, library)
    browser = proxy.client(address="127.0.0.1")
    address = f"{library.url}/find?q17=maps"
    teacher.post(f"/wrappers/wrapper/{teacher.name}/sites", sites=f"{library.url}/find")
    try:
        shown = turbohtml.parse(browser.get(address).text)
        assert shown.select_one("table").records() == books("maps") and "Partner" not in shown.text
        pager = turbohtml.parse(browser.get(f"{library.url}/find?q17=salt&style=numbers").text).select("p a")
        assert [link.text for link in pager] == ["2", "3"]
        assert "Partner" in browser.get(f"{library.url}/find?q17=moss").text
        assert "Partner" in proxy.client().get(address).text
        assert "salt" not in client.get("/api/preferences").text
    finally:
        teacher.post(f"/wrappers/wrapper/{teacher.name}/delete")
    assert "Partner" in browser.get(address).text


def test_files_belong_to_their_owner_and_can_be_edited_and_moved(client, library, proxy):
    teacher = taught(client, library)
    text, edit = teacher.file("plan").text, f"/wrappers/plan/{teacher.name}/edit"
    assert "steps.0.exec" in teacher.post(edit, 422, text=text.replace('"open"', '"exec"')).shown.text
    teacher.post(edit, text=text.replace("salt", "maps"))
    assert teacher.run(pin="")[1] == books("maps")
    Teacher(client, library.url).post(f"{teacher.lesson}/save", 422, name="a/b")
    other = Teacher(client, library.url)
    other.post(f"{other.lesson}/save", 409, name=teacher.name)
    with closing(proxy.portal()) as stranger:
        assert stranger.get(f"/api/files/plan/{teacher.name}").status_code == 404
        stranger.post("/wrappers", files={"file": ("Mine.plan.json", text.encode("utf-8-sig"))})
        assert stranger.get("/api/files/plan/Mine").text == text
        assert stranger.put("/api/files/wrapper/x", content=text).status_code == 422
        assert stranger.delete("/api/files/plan/Mine", headers={"pared-token": "x"}).status_code == 403


def test_the_api_learns_and_applies(client):
    example = {"html": "<h1>One</h1><p>By <i>Ada</i>", "values": {"by": "ada"}}
    wrapper = client.post("/api/wrappers/learn", json={"examples": [example]}).json()
    found = client.post(
        "/api/wrappers/apply", json={"wrapper": wrapper, "html": "<h1>Two</h1><p>By <i>Ben</i>"}
    )
    assert found.json() == {"data": {"by": "Ben"}, "missing": []}
    wrong = client.post("/api/wrappers/learn", json={"examples": [example | {"values": {"by": "Adda"}}]})
    assert wrong.status_code == 422 and 'nearest text is "Ada"' in wrong.json()["detail"]


def test_the_command_line_runs_what_the_portal_taught(client, library, tmp_path):
    teacher = taught(client, library)
    for kind in ("plan", "wrapper"):
        (tmp_path / kind).write_text(teacher.file(kind).text)
    assert "{topic} = salt" in command("plan", "show", tmp_path / "plan").stdout
    run = (
        "plan",
        "run",
        tmp_path / "plan",
        "--wrapper",
        tmp_path / "wrapper",
        "--delay",
        "0",
        "--set",
        "pin=1",
    )
    done = command(
        *run, "--set", "topic=tea", "--allow-destination", "127.0.0.1/32", "-o", tmp_path / "out.csv"
    )
    assert done.returncode == 0, done.stderr
    assert list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())) == books("tea")
    assert "no parameter “subject”; it has topic, pin" in command(*run, "--set", "subject=tea").stderr
    refused = command(*run)
    assert refused.returncode == 1 and "allow-destination" in refused.stderr


def test_fields_from_a_list_and_from_its_records_pages_make_one_row(client, origin):
    shop = Bookshop(23).on(origin)
    first = shop.books[0]
    teacher = Teacher(client, shop.list_url).tap("turn", "Next")
    teacher.tap("tap", first["title"]).tap("tap", first["price"])
    covers = [each for each in teacher.look("links").select("p") if each.text.startswith("Cover")]
    teacher.post("links", links=covers[0].select_one("button").attr("value"))
    job, rows = teacher.tap("tap", first["isbn"]).save().run()
    assert job["complete"] and rows == [
        {name: book[name] for name in ("title", "price", "isbn")} for book in shop.books
    ]


def test_a_tap_in_another_record_is_taken_back_and_any_change_can_be_undone(client, origin):
    shop = Bookshop(10).on(origin)
    shop.books[4]["price"] = "£77.00"
    teacher = Teacher(client, shop.list_url).tap("tap", shop.books[0]["title"]).tap("tap", "£77.00")
    assert "another record" in teacher.shown.text and "10 records found" in teacher.shown.text
    assert "10 records found" not in teacher.post("undo").shown.text
    teacher.post("undo").tap("tap", shop.books[0]["price"])
    assert "£77.00" in teacher.shown.select_one("#result").text
    assert "£" not in teacher.post("undo").shown.select_one("#result").text


def test_a_saved_wrapper_is_run_where_it_is_shown_even_without_its_plan(client, origin):
    shop = Bookshop(23).on(origin)
    teacher = Teacher(client, shop.list_url).post("suggest").save()
    assert f"{teacher.name} " in " ".join(
        teacher.look("/wrappers").select("li:has(small)")[0].stripped_strings
    )
    teacher.post(f"/wrappers/plan/{teacher.name}/delete")
    teacher.post(f"/wrappers/wrapper/{teacher.name}/run", url=shop.list_url)
    page = f"/wrappers/wrapper/{teacher.name}"
    shown = wait_for(lambda: "23 results, done" in (now := teacher.look(page)).text and now, 120)
    assert shown.select_one("table").records()[0]["author"] == shop.books[0]["author"]
    assert shop.books[-1]["title"] in client.get(shown.select_one("a[href$='.csv']").attr("href")).text


def test_a_plan_whose_wrapper_is_gone_gives_no_raw_pages_unasked(client, origin):
    shop = Bookshop(5).on(origin)
    teacher, other = (Teacher(client, shop.list_url).tap("tap", shop.books[0]["title"]).save() for _ in "ab")
    assert (
        "no wrapper of its own"
        in teacher.post(f"/wrappers/wrapper/{teacher.name}/delete")
        .look(f"/wrappers/plan/{teacher.name}")
        .text
    )
    teacher.post(f"/wrappers/plan/{teacher.name}/run", 422, wrapper="")
    other.post(f"/wrappers/wrapper/{other.name}/delete", with_plan="1")
    assert other.file("plan").status_code == 404


def test_a_misspelt_choice_is_refused_with_a_suggestion(client, origin):
    teacher = Teacher(client, Bookshop(5).on(origin).url).post("form/0", v1="History", p1="on", n1="Category")
    asked = {"plan": teacher.save().file("plan").json(), "values": {"category": "Fictoin"}}
    refusal = client.post("/api/plans/run", json=asked)
    assert refusal.status_code == 422 and "did you mean “Fiction”?" in refusal.json()["detail"]
