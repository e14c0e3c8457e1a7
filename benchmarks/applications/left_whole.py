"""How many public pages load would leave whole, by the signs in their content. The cap holds if few are.

    python -m benchmarks.applications.left_whole PAGES.jsonl.gz...

Each line has a page's `html`, and may have its `url` and `page_type`. Every page counts as asked for with a
cookie.
"""

import gzip
import json
import sys
from collections import Counter

from extractors.dom.page import Page
from extractors.levels import Level
from extractors.settings import Settings
from extractors.tasks import is_task, may_be_application


def main() -> None:
    pages, tasks, empty = Counter[str](), Counter[str](), Counter[str]()
    for file in sys.argv[1:]:
        with gzip.open(file) as lines:
            for row in map(json.loads, lines):
                page = Page.parse(row["html"], row.get("url") or "", Settings(Level.NO_SCRIPTS))
                kind, is_one = row.get("page_type", "article"), is_task(page, has_cookies=True)
                pages[kind] += 1
                tasks[kind] += is_one
                empty[kind] += not is_one and may_be_application(page)
    for kind, count in pages.most_common():
        print(f"{kind}: of {count}, {tasks[kind]} taken for tasks and {empty[kind]} empty without scripts")


if __name__ == "__main__":
    main()
