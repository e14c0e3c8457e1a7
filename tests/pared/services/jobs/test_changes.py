from hypothesis import given
from hypothesis import strategies as st

from pared.services.jobs.changes import compare


def card(number, price, page=1):
    fields = {"title": f"Book {number}", "price": price}
    return {"text": f"Book {number} {price}", "fields": fields, "links": [f"/b/{number}"], "source": page}


def test_new_changed_and_gone():
    found = list(compare([card(1, 5), card(2, 6), card(3, 7)], [card(4, 5), card(1, 5, 2), card(2, 9)]))
    assert [(row["change"], row["fields"]["title"], row.get("before")) for row in found] == [
        ("new", "Book 4", None),
        ("changed", "Book 2", {"price": 6}),
        ("gone", "Book 3", None),
    ]


def test_a_running_number_is_no_change():
    def table(titles):
        return [{"No.": f"{at}.", "title": title, "change": "+1"} for at, title in enumerate(titles, 1)]

    assert list(compare(table("bc"), table("abc"))) == [
        {"change": "new", "No.": "1.", "title": "a", "change_": "+1"}
    ]


@given(*[st.dictionaries(st.integers(10, 30), st.integers(0, 2), min_size=4)] * 2)
def test_rows_are_paired_by_their_key(old, new):
    found = compare(*([{"id": key, "price": value} for key, value in each.items()] for each in (old, new)))
    expected = {key: "new" for key in new if key not in old} | {key: "gone" for key in old if key not in new}
    expected |= {key: "changed" for key in new if old.get(key, new[key]) != new[key]}
    assert {row["id"]: row["change"] for row in found} == expected
