"""How much of 5,000 records a crawl finds behind a search with only a text box and a cap of 50.

python -m benchmarks.crawl_words
"""

import ast
import sysconfig
import tempfile
from pathlib import Path

import httpx

from tests.applications.archive import Archive, seeded_texts
from tests.origin import Origin
from tests.pared.services.jobs.bench import Bench

RECORDS, QUERIES = 5000, 400


def docstrings() -> list[str]:
    """Real English: the first words of the docstrings in Python's standard library."""
    texts: dict[str, None] = {}
    for file in sorted(Path(sysconfig.get_path("stdlib")).rglob("*.py")):
        if not {"test", "site-packages"} & set(file.parts):
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.FunctionDef | ast.ClassDef):
                    words = (ast.get_docstring(node) or "").split()[:30]
                    texts |= {" ".join(words): None} if len(words) >= 6 else {}
    return list(texts)[:RECORDS]


def main() -> None:
    corpora = {
        "Python's docstrings": docstrings(),
        "12 of 3,000 words, by Zipf's law": seeded_texts(RECORDS, 3000, 12, 1),
        "6 of 700 words, evenly": seeded_texts(RECORDS, 700, 6, 0),
    }
    print(f"| Records | Order of results | Found in {QUERIES} queries | Queries | Left | Estimated |")
    print("| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as folder, Origin() as origin:
        bench = Bench(Path(folder))
        for name, texts in corpora.items():
            for ranks in (True, False):
                site = Archive(texts, ranks=ranks).on(origin)
                job = bench.crawl(site.url, exhaustive=True)
                early = {*site.queries[:QUERIES]}
                sources = (httpx.URL(row["source"]).params["q"] for row in job.results)
                share = sum(source in early for source in sources) / len(texts)
                order = "each query's own" if ranks else "fixed"
                cells = (
                    name,
                    order,
                    f"{share:.1%}",
                    len(site.queries),
                    len(texts) - job.rows,
                    job.report["left"],
                )
                print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
