import pytest

from monitor.segments import SegmentRhythm


def is_player(bursts):
    rhythm = SegmentRhythm()
    return any(
        rhythm.is_shown_by(size // 10, start + piece / 100) for start, size in bursts for piece in range(10)
    )


def test_segments_in_even_time_are_a_player_even_with_playlists_between():
    assert is_player([(4 * n + wait, size) for n in range(5) for wait, size in ((0, 2_000_000), (2, 900))])


@pytest.mark.parametrize(
    "bursts",
    [
        [(n / 10, 600_000) for n in range(300)],
        [(start, 600_000) for start in (0, 3, 10, 12, 19, 23, 31)],
        [(2 * n, 5000) for n in range(30)],
        [(60 * n, 600_000) for n in range(30)],
    ],
    ids=["a download", "paging through photos", "polling", "a refreshing dashboard"],
)
def test_other_traffic_is_not(bursts):
    assert not is_player(bursts)
