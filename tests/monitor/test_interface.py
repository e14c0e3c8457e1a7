import pytest

from monitor.interface import WRAP, Counters, advance
from tests.monitor import veth


@pytest.mark.parametrize(
    ("before", "after", "passed"),
    [
        ((1000, 10), (4000, 12), (3000, 2)),
        ((WRAP - 1000, 10), (2000, 12), (3000, 2)),
        ((1000, WRAP - 1), (4000, 1), (3000, 2)),
        ((WRAP - 1000, 3_000_000), (2000, 2), (2000, 2)),
        ((5 * WRAP, 1), (2000, 2), (2000, 2)),
        ((9000, 6), (700, 10), (700, 10)),
    ],
    ids=["plain", "bytes wrap", "packets wrap", "reset", "reset of 64 bits", "reset soon after the start"],
)
def test_advance(before, after, passed):
    traffic = advance(Counters(*before), Counters(*after))
    assert (traffic.bytes, traffic.packets) == passed


def test_it_measures_a_transfer_within_three_percent():
    traffic = veth.run(veth.transfer, "interface")
    assert traffic["bytes"] == pytest.approx(veth.SIZE, rel=0.03)
    assert traffic["packets"] >= 50
    assert traffic["connections"] == 3


def test_an_interface_may_go_and_come_back():
    while_away, afterwards, on_return, size = veth.run(veth.replugged, "interface")
    assert "no interface 'near'" in while_away
    assert (afterwards, on_return) == ("", 0)
    assert size == pytest.approx(veth.SIZE, rel=0.03)
