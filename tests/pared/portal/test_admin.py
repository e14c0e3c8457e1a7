import json

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.running import PHONE, Pared, command, wait_for

PAGE = "<title>Tides</title><video src=/a.mp4></video>" + "<p>High water at noon." * 2000
NO_LIMITS = {
    "cap": None,
    "floor": "off",
    "ceiling": "reader",
    "daily_allowance": None,
    "monthly_allowance": None,
    "data_plan": None,
    "billing_day": 1,
    "run_over": False,
    "unbilled_hours": "",
    "updates": "allow",
    "backup": "allow",
    "site_totals": False,
    "update_server": [],
    "backup_server": [],
    "video_server": [],
}


def status(pared, *flags):
    return command("status", "--port", pared.port, "--data-dir", pared.data_dir, *flags)


@pytest.fixture(scope="module")
def pared(tmp_path_factory):
    with Pared(tmp_path_factory.mktemp("admin")) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def client(pared):
    return pared.operator()


@pytest.fixture
def operator(client):
    assert client.patch("/api/admin/limits", json=NO_LIMITS).json() == NO_LIMITS
    return client


@pytest.fixture(scope="module")
def ann(pared, origin, client):
    """Has loaded one page, and been counted."""
    user = pared.client()
    user.get(origin.add(PAGE))
    wait_for(lambda: user.address in client.get("/api/admin/users").text)
    return user


def test_everything_of_the_operators_needs_the_token(pared, operator):
    paths = operator.get("/api/openapi.json").json()["paths"]
    guarded = [
        (verb, path) for path in paths for verb in paths[path] if "admin" in path or path == "/metrics"
    ]
    assert len(guarded) == 14
    for headers in {}, {"authorization": "Bearer wrong"}, {"pared-admin-token": "é".encode()}:
        stranger = pared.portal(headers=headers)
        assert {stranger.request(verb, path, json={}).status_code for verb, path in guarded} == {401}
    answers = [stranger.get(path) for path in ("/admin", "/admin?token=", "/admin?token=é", "/admin/live")]
    answers += [stranger.post(f"/admin/{form}", data={"cap": "1mbit"}) for form in ("limits", "allowances")]
    assert {answer.status_code for answer in answers} == {403}
    assert stranger.get("/healthz").json() == {"status": "ok", "failing": []}


def test_the_cookie_alone_changes_nothing(pared, operator):
    browser = httpx.Client(base_url=pared.url, trust_env=False, follow_redirects=True, timeout=60)
    assert browser.get(operator.link).url == f"{pared.url}/admin"
    assert browser.post("/admin/limits", data={"cap": "1mbit"}).status_code == 403
    assert browser.patch("/api/admin/limits", json={"cap": "1mbit"}).status_code == 401


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"cap": "2M"}, "ambiguous"),
        ({"cap": -5}, "not a rate"),
        ({"floor": "reader", "ceiling": "lean"}, "above the ceiling"),
        ({"cap": "1mbit", "flor": "lean"}, "flor"),
        ({"floor": None}, "floor"),
    ],
)
def test_a_wrong_limit_is_named_and_changes_nothing(operator, changes, words):
    answer = operator.patch("/api/admin/limits", json=changes)
    assert answer.status_code == 422 and words in answer.json()["detail"]
    assert operator.get("/api/admin/limits").json() == NO_LIMITS


def test_a_floor_applies_to_the_next_page(pared, operator, origin):
    operator.patch("/api/admin/limits", json={"floor": "No-Images"})
    assert "level=no-images" in pared.client().get(origin.add(PAGE)).headers["pared-applied"]


def test_savings_are_the_same_in_the_api_the_metrics_and_the_command(pared, operator, ann):
    savings = operator.get("/api/admin/savings").json()
    [mine] = [row for row in savings["by_user"] if row["name"] == ann.address]
    assert (mine["responses"], mine["original"]) == (1, len(PAGE)) and 0 < mine["sent"] < 1000
    assert [row["name"] for row in savings["by_type"]] == ["page"]

    def measured():
        families = text_string_to_metric_families(operator.get("/metrics").text)
        return sum(s.value for each in families for s in each.samples if s.name == "pared_sent_bytes_total")

    wait_for(lambda: measured() == savings["by_day"][0]["sent"])
    assert json.loads(status(pared, "--json").stdout)["savings"] == savings
    shown = status(pared).stdout
    assert "Level    lean (floor off, ceiling reader)" in shown and ann.address in shown
    assert operator.get("/api/admin/history").json()[-1]["level"] in ("lean", "no-images")


def test_one_users_own_allowance(operator, ann):
    def level():
        return ann.get("http://pared.internal/api/status").json()["your_level"]

    assert operator.put(f"/api/admin/allowances/{ann.address}", json={"monthly": "100 B"}).status_code == 204
    assert level() == "reader"
    operator.delete(f"/api/admin/allowances/{ann.address}")
    assert level() == "lean"
    operator.put("/api/admin/allowances/ Bob", json={"daily": "1 GB"})
    assert {"login:bob": 10**9}.items() <= {
        u["name"]: u["daily"] for u in operator.get("/api/admin/users").json()
    }.items()
    assert operator.put("/api/admin/allowances/10.0.0.256", json={}).status_code == 422


def test_the_dashboard_on_a_phone(chromium, pared, operator, ann):
    page, asked = chromium.new_context(**PHONE).new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    operator.put("/api/admin/allowances/<b>" + "x" * 90, json={"daily": "1 GB"})
    page.goto(f"{pared.url}/admin")
    page.get_by_label("Admin token").fill(operator.link)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_label("Cap", exact=True).fill("2M")
    page.get_by_role("button", name="Apply").click()
    assert "ambiguous" in page.get_by_role("alert").inner_text()
    assert page.get_by_label("Cap", exact=True).input_value() == "2M"
    page.get_by_label("Cap", exact=True).fill("1,5 Mbit/s")
    page.get_by_role("button", name="Apply").click()
    page.get_by_text("Saved, and in force").wait_for()
    assert operator.get("/api/status").json()["cap_bps"] == 1_500_000
    operator.patch("/api/admin/limits", json={"cap": "3mbit"})
    page.get_by_text("of 3 Mbit/s").wait_for()

    page.get_by_text("Give one user other allowances").click()
    page.get_by_label("Address or login").fill("Carol")
    page.get_by_label("A day", exact=True).fill("50mb")
    page.get_by_role("button", name="Set", exact=True).click()
    assert "of 50 MB" in page.get_by_role("row", name="login:carol").inner_text()
    assert "login:<b>x" in page.inner_text("main")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert all(url.startswith(pared.url) for url in asked)
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Admin token").wait_for()


def test_limits_outlast_a_restart_until_the_configuration_changes(tmp_path):
    with Pared(tmp_path, "--cap", "1mbit") as pared:
        first = pared.operator()
        first.patch("/api/admin/limits", json={"cap": "5mbit", "ceiling": "no-scripts"})
    for configured, cap in ("1mbit", 5_000_000), ("2mbit", 2_000_000):
        with Pared(tmp_path, "--cap", configured) as pared:
            limits = pared.portal(headers=first.headers).get("/api/admin/limits").json()
            assert (limits["cap"], limits["ceiling"]) == (cap, "no-scripts")
    failed = status(pared)
    assert failed.returncode == 1 and "cannot reach pared" in failed.stderr


def test_a_new_token_shuts_out_the_old_one(tmp_path):
    with Pared(tmp_path) as pared:
        old = pared.operator()
        assert old.get(old.link, follow_redirects=True).status_code == 200
        assert status(pared, "--new-token").stdout.strip() != old.link
        assert (old.get("/admin").status_code, old.get("/metrics").status_code) == (403, 401)
        assert "refused the token" in status(pared, "--token", old.link.partition("token=")[2]).stderr
