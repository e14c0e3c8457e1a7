import json

import pytest

from extractors.dom.page import parse_response
from pared.services.scraping.forms import Request
from pared.services.scraping.pagination import find_next, find_turn

HERE = "http://a.test/list?q=x&page=2"
NEXT = "http://a.test/list?q=x&page=3"
FORM = "<form><input type=hidden name=q value=x>"


def link(page, words, more=""):
    return f"<a href='?q=x&amp;page={page}' {more}>{words}</a> "


def onward(markup, url=HERE, sent=None, **more):
    return find_next(parse_response(markup, url, **more), sent)


@pytest.mark.parametrize(
    "words",
    [
        *[
            "Next",
            "Next 20 »",
            "Weiter",
            "Suivant",
            "Siguiente",
            "Следующая",
            "下一页",
            "次へ",
            "다음",
            "التالي",
            "ถัดไป",
            "›",
        ],
        *[
            "Okulandelayo",
            "<img src=/i/arrow-right.gif>",
            "<img alt='Next page'>",
            "<i class='fa fa-angle-right'></i>",
        ],
    ],
)
def test_a_next_link_in_any_language(words):
    pager = f"<div>{link(1, '‹')}{link(1, 1)}<b>2</b> {link(9, 9)}{link(3, words)}{link(9, '»')}</div>"
    assert onward(pager).url == NEXT


@pytest.mark.parametrize(
    "markup",
    [
        f"<p>{link(1, 1)}[2] {link(3, 3)}{link(4, 4)}",
        f"<p>Page 2 of 4: {link(1, 1)}{link(2, 2)}{link(3, 3)}",
        f"<ul><li>{link(1, 1)}<li class=active><a href=#>2</a><li>{link(3, 3)}</ul>",
        f"<p>{link(1, '1-10')}11-20 {link(3, '21-30')}",
        f"<p>{link(1, 1)}{link(3, 3)}{link(4, 4)}",
        link(3, "Older posts") + link(1, "Newer posts"),
        link(3, "Load more"),
        f"<p class=pager>{link(1, 1)}2 {link(3, 3)}{link(11, 'Next')}",
        "<link rel=next href='?q=x&page=3'>",
        "<button onclick=\"location.href='?q=x&page=3'\">Next</button>",
        "<button hx-get='?q=x&page=3'>Show more</button>",
        f"{FORM}<button name=page value=1>Back</button><button name=page value=3>Next</button>",
        f"{FORM}<input type=submit name=page value=1>2<input type=submit name=page value=3>",
        f"{FORM}<input type=hidden name=page value=2></form><a href='javascript:go(3)'>Next</a>",
        f"{FORM}<select name=page><option>1<option selected>2<option>3</select></form>",
    ],
)
def test_other_ways_on(markup):
    assert onward(markup) == Request("GET", NEXT)


@pytest.mark.parametrize(
    "markup",
    [
        f"<p>{link(1, 'Previous')}{link(1, 1)}<b>2</b> <span>Next</span>",
        f"<ul class=pager><li class=active>{link(2, 2)}<li class=disabled>{link(3, 'Next')}</ul>",
        link(2, "Next") + "<a href=#>Next</a>",
        "<a href='/list?id=5'>Next Generation of Robots</a> <a href=/story rel=next>Next article</a>",
        "<a href=//other.test/?page=3>Next</a>",
        "".join(f"<p>A story <a href='/list?id={n}'>weiter</a>" for n in range(4)),
        "<table>" + "".join(f"<tr><td><a href=/t/{n}>{n}</a>" for n in range(1, 6)),
        "<form method=post action=/checkout><input name=card><input name=qty><button>Next</button></form>",
        "<form method=post><input name=user><input type=password name=p><button>Next page</button></form>",
    ],
)
def test_no_way_on(markup):
    assert onward(markup) is None


def test_a_blog_calls_next_what_a_crawl_has_seen():
    turn = find_turn(parse_response(link(3, "← Older posts") + link(1, "Newer posts →"), HERE))
    assert (turn.called_next.url, turn.onward.url) == ("http://a.test/list?q=x&page=1", NEXT)


def test_an_opaque_cursor():
    assert onward("<a href=/r/f3a9>Next</a>").url == "http://a.test/r/f3a9"


def test_a_posted_pager_and_a_post_back():
    sent = Request("POST", "http://a.test/s", b"offset=0", "application/x-www-form-urlencoded")
    form = "<form method=post action=/s><input type=hidden name={} value=20>{}</form>"
    assert (
        onward(form.format("offset", "<input type=submit value='Next 20'>"), sent.url, sent).body
        == b"offset=20"
    )
    pager = "<p><b>1</b> <a href=\"javascript:__doPostBack('grid','Page$2')\">2</a><button>Go"
    assert onward(form.format("__VIEWSTATE", pager), sent.url, sent).body == (
        b"__VIEWSTATE=20&__EVENTTARGET=grid&__EVENTARGUMENT=Page%242"
    )


@pytest.mark.parametrize(
    ("data", "query"),
    [
        ({"next": NEXT}, "q=x&page=3"),
        ({"_links": {"next": {"href": "/list?after=k"}}}, "after=k"),
        ({"meta": {"next_cursor": "a b"}}, "q=x&page=2&cursor=a+b"),
        ({"page": 2, "total_pages": 3}, "q=x&page=3"),
        ({"offset": 4, "total": 9}, "q=x&page=2&offset=6"),
        ({"next": None, "page": 2, "pages": 3}, None),
        ({"has_more": False, "next_cursor": "k"}, None),
        ({"page": 2, "total": 4}, None),
    ],
)
def test_json(data, query):
    found = onward(json.dumps(data | {"results": [{"id": 1}, {"id": 2}]}))
    assert (found and found.url) == (query and f"http://a.test/list?{query}")


def test_the_link_header():
    assert onward("[1]", link=f'</list?page=1>; rel="prev", <{NEXT}>; rel="next"').url == NEXT


@pytest.mark.parametrize(
    ("here", "there", "is_followed"),
    [
        ("shop.co.uk", "other.co.uk", False),
        ("ann.github.io", "bob.github.io", False),
        ("192.0.2.1", "198.51.2.1", False),
        ("www.shop.co.uk", "search.shop.co.uk", True),
    ],
)
def test_the_next_page_is_on_the_same_site(here, there, is_followed):
    found = onward(f"<a rel=next href='http://{there}/list?page=3'>Next</a>", f"http://{here}/list?page=2")
    assert bool(found) == is_followed


@pytest.mark.parametrize(
    ("url", "pager", "following"),
    [
        ("/dex", "<a href=/dex>1</a><a href=/dex-2>2</a><a href=/dex-3>3</a><a href=/dex-2></a>", "/dex-2"),
        ("/q", "<a href=/q/k1>1</a><a href=/q/k2>2</a><a href=/q/k3>3</a><a href=/q/k2>Aurrera</a>", "/q/k2"),
        ("/q?page=3", "<a href=?page=2><i></i></a> <a href=?page=4><i></i></a>", "/q?page=4"),
        ("/q", "<b>1</b> <a href=?page=2>2</a> <a href=?page=2>Last</a>", None),
        ("/forum", "<a href=/t/7/2>2</a> <a href=/t/7/3>3</a> <a href=/t/7/2>Oak</a>", None),
    ],
)
def test_the_pagers_structure_names_the_next_link(url, pager, following):
    called = find_turn(parse_response(f"<div>{pager}</div>", f"http://a.test{url}")).called_next
    assert (called and called.url) == (following and f"http://a.test{following}")
