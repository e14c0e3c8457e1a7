"""An application whose data requests fail."""

from pared.services.jobs import environment
from pared.services.jobs.api import JobView
from tests.applications.seeded import WORDS
from tests.pared.services.jobs.bench import Bench
from tests.programs import need

PAGE = """<title>Topics</title><nav>{}</nav><main id=shown>Choose a topic.</main><script>
function show(n) {{ fetch('/topic/' + n)
.then(r => r.ok && r.text()).then(t => t && (shown.textContent = t)) }}
</script>"""


def application(site, status):
    def topic(number):
        return lambda asked: asked.reply(f"All about {WORDS[number]}.", "text/plain", status(number))

    for number in range(4):
        site.add(topic(number), path=f"/topic/{number}")
    return site.add(PAGE.format("".join(f"<button onclick=show({n})>{'ABCD'[n]}</button>" for n in range(4))))


def test_requests_are_retried_and_what_still_fails_is_fetched_on_resuming(site, tmp_path, no_pauses):
    need("chromium")
    once, down = [503], {3}
    url = application(site, lambda n: 503 if n in down else once.pop() if n == 1 and once else 200)
    bench = Bench(tmp_path)
    job = bench.run(bench.add("states", order={"url": url}, login=False))
    view = JobView.model_validate(job)
    assert (view.state, view.complete, view.rows, job.report["complete"]) == ("failed", False, 4, False)
    assert "/topic/3 answered 503" in view.missing[0]
    down.clear()
    job = bench.resume(job)
    assert JobView.model_validate(job).complete and job.rows == 5 and WORDS[3] in job.results[-1]["text"]


def test_waiting_for_a_busy_link_uses_none_of_the_time_limit(site, tmp_path, monkeypatch):
    need("chromium")
    # The link is busy at the first look. By the crawl's clock, that wait takes an hour.
    real, looks = environment.time.monotonic, []
    monkeypatch.setattr(environment, "held", lambda _session: looks.append(1) or len(looks) == 1)

    class Clock:
        calls = 0

        @classmethod
        def of_job(cls):
            cls.calls += 1
            return cls.monotonic()

        @classmethod
        def monotonic(cls):
            return real() + 3600 * (cls.calls > 1)

    monkeypatch.setattr("pared.services.jobs.job.time", type("Time", (), {"monotonic": Clock.of_job}))
    monkeypatch.setattr("pared.services.ajax.checkpoints.time", Clock)
    bench = Bench(tmp_path)
    job = bench.run(bench.add("states", order={"url": application(site, lambda _: 200)}, login=False))
    assert Clock.calls == 2 and JobView.model_validate(job).complete and job.rows == 5
