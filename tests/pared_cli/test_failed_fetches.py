"""Each command that fetches something says in plain words why it could not."""

import socket

import pytest

from tests.running import command


@pytest.mark.parametrize("words", ["extract {url}", "lists update {url}", "status --token x --port {port}"])
def test_a_refused_connection_is_named(words):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        failed = command(*words.format(url=f"http://127.0.0.1:{port}/", port=port).split())
    assert failed.returncode == 1 and "it refused the connection" in failed.stderr
    assert "Errno" not in failed.stderr
