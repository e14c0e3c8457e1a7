"""Whether crawls and plans ever end complete with a record missing, on simulated shops with seeded faults.

python -m benchmarks.crawl_faults [--sites N] [--verbose]
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from pared.services.jobs import polite_client
from tests.origin import Origin
from tests.pared.services.faulty_sites import trial
from tests.pared.services.jobs.bench import Bench


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=300)
    parser.add_argument("--verbose", action="store_true", help="describe each run that went wrong")
    options = parser.parse_args()
    polite_client.LEAST_PAUSE = 0
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder, Origin() as origin:
        bench = Bench(Path(folder), requests=10**9)
        for seed in range(options.sites):
            run = trial(bench, origin, seed)
            wrong = {
                "complete, though not whole": run.misleading,
                "incomplete, though nothing failed": not run.complete and not run.faults,
                "not complete and whole even when resumed": not run.mended,
            }
            counts.update({"met faults": bool(run.faults), "ended incomplete": not run.complete} | wrong)
            if options.verbose and any(wrong.values()):
                print(seed, [name for name in wrong if wrong[name]], run.site, flush=True)
    for name, count in counts.items():
        print(f"{name}: {int(count)} of {options.sites}")


if __name__ == "__main__":
    main()
