"""autoscraper's side of `benchmarks.wrappers`, in both of its modes. It runs in an environment of its own."""

import json
import sys
import time

from autoscraper import AutoScraper


def main() -> None:
    runs: dict[str, list[dict]] = {"autoscraper, similar": [], "autoscraper, exact": []}
    for examples, tests in json.load(sys.stdin):
        start, scraper = time.process_time(), AutoScraper()
        for page in examples:
            scraper.build(page["url"], html=page["html"], wanted_dict=page["fields"], update=True)
        learning = time.process_time() - start
        for mode, read in zip(runs, (scraper.get_result_similar, scraper.get_result_exact), strict=True):
            start = time.process_time()
            found = [read(page["url"], html=page["html"], group_by_alias=True) for page in tests]
            runs[mode].append({"learn": learning, "apply": time.process_time() - start, "found": found})
    json.dump(runs, sys.stdout)


if __name__ == "__main__":
    main()
