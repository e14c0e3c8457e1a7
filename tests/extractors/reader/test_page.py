"""The page around the content: its head, forms, links onward, menu and parts."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extractors.reader.pages import (
    PROSE,
    SECTIONS,
    STORY,
    URL,
    article,
    reader,
    site,
    targets,
    text,
    words,
    written,
)

PARED = "https://coast.example/.pared/{}/news/the-ferry-returns"


def test_the_title_byline_and_date_are_added():
    head = """<title>The ferry returns at last | Coast Press</title>
    <meta name="author" content="A. &lt;Writer>">
    <meta property="article:published_time" content="2024-03-04T09:00:00Z">"""
    shown = words(reader(site(f"<article>{STORY}</article>", head=head)))
    assert shown.startswith("The ferry returns at last A. <Writer> · 2024-03-04 The ferry to")


def test_the_menu_and_the_original_are_one_tap_away():
    assert targets(reader(article()), "nav a") == {
        "Menu": PARED.format("menu"),
        "Rest of the page": PARED.format("menu"),
        "Original": PARED.format("original"),
    }
    menu = reader(article(), part="menu")
    assert {*SECTIONS, "Privacy policy"} <= set(targets(menu, "main a"))
    assert targets(menu)["Back"] == URL and PROSE[0] not in words(menu)


def test_without_a_proxy_links_lead_to_the_site():
    assert targets(reader(article(), proxied=False), "nav a") == {"Original": URL}


def test_the_answer_to_a_post_keeps_what_could_not_be_fetched_again():
    page = article().replace("</main>", '</main><aside class="promo">Order 4471</aside>')
    assert "4471" not in words(reader(page))
    answer = reader(page, proxied=False, foot="http://pared.internal/")
    assert "4471" in words(answer) and not answer.select("nav a")


def test_the_search_box_sends_what_the_sites_would():
    form = '<form action="/find"><input type=hidden name=in value=all><input name=q><button></button></form>'
    (box,) = reader(article(header=form)).select("form")
    assert (box.attr("action"), box.form_data()) == ("/find", [("in", "all"), ("q", "")])
    assert "Go" not in text(article(header=form))


LOGIN = """<form method="post" action="/session"><input type="hidden" name="token" value="t1">
<label for="u">Name</label><input id="u" name="user"><input type="password" name="word">
<button>Enter</button></form>"""


def test_a_form_stays_where_it_is_the_point_of_the_page():
    form = reader(site(f"<h1>Welcome back</h1>{LOGIN}"), "https://coast.example/login").select_one(
        "main form"
    )
    assert form.form_data() == [("token", "t1"), ("user", ""), ("word", "")]
    assert (form.attr("method"), words(form, "label"), words(form, "button")) == ("post", "Name", "Enter")


def test_a_login_form_beside_a_story_goes_to_the_menu():
    assert not reader(article(header=LOGIN)).select("form")
    assert reader(article(header=LOGIN), part="menu").select("form [type=password]")


def test_a_text_area_is_untouched():
    form = "<form><input name=from><textarea name=say>  a\n\n  &lt;b></textarea><button>Send</button>"
    page = reader(site(f"<h1>Contact us</h1>{form}</form>"), "https://coast.example/contact")
    assert page.select_one("textarea").text == "  a\n\n  <b>"


def test_goods_can_still_be_bought():
    form = "<form method=post action=/cart/add><input type=hidden name=id value=7><button>Add</button></form>"
    assert [form.form_data() for form in reader(article(form * 2)).select("main form")] == [[("id", "7")]]


@pytest.mark.parametrize(
    "pager",
    [
        '<a rel="next" href="?page=3">on</a>',
        '<a href="?page=3">Next page »</a>',
        '<a href="?page=3">下一页</a>',
        '<div class="pager"><a href="?page=1">1</a><b class="current">2</b><a href="?page=3">3</a></div>',
        '<div class="pager"><a href="?page=3">›</a></div>',
    ],
)
def test_the_next_page_stays_in_reach(pager):
    page = article().replace("</main>", f"</main><nav>{pager}</nav>")
    assert targets(reader(page))["Next page"] == "?page=3"
    assert "Next" not in text(page)


def test_pictures_in_the_story_become_links_and_ornaments_go():
    middle = (
        '<figure><img src="data:," data-src="/boat.jpg" alt="The boat"></figure><img src="/icon.png" alt="i">'
    )
    page = reader(article(middle, header='<img src="/top.png" alt="Coast">'))
    assert targets(page, "main a") == {"[image: The boat]": "/boat.jpg"}


def test_links_lose_their_tracking_and_their_own_origin():
    links = '<a href="https://coast.example/a?utm_source=x&id=1">tides</a> <a href="https://coast.example//b.c">map</a>'
    page = reader(article(f"<p>The harbour office has printed a new edition of the {links} for sailors.</p>"))
    assert targets(page, "main a") == {"tides": "/a?id=1", "map": "https://coast.example//b.c"}


def long_page():
    steps = "".join(f"<li>Step {n}. {PROSE[n % 5]}</li>" for n in range(40))
    lines = "".join(f"<p>Line {n}. {PROSE[n % 5]}</p>" for n in range(40))
    jump = '<p>The whole timetable for the summer is at <a href="#end">the end</a> of this page.</p>'
    return article(f'{jump}{lines}<ol>{steps}</ol><h2 id="end">The end</h2>')


def test_the_parts_of_a_split_page_add_up_to_the_whole():
    parts = [reader(long_page(), split=3000)]
    while following := targets(parts[-1]).get("Next part"):
        parts.append(reader(long_page(), split=3000, part=following.split("/")[4]))
    assert len(parts) > 3
    assert (
        "".join(part.select_one("main").text for part in parts) == reader(long_page()).select_one("main").text
    )
    assert all(len(part.select_one("main").html) < 3200 for part in parts)
    assert targets(parts[0])["the end"] == PARED.format(f"part-{len(parts)}") + "#end"
    for steps in (steps for part in parts for steps in part.select("ol")):
        assert steps.text.startswith(f"Step {int(steps.attr('start') or 1) - 1}.")


@pytest.mark.parametrize("part", ["part-0", "part-999", "part-x", "part-" + "9" * 190])
def test_a_part_that_does_not_exist_gives_one_that_does(part):
    assert words(reader(long_page(), split=3000, part=part))


PIECES = (
    "p div span a b br li ul table tr td pre form button details math svg h1 x-y noscript select template"
)
_markup = st.lists(
    st.sampled_from(
        [f"<{tag} id=a onclick=go() style=color:red>" for tag in PIECES.split()]
        + [f"</{tag}>" for tag in PIECES.split()]
        + [
            "<a href=#a>",
            "<a href=javascript:go()>",
            "<img src=/a.png>",
            "<input name=q>",
            "word ",
            "\xa0",
            "界",
        ]
        + [PROSE[0], "<div hidden>", "\u2028", "<script>go()</script>"]
    ),
    max_size=40,
).map("".join)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(_markup, st.sampled_from(["", "menu", "part-2"]))
def test_any_markup_gives_a_page_that_runs_and_loads_nothing(markup, part):
    page = reader(STORY + markup, part=part, split=1000)
    assert not page.select("script, [onclick], main [style], [src], [href^=javascript]")
    assert text(STORY + markup)


def test_the_deepest_page_is_read():
    assert PROSE[0] in words(reader("<div>" * 2000 + STORY))


def test_a_browser_makes_no_further_request_and_needs_no_sideways_scrolling(chromium):
    wide = f"<pre>{'wide ' * 80}</pre><table><tr>{'<th>Heading' * 20}</table><img src=/boat.jpg alt=Boat>"
    body = written(article(wide, head='<link rel="stylesheet" href="/a.css"><script src="/a.js"></script>'))
    asked = []
    context = chromium.new_context(viewport={"width": 360, "height": 640}, color_scheme="dark")
    context.route(
        "**",
        lambda route: (asked.append(route.request.url), route.fulfill(body=body, content_type="text/html")),
    )
    tab = context.new_page()
    tab.goto(URL)
    assert asked == [URL]
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    assert re.findall(r"\d+", tab.evaluate("getComputedStyle(document.body).color")) == ["255"] * 3
    context.close()


def test_a_phone_reads_on_and_finds_the_menu_through_the_proxy(pared, origin, chromium):
    context = pared.phone(chromium, extra_http_headers={"sec-pared-prefs": "level=reader, split=3000, once"})
    tab = context.new_page()
    tab.goto(origin.add(long_page()))
    tab.get_by_role("link", name="the end").click()
    assert tab.get_by_role("heading", name="The end").inner_text() == "The end"
    tab.get_by_role("link", name="Menu").click()
    assert tab.get_by_role("link", name="Weather").get_attribute("href") == "/weather"
    tab.get_by_role("link", name="Back").click()
    assert tab.get_by_text("Part 1 of").inner_text()
    context.close()
