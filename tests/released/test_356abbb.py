"""What commit 356abbb stored opens whole. `make_fixture.py` made the files by running that commit."""

import json
import re
import sqlite3
import time
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.pared.services.fetch_plans.library import books
from tests.released.make_fixture import LOGIN, SITE, job_when, logged_in, operator, site
from tests.running import Pared, command

FIXTURE = Path(__file__).with_name("356abbb")
MADE = json.loads((FIXTURE / "expected.json").read_text())
JOBS = MADE["jobs"]


def as_of_now(name, library):
    """A file of the fixture, moved to the test site's port and to today, so that nothing has expired."""
    text = (FIXTURE / name).read_text().replace(SITE, f"127.0.0.1:{library.server_port}")
    text = text.replace(str(datetime.fromtimestamp(MADE["time"], UTC).date()), str(date.today()))
    age = time.time() - MADE["time"] - 60  # A minute has passed, so the interrupted job's lease is over.
    return re.sub(r"\b1\.\d+e\+09\b", lambda moment: str(float(moment[0]) + age), text)


def write_authority(folder):
    """A new key in the files and with the extensions that the commit wrote. No key is kept in the fixture."""
    key, now, pem = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC), serialization.Encoding.PEM
    name = x509.Name.from_rfc4514_string("CN=pared 356abb")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 356, now - timedelta(2), now + timedelta(3650))
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(x509.KeyUsage(*[False] * 5, True, True, False, False), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
        .public_bytes(pem)
    )
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "ca-key.pem").write_bytes(private + certificate)
    for copy in ("ca.pem", "installed.pem"):
        (folder / copy).write_bytes(certificate)


@pytest.fixture(scope="module")
def library():
    with site() as running:
        yield running


@pytest.fixture(scope="module")
def proxy(tmp_path_factory, library, origin_ca):
    folder = tmp_path_factory.mktemp("released")
    with closing(sqlite3.connect(folder / "pared.db")) as database:
        database.executescript(as_of_now("pared.sql", library))
    write_authority(folder)
    with Pared(folder, "--job-delay", "0", "--https", "intercept", "--origin-ca", origin_ca.file) as running:
        yield running


@pytest.fixture
def client(proxy):
    with closing(logged_in(proxy)) as made:
        yield made


@pytest.fixture
def answers(library):
    return json.loads(as_of_now("expected.json", library))["answers"]


def test_the_login_has_its_preferences_usage_and_belongings(proxy, client, answers):
    now, then = client.get("/api/me").json(), answers["/api/me"]
    assert now["user"] == "login:ann"
    assert then["preferences"].items() <= now["preferences"].items()
    assert now["today"]["used"] >= then["today"]["used"] > 0
    assert len(then["belongings"]) == 6
    for heading, items in then["belongings"].items():
        assert [each for each in items if each not in now["belongings"][heading]] == []
    assert proxy.client(login=(LOGIN[0], "wrong")).get("http://pared.internal/api/me").status_code == 407


def test_the_operators_limits_hold(proxy):
    admin = operator(proxy)
    limits = admin.get("/api/admin/limits").json()
    assert (limits["cap"], limits["daily_allowance"]) == (20_000_000, 200_000_000)
    assert "3000000000" in admin.get("/api/admin/users").text


def test_a_device_that_installed_the_authority_still_trusts_the_proxy(proxy, tls_origin):
    installed = proxy.data_dir / "installed.pem"
    assert "Hello" in proxy.client(trust=installed).get(tls_origin.add("<p>Hello")).text
    assert (proxy.data_dir / "ca.pem").read_bytes() == installed.read_bytes()


def test_results_and_the_searchable_crawl_read_as_they_did(client, library, answers):
    assert answers["/api/search?q=quinces"]["results"] and answers[f"/api/jobs/{JOBS['finished']}/rows"]
    del answers["/api/me"]
    for path, then in answers.items():
        # Snapshots are stored compressed, so they still have the port on which they were made.
        now = json.loads(re.sub(r"http://127\.0\.0\.1:\d+", library.url, client.get(path).text))
        if "created" in then:
            now["created"] = then["created"]
        if isinstance(then, dict):  # A later release may add members.
            now = {name: now[name] for name in then}
        assert now == then, path


def test_unfinished_jobs_go_on_from_their_checkpoints(client, library, answers):
    def rows(name):
        job = job_when(client, JOBS[name], lambda job: job["state"] not in ("queued", "running"))
        assert job["state"] == "done", job
        return client.get(f"/api/jobs/{JOBS[name]}/rows").json()

    client.post(f"/api/jobs/{JOBS['waiting']}/continue").raise_for_status()
    assert rows("queued") == books("tea")
    finished = answers[f"/api/jobs/{JOBS['finished']}/rows"]
    assert sorted(row["text"] for row in rows("waiting")) == sorted(row["text"] for row in finished)
    assert not library.asked(f"{library.url}/search") + library.asked(f"{library.url}/browse")


@pytest.mark.parametrize(
    ("path", "words"),
    [
        (f"{MADE['lesson']}/table", "On salt, part 2"),
        (f"{MADE['lesson']}/copy/tap", "$6.50"),
        ("/wrappers/wrapper/books", "127.0.0.1/find"),
        ("/wrappers/plan/books", "topic"),
        ("/slides/tides/1/whole", "Ask about neap tides"),
        ("/notes", "Ask about neap tides"),
        ("/maps", "Library"),
    ],
)
def test_the_portal_shows_what_was_kept(client, path, words):
    assert words in client.get(path).raise_for_status().text


def test_the_wrapper_and_plan_files_run(tmp_path):
    plan, wrapper = tmp_path / "books.plan.json", tmp_path / "books.wrapper.json"
    with site() as library:
        for file in (plan, wrapper):
            file.write_text(as_of_now(file.name, library))
        flags = ["--set", "topic=rope", "--set", "pin=1", "--delay", "0", "--allow-destination", "127.0.0.1"]
        done = command("plan", "run", plan, "--wrapper", wrapper, *flags)
    assert [json.loads(line) for line in done.stdout.splitlines()] == books("rope"), done.stderr
