"""autoscraper's side of `benchmarks.wrappers`, in both of its modes. It runs in an environment of its own."""

import json
import sys
import time
from collections.abc import Callable

from autoscraper import AutoScraper


def attempt(call: Callable, **arguments: object) -> dict:
    """A page on which its parser fails gives no values."""
    try:
        return call(**arguments)
    except ValueError as error:
        print(f"autoscraper failed on a page: {error}", file=sys.stderr)
        return {}


def main() -> None:
    runs: dict[str, list[dict]] = {"autoscraper, similar": [], "autoscraper, exact": []}
    for examples, tests in json.load(sys.stdin):
        start, scraper = time.process_time(), AutoScraper()
        for page in examples:
            attempt(scraper.build, html=page["html"], wanted_dict=page["fields"], update=True)
        learning = time.process_time() - start
        for mode, read in zip(runs, (scraper.get_result_similar, scraper.get_result_exact), strict=True):
            start = time.process_time()
            found = [attempt(read, html=page["html"], group_by_alias=True) for page in tests]
            runs[mode].append({"learn": learning, "apply": time.process_time() - start, "found": found})
    json.dump(runs, sys.stdout)


if __name__ == "__main__":
    main()
