import pytest

from extractors.levels import Level
from tests.extractors.reader.pages import text


@pytest.mark.parametrize("level", [Level.NO_SCRIPTS, Level.READER])
def test_plain_text_keeps_powers_and_indices(level):
    markup = (
        "<p>About 10<sup>21</sup> drops of H<sub>2</sub>O, or e<sup>iπ</sup><sup><a href=#n>[1]</a></sup>."
    )
    assert "About 10²¹ drops of H₂O, or e^(iπ)[1]." in text(markup, level=level)
