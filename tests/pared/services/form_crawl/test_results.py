"""A crawl's columns, and the fields of its records' own pages."""

from tests.applications.bookshop import Bookshop


def test_cards_give_columns_even_where_the_first_page_has_one_value(bench, origin):
    shop = Bookshop(130, 25).on(origin)
    for book in shop.books[:110]:
        book["format"] = "Paperback"
    job = bench.crawl(shop.list_url)
    for row, book in zip(job.results, shop.books, strict=True):
        picture = {"picture": f"{origin.url}/covers/{book['id']}.jpg"} if book["cover"] else {}
        named = {name: book[name] for name in ("title", "author", "year", "price")}
        assert row["fields"] == picture | named | {"value": book["format"]}
        assert list(row) == ["text", "fields", "links", "source"] and row["text"].endswith("Add to basket")


def test_each_records_page_adds_its_labelled_fields_and_only_failed_ones_are_fetched_again(
    bench, origin, no_pauses
):
    shop = Bookshop(12, fault=lambda _, query: "soon" if query.get("id") == "5" else None).on(origin)
    job = bench.crawl(shop.list_url, details=True)
    assert job.state == "failed" and "id=5" in job.report["missing"][1] and "ISBN" in job.results[0]["fields"]
    shop.fault, shop.asked = None, []
    job = bench.resume(job)
    assert job.state == "done" and shop.asked == [("/book", {"id": "5"})]
    for row, book in zip(job.results, shop.books, strict=True):
        assert (row["fields"]["ISBN"], row["fields"]["Category"]) == (book["isbn"], book["category"])
        assert not row["fields"].keys() & {"Format", "Delivery"}
