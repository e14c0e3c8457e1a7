import socket
from pathlib import Path

import segno

from pared.config import Config
from pared.storage.authority import Authority
from pared_cli.listening import greeting, listen, portal_url
from tests import slow_link

DARK_HALVES = {" ": (1, 1), "▀": (0, 1), "▄": (1, 0), "█": (0, 0)}


def test_a_lan_gets_a_qr_code_of_the_portal_and_the_fingerprint(tmp_path):
    config = Config(lan=True, listen="127.0.0.1", port=0, data_dir=tmp_path)
    with listen(config) as listener:
        text, url = greeting(config, listener), portal_url(listener)
    drawn = [line for line in text.splitlines() if line.startswith("█")]
    rows = [[DARK_HALVES[sign][half] for sign in line[2:-2]] for line in drawn for half in (0, 1)]
    assert rows[2:-1] == [list(row) for row in segno.make(url, micro=False).matrix]
    assert Authority(tmp_path).fingerprint in text


def test_small_writes_to_clients_are_not_held_back():
    with listen(Config(port=0)) as listener, socket.create_connection(listener.getsockname()):
        accepted, _ = listener.accept()
        with accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def congestion_control_of_a_client(_link):
    Path("/proc/sys/net/ipv4/tcp_congestion_control").write_text("reno")
    with listen(Config(port=0)) as listener, socket.create_connection(listener.getsockname()):
        accepted, _ = listener.accept()
        with accepted:
            return accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_CONGESTION, 16).rstrip(b"\0").decode()


def test_clients_get_bbr_where_the_system_allows_it_whatever_its_default():
    used = slow_link.run("1mbit,10ms", congestion_control_of_a_client)
    allowed = Path("/proc/sys/net/ipv4/tcp_allowed_congestion_control").read_text().split()
    assert used == "bbr" or "bbr" not in allowed
