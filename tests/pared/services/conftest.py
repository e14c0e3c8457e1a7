import pytest

from pared.services.jobs import polite_client


@pytest.fixture
def no_pauses(monkeypatch):
    """Jobs that run in the test's process try again at once."""
    monkeypatch.setattr(polite_client, "LEAST_PAUSE", 0)
