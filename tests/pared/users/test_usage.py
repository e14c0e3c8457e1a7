from collections import Counter
from datetime import date

import pytest

from monitor.ledger import Entries
from pared.storage.database import Database
from pared.users import usage

EVE, FIRST, SECOND = date(2030, 1, 31), date(2030, 2, 1), date(2030, 2, 2)


@pytest.fixture
def database(tmp_path):
    """Written twice, by two processes that have since stopped."""
    traffic = {(EVE, "ann", "client"): 1, (FIRST, "ann", "client"): 20, (SECOND, "ann", "client"): 2**40}
    traffic[SECOND, "bob", "origin"] = 7
    savings = {(EVE, "ann", "page"): (1, 9, 3), (FIRST, "ann", "picture"): (2, 90, 30)}
    savings[SECOND, "bob", "picture"] = (1, 900, 300)
    entries = Entries(wire=Counter(traffic))
    for key, counts in savings.items():
        entries.responses[key], entries.original[key], entries.sent[key] = counts
    for _ in range(2):
        writer = Database.in_folder(tmp_path)
        writer.call(usage.add, entries)
        writer.close()
    database = Database.in_folder(tmp_path)
    yield database
    database.close()


def test_use_is_summed_by_day_and_month_on_one_side(database):
    assert database.call(usage.used, SECOND, "client") == {"ann": (2**41, 2**41 + 40)}


@pytest.mark.parametrize(
    ("by", "rows"),
    [
        ("day", [("2030-02-02", 2, 1800, 600), ("2030-02-01", 4, 180, 60)]),
        ("owner", [("bob", 2, 1800, 600), ("ann", 4, 180, 60)]),
        ("kind", [("picture", 6, 1980, 660)]),
    ],
)
def test_savings(database, by, rows):
    assert database.call(usage.saved, by, FIRST) == rows


def test_old_days_are_forgotten(database):
    database.call(usage.forget, FIRST)
    assert database.call(usage.used, EVE, "client") == {}
    assert len(database.call(usage.saved, "day", EVE)) == 2
