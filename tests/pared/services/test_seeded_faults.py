"""`python -m benchmarks.crawl_faults` runs many more of these."""

from tests.pared.services.faulty_sites import trial
from tests.pared.services.jobs.bench import Bench


def test_no_run_ends_complete_with_a_record_missing(tmp_path, origin, no_pauses):
    bench = Bench(tmp_path)
    runs = [trial(bench, origin, seed) for seed in (*range(12), 121, 177, 216)]
    assert [run.site for run in runs if run.misleading] == []
    assert [run.site for run in runs if not run.complete and not run.faults] == []
    assert [run.site for run in runs if not run.mended] == []
    assert any(run.complete and run.faults for run in runs) and not all(run.complete for run in runs)
