"""A search result shows the searched words at the reader level too."""

import pytest

from pared.services.ajax.sanitizer import page_of
from tests.extractors.reader.pages import PROSE, URL, reader, text
from tests.pared.services.ajax.pages import node, snapshot

MENU = node("nav", node("a", "Home", href=URL), node("a", "Quinces", href=f"{URL}/fruit"))
FOOTER = node("footer", node("p", "Copyright Medlars"), node("img", src=f"{URL}/icon.png", alt="Damsons"))
STATE = snapshot(node("body", MENU, node("article", *(node("p", sentence) for sentence in PROSE)), FOOTER))


@pytest.mark.parametrize(
    ("place", "word"),
    [
        ("nav[1]/a[2]", "Quinces"),
        ("nav[1]", "Quinces"),
        ("footer[1]/p[1]", "Medlars"),
        ("footer[1]/img[1]", "Damsons"),
    ],
)
def test_the_found_element_stays_although_it_is_not_main_content(place, word):
    assert word not in reader(page_of(STATE), proxied=False).select_one("main").text
    found = page_of(STATE, f"/html/body/{place}")
    assert word in reader(found, proxied=False).select_one("main #found").text
    assert "img" in place or word in text(found)
