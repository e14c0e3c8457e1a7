import json
import random
import re
import sqlite3
from contextlib import closing

import httpx
import pytest
import turbohtml
from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families

from tests.running import PHONE, Pared, command, wait_for, with_logins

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
    with Pared(with_logins(tmp_path_factory.mktemp("admin"), "bob", "carol")) as proxy:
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
    answers.append(stranger.post("/admin/limits", data={"cap": "1mbit"}))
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
    for nobody in ("10.0.0.256", "dave", "link:ship", "<b>"):
        assert operator.put(f"/api/admin/allowances/{nobody}", json={"daily": "1 GB"}).status_code == 422


def test_the_dashboard_on_a_phone(chromium, pared, operator, origin):
    page, asked = chromium.new_context(**PHONE).new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{pared.url}/admin")
    page.get_by_label("Admin token").fill(operator.link)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_label("Cap", exact=True).fill("2M")
    page.get_by_label("Billing day").fill("32")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_label("Cap", exact=True)).to_have_accessible_description(re.compile("ambiguous"))
    expect(page.get_by_label("Billing day")).to_have_accessible_description(re.compile("from 1 to 31"))
    page.get_by_label("Billing day").fill("1")
    assert page.get_by_label("Cap", exact=True).input_value() == "2M"
    page.get_by_label("Cap", exact=True).fill("1,5 Mbit/s")
    page.get_by_role("button", name="Apply").click()
    page.get_by_text("Saved, and in force").wait_for()
    assert operator.get("/api/status").json()["cap_bps"] == 1_500_000
    operator.patch("/api/admin/limits", json={"cap": "3mbit"})
    page.get_by_text("of 3 Mbit/s").wait_for()

    page.get_by_text("Give one user other allowances").click()
    page.get_by_label("Address or login").fill("127.0.0.0/24")
    page.get_by_label("A day", exact=True).fill("50mb")
    page.get_by_role("button", name="Set", exact=True).click()
    expect(page.get_by_label("Address or login")).to_have_accessible_description(re.compile("is a network"))
    page.get_by_label("Address or login").fill("Carol")
    page.get_by_role("button", name="Set", exact=True).click()
    assert "of 50 MB" in page.get_by_role("row", name="login:carol").inner_text()
    newcomer = pared.client()
    newcomer.get(origin.add(PAGE))
    page.locator("#user_table").get_by_text(newcomer.address).wait_for()
    page.route("**/admin/live*", lambda route: route.abort())
    page.get_by_text("These figures are old").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert all(url.startswith(pared.url) for url in asked)
    copy = {each["name"]: each["value"] for each in page.context.cookies()}
    assert pared.portal(cookies=copy).get("/admin").status_code == 200
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Admin token").wait_for()
    assert pared.portal(cookies=copy).get("/admin").status_code == 403


def test_the_heaviest_of_many_users_comes_first_and_each_can_be_found(pared, operator, origin):
    def listed(**query):
        table = turbohtml.parse(operator.get("/admin", params=query).text).select_one("#user_table")
        return [row.select_one("td").text.split()[0] for row in table.select("tr:has(td)")]

    addresses = [f"127.9.0.{number}" for number in range(1, 46)]
    for address in addresses:
        with pared.connect(address) as connection:
            url = origin.add(random.Random(1).randbytes(300_000 if address == addresses[-1] else 9), "x/y")
            connection.sendall(f"GET {url} HTTP/1.1\r\nConnection: close\r\n\r\n".encode())
            connection.makefile("rb").read()
    operator.get(operator.link)
    wait_for(lambda: listed(find="127.9.")[:1] == addresses[-1:])
    pages = [listed(find="127.9.", sort="name", page=page) for page in (1, 2, 3)]
    assert len(pages[0]) < len(addresses) and {name for page in pages for name in page} == set(addresses)


def test_the_link_has_the_port_that_the_proxy_took(pared):
    assert command("status", "--link", "--data-dir", pared.data_dir).stdout.startswith(f"{pared.url}/admin?")


def test_a_removed_login_leaves_no_usage(tmp_path, origin):
    with Pared(with_logins(tmp_path, "eve")) as pared:
        operator = pared.operator()
        pared.client(login=("eve", "eve's password")).get(origin.add(PAGE))
        wait_for(lambda: "login:eve" in operator.get("/api/admin/savings").text)
        assert command("user", "remove", "eve", "--data-dir", tmp_path).returncode == 0
        wait_for(lambda: "login:eve" not in operator.get("/api/admin/users").text)
    with closing(sqlite3.connect(next(tmp_path.glob("*.db")))) as database:
        assert "login:eve" not in "".join(database.iterdump())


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
