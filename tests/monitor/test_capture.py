import pytest

from tests.monitor import veth

DATAGRAM = 1042  # with its Ethernet, IP and UDP headers


def test_it_measures_a_transfer_within_three_percent():
    traffic = veth.run(veth.transfer, "capture")
    assert traffic["bytes"] == pytest.approx(veth.SIZE, rel=0.03)
    assert traffic["connections"] == 3


def test_the_filter_selects():
    assert veth.run(veth.filtered) == {"bytes": 20 * DATAGRAM, "packets": 20, "connections": 0, "dropped": 0}


def test_dropped_packets_are_reported_and_still_counted():
    traffic = veth.run(veth.flooded)
    assert f"dropped {traffic['dropped']} packets" in traffic["problem"]
    assert traffic["bytes"] == pytest.approx(40_000 * DATAGRAM, rel=0.03)


def test_an_interface_may_go_and_come_back():
    while_away, afterwards, on_return, size = veth.run(veth.replugged, "capture")
    assert "no interface 'near'" in while_away
    assert (afterwards, on_return) == ("", 0)
    assert size == pytest.approx(veth.SIZE, rel=0.03)


@pytest.mark.parametrize(
    ("bpf", "privilege", "message"), [("", "none", "CAP_NET_RAW"), ("port eighty", "all", "port eighty")]
)
def test_it_says_what_it_lacks(bpf, privilege, message):
    assert message in veth.run(veth.refused, bpf, privilege)
