import io
import json

import pytest

from harvest.dedup import pages
from harvest.dedup.files import Dedup
from harvest.dedup.inputs import DedupError, Input
from harvest.export import Format


def run(*files, name="file", format=None, **options):
    inputs = [Input(name, io.BytesIO(each.encode() if isinstance(each, str) else each)) for each in files]
    job = Dedup(inputs, **options)
    return b"".join(job.write(format or job.format)).decode()


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_json_lines_are_kept_as_written():
    given = '{"a":1.10,  "b":"x y"}\r\n\n{"b": "x  y", "a": 1.1, "c": null}\n{"a":2}\n"text"\n"text"'
    assert run(b"\xef\xbb\xbf" + given.encode()) == '{"a":1.10,  "b":"x y"}\n{"a":2}\n"text"\n'


@pytest.mark.parametrize(
    ("row", "count"),
    [
        (lambda n, name: {"no": n, "name": name}, 2),
        (lambda n, name: {"name": name, "Row number": n * n}, 2),
        (lambda n, name: {"text": f"{n}. {name}", "source": f"http://a.test/{n}"}, 2),
        (lambda n, name: {"name": name, "session_id": f"ab{n}"}, 2),
        (lambda n, name: {"url": f"http://a.test/{name}?PHPSESSID=c{n}&x=1"}, 2),
        (lambda n, name: {"id": n, "name": name}, 4),
        (lambda n, name: {"pupil": n, "name": name}, 4),
        (lambda n, name: {"name": name, "price": n}, 4),
        (lambda n, name: {"text": f"Item {n} {name}"}, 4),
        (lambda n, name: {"name": name, "sid": n}, 4),
    ],
)
def test_what_tells_rows_apart(row, count):
    assert run(lines(*(row(n, name) for n, name in enumerate("abab", 1)))).count("\n") == count


def test_a_number_that_starts_again_in_each_file_is_a_running_one():
    assert (
        run("Ligne,nom\n1,a\n2,b\n3,c\n", "Ligne,nom\n1,c\n2,d\n")
        == "Ligne,nom\r\n1,a\r\n2,b\r\n3,c\r\n2,d\r\n"
    )


def test_the_user_overrules():
    assert run("id,a\n1,x\n2,x\n", ignore=["ID"]) == "id,a\r\n1,x\r\n"
    assert run("no,a\n1,x\n2,x\n", compare=["no"]) == "no,a\r\n1,x\r\n2,x\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_csv_as_spreadsheets_save_it(encoding, delimiter):
    rows = [
        "name,size,note",
        'café crème,-1,"two\nlines"',
        "thé,=2,",
        "",
        'café crème,-1,"two\nlines"',
        "name,size,note",
    ]
    written = run("\r\n".join(rows).replace(",", delimiter).encode(encoding))
    assert written.removeprefix("\ufeff") == "\r\n".join([*rows[:3], ""]).replace(",", delimiter)


def test_titles_other_columns_and_long_rows_are_not_lost():
    assert run("Stock\n\na,b,c\n1,2,3,4\n5,6,7\n", "c,b,a,d\n7,6,5,\n7,6,5,x\n").split() == [
        "Stock",
        "a,b,c,d",
        "1,2,3,,4",
        "5,6,7,",
        "5,6,7,x",
    ]


def test_formats_mix_and_convert():
    assert (
        run("a,b\n1,=x\n", lines({"a": 1, "b": "=x"}, {"a": 2}), format=Format.CSV)
        == "a,b\r\n1,'=x\r\n2,\r\n"
    )
    assert run('[\n{"a": 1},\n{"a": 1}]') == lines({"a": 1})
    assert run("") == ""


@pytest.mark.parametrize(
    "template",
    [
        "<tr><td>{0}<td>é{1}x<td>$5\r\n",
        "<div class=r><div>é{1}x</div><div>$5</div></div>",
        "é{1}x <b>$5</b><hr>",
    ],
)
def test_a_long_page_is_read_in_parts(monkeypatch, template):
    monkeypatch.setattr(pages, "PART", 1500)
    records = "".join(template.format(n + 1, n % 300) for n in range(400))
    page = (
        "<meta charset=utf-8><h1>List"
        f"</h1>{'<table><tr><th>No.<th>Name<th>Price' * ('<tr>' in template)}{records}"
    )
    texts = [json.loads(line)["text"] for line in run(page).splitlines()]
    assert [text.split()[-2:] for text in texts] == [[f"é{n}x", "$5"] for n in range(300)]


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        (['{"a": 1}\n{"a": '], {}, "line 2: not JSON"),
        (['{"a":' + "[" * 100_000], {}, "line 1: not JSON"),
        ([b'{"a": "\xe9"}'], {}, "not utf-8 text"),
        (['a,b\n"1,2\n3,4\n'], {}, "check its quotes"),
        ([b"\x1f\x8b\x08abc"], {}, "unpack it"),
        (["<p>a", "a,b"], {}, "cannot be mixed"),
        (["a,b\n1,2"], {"ignore": ["c"]}, "no column 'c'; there are: a, b"),
    ],
)
def test_bad_input_is_named(files, options, message):
    with pytest.raises(DedupError, match=message):
        run(*files, **options)


def test_padded_titles_blank_lines_and_totals_do_not_hide_the_running_number():
    given = "Stock,,\nNo,name,price\n1,a,5\n   \n2,b,6\n3,a,5\nTotal,,16\n"
    assert run(given).split() == ["Stock,,", "No,name,price", "1,a,5", "2,b,6", "Total,,16"]
