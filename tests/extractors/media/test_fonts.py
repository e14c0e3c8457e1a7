from io import BytesIO

import pytest
from fontTools.ttLib import TTFont
from hypothesis import given
from hypothesis import strategies as st

from extractors.media.fonts import reduce_font
from tests.samples import font

LETTERS = [*range(ord("A"), ord("Z") + 1), *range(ord("a"), ord("z") + 1)]
ICONS = range(0xE000, 0xE040)
ICON_FONT = font("Pictos", ICONS, advance=1000)


def points(data):
    return set(TTFont(BytesIO(data)).getBestCmap())


@pytest.mark.parametrize(
    "letters", [LETTERS, range(0x410, 0x450), [*range(0x41, 0x17F), *range(0xE000, 0xE200)]]
)
def test_a_text_face_is_never_cut(letters):
    assert reduce_font(font("Gazette", letters), frozenset({0x41})) is None


@pytest.mark.parametrize(
    "data",
    [
        ICON_FONT,
        font("Pictos", LETTERS, advance=1000),
        font("Material Icons", LETTERS),
        font("Pictos", [*LETTERS, *ICONS]),
    ],
    ids=["private use", "square letters", "named", "ligatures"],
)
def test_an_icon_font_stays_whole_if_its_use_is_unknown(data):
    smaller = reduce_font(data, None)
    assert smaller.startswith(b"wOF2")
    assert points(smaller) == points(data)


def test_an_icon_font_is_cut_to_the_glyphs_in_use():
    assert points(reduce_font(ICON_FONT, frozenset({0xE005, 0xE006, ord("x")}))) == {0xE005, 0xE006}


@given(st.integers(0, 400), st.binary(min_size=1, max_size=8))
def test_damage_never_makes_a_font_larger(at, noise):
    data = ICON_FONT[:at] + noise + ICON_FONT[at + len(noise) :]
    assert len(reduce_font(data, frozenset({0xE001})) or b"") < len(data)
