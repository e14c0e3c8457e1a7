from extractors.dom.page import Page
from extractors.preload.hints import hint
from extractors.settings import Settings


def parsed(markup):
    return Page.parse(f"<body>{markup}", "https://news.test/", Settings())


def test_only_the_first_large_pictures_in_sight_stop_being_lazy():
    page = parsed(
        "<nav><img id=menu loading=lazy src=m.jpg></nav><img id=icon loading=lazy width=40 src=i.png>"
        "<img id=hero loading=lazy src=a.jpg><img id=auto loading=lazy sizes=auto srcset='b.jpg 900w'>"
        "<img id=third loading=lazy src=c.jpg>"
    )
    assert hint(page) == ""
    assert [image.attr("id") for image in page.tree.select("img:not([loading])")] == ["hero"]


def test_each_other_host_is_named_once_for_each_kind_of_connection():
    page = parsed(
        "<img src='data:,' data-src='//pictures.test/a.jpg?é'><img src=//PICTURES.test:443/b.jpg>"
        "<img hidden src=//unseen.test/c.jpg><img src='https://bad.test>;rel=preload/'>"
        "<script type=module src=https://code.test:8443/a.js></script><script src=/own.js></script>"
    )
    assert hint(page).split(", ") == [
        "<https://pictures.test>; rel=preconnect",
        "<https://code.test:8443>; rel=preconnect; crossorigin",
    ]
