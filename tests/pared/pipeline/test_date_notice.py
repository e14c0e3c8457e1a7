import pytest

from extractors.dom.page import parse_tree
from pared.http.bodies import Body
from pared.pipeline.caching.date_notice import with_date
from pared_i18n.languages import Language

PAGE = (
    "<!doctype html><title>Привет</title><script>let a = '<body>Ж'</script><p><noscript><b>&amp;</noscript>"
)


@pytest.mark.parametrize("charset", ["utf-8", "windows-1251", "utf-16le"])
def test_the_notice_comes_first_and_the_page_is_as_it_was(charset):
    page = with_date(Body(PAGE.encode(charset), "text/html", "", charset), 1_752_580_000, Language("en"), "")
    tree = parse_tree(page.data, page.charset, scripting=True)
    assert page.charset == charset and "July 2025" in tree.select_one("body > dialog:first-child").text
    tree.remove("dialog")
    assert tree.serialize() == parse_tree(PAGE, scripting=True).serialize()
