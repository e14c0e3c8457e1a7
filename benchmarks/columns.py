"""How many seeded values a crawl puts alone in a cell of the right column, on real applications and themes.

    python -m benchmarks.columns FOLDER [--rows]

It installs them from PyPI and npm into FOLDER and builds their sites there, once. A field's right column is
the one that holds most of its values.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import Counter
from datetime import date
from pathlib import Path
from typing import Any

from benchmarks.columns_sites import NODE_PACKAGES, POSTS, PYTHON_PACKAGES, SITES, Post
from extractors.dom.page import parse_response
from pared.services.scraping.records import find_records
from pared.services.scraping.records.columns import columns_of
from pared.services.scraping.records.pieces import pieces_of
from tests.applications import marks


def pages_of(name: str, folder: Path) -> list[Path]:
    if not (folder / "apps").exists():
        subprocess.run([sys.executable, "-m", "venv", folder / "apps"], check=True)
        subprocess.run([folder / "apps/bin/pip", "install", "-q", *PYTHON_PACKAGES], check=True)
    if not (folder / "hexo").exists():
        subprocess.run(
            ["npm", "install", "--silent", "--prefix", folder / "hexo", *NODE_PACKAGES], check=True
        )
    site = folder / "sites" / re.sub(r"\W+", "-", name)
    if not (built := site / "pages.json").exists():
        site.mkdir(parents=True, exist_ok=True)
        pages = SITES[name][0](site, folder / "apps/bin", folder / "hexo/node_modules")
        built.write_text(json.dumps(list(map(str, pages))))
    return list(map(Path, json.loads(built.read_text())))


def rows_of(pages: list[Path]) -> dict[int, dict[str, Any]]:
    """By the number of the seeded record. Pages are read as a crawl reads them, each like the one before."""
    shape, numbers, records = None, [], []
    for file in pages:
        page = parse_response(file.read_bytes(), f"http://site.test/{file.name}")
        listing = find_records(page, shape)
        shape = listing.shape or shape
        numbers += [min(marks(record.text), default=0) for record in listing.records[: len(listing.items)]]
        records += [pieces_of(item, page) for item in listing.items]
    return dict(zip(numbers, columns_of(records), strict=True))


def is_alone(cell: Any, post: Post, field: str) -> bool:
    value = post[field]
    if isinstance(value, date):
        written = ("%Y-%m-%d", "%Y-%m-%d 00:00", "%a %d %B %Y", "%B %-d, %Y")
        return cell in [value.strftime(each) for each in written]
    if field == "tags":
        return sorted(cell if isinstance(cell, list) else [cell]) == value
    if field == "stock":
        return cell == ("In stock" if value else "Unavailable")
    return cell in (value, [value], f"£{value}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", action="store_true", help="print two rows of each")
    options = parser.parse_args()
    print("| Site | Values | Alone in the right column | Their columns |\n| --- | --- | --- | --- |")
    total: Counter[str] = Counter()
    for name, (_, fields) in SITES.items():
        rows, right, columns = rows_of(pages_of(name, options.folder.resolve())), 0, []
        for field in fields:
            cells = ((post, *cell) for post in POSTS for cell in rows.get(post["number"], {}).items())
            found = Counter(column for post, column, cell in cells if is_alone(cell, post, field))
            for column, count in found.most_common(1):
                right += count
                columns.append(column)
        total.update(values=len(fields) * len(POSTS), right=right)
        print(f"| {name} | {len(fields) * len(POSTS)} | {right} | {', '.join(columns)} |", flush=True)
        if options.rows:
            print(len(rows), *list(rows.values())[:2], sep="\n")
    print(f"\n{total['right']} of {total['values']}: {total['right'] / total['values']:.1%}")


if __name__ == "__main__":
    main()
