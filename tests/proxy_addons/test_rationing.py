"""The data plan, the schedules and the usage figures, through the real proxy."""

import os
import ssl
import time
from datetime import date, datetime, timedelta

import httpx
import pytest

from tests.running import PICTURE, Pared, command, wait_for

MB = 1_000_000
ANY = {"accept": "*/*"}
RESET = {
    "data_plan": "200 MB",
    "run_over": False,
    "unbilled_hours": "",
    "updates": "allow",
    "site_totals": False,
    "update_server": [],
    "video_server": [],
}


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    flags = ("--data-plan", "200 MB/month", "--billing-day", f"{date.today().day}th")
    with Pared(tmp_path_factory.mktemp("plan"), *flags) as running:
        running.admin = running.operator()
        yield running


@pytest.fixture
def admin(proxy):
    change(proxy.admin, **RESET)
    proxy.admin.delete("/api/admin/plan/top-ups")
    leave(proxy.admin, 1)
    return proxy.admin


@pytest.fixture
def tunnelled(proxy, origin_ca):
    return proxy.client(trust=origin_ca.file)


def change(admin, **limits):
    admin.patch("/api/admin/limits", json=limits).raise_for_status()


def leave(admin, share):
    """Makes that share of the plan what is left."""
    return admin.put("/api/admin/plan/used", json={"used": round((1 - share) * 200 * MB)}).json()


def around_now():
    return "-".join(f"{datetime.now() + timedelta(hours=hours):%H:%M}" for hours in (-1, 1))


def endless(asked):
    asked.reply(b"", "application/octet-stream", content_length=None, transfer_encoding="chunked")
    for _ in range(4000):
        asked.wfile.write(b"10000\r\n" + bytes(0x10000) + b"\r\n")


def test_usage_by_kind_adds_up_and_includes_tunnels(proxy, admin, origin, tls_origin, tunnelled):
    change(admin, update_server=["localhost"], site_totals=True)
    tunnelled.get(tls_origin.add(bytes(3 * MB), "application/octet-stream"))
    tunnelled.get(origin.add(bytes(2 * MB), "video/mp4"), headers=ANY)
    tunnelled.get(origin.add(bytes(MB), "application/zip"), headers=ANY)
    tunnelled.get(origin.add(os.urandom(MB // 2), "image/x-unknown"), headers=PICTURE)

    def own():
        return tunnelled.get("http://pared.internal/api/usage").json()

    wait_for(lambda: own()["by_kind"]["updates"] > 3 * MB)
    usage = own()
    sizes = {kind: size / MB for kind, size in usage["by_kind"].items() if size > MB / 10}
    assert 3 < sizes.pop("updates") < 3.5  # A tunnel is counted in packets, with those that were sent again.
    assert sizes == {"video": 2, "downloads": 1, "pictures": 0.5}
    assert sum(usage["by_kind"].values()) == usage["total"] and usage["by_site"] is None
    assert admin.get("/api/admin/usage").json()["by_site"]["localhost"] > 3 * MB
    assert "keeps totals" in tunnelled.get("http://pared.internal/").text
    assert 'pared_usage_bytes{kind="video"}' in admin.get("/metrics").text
    change(admin, site_totals=False)
    change(admin, site_totals=True)
    assert admin.get("/api/admin/usage").json()["by_site"] == {}


def test_near_its_end_the_plan_is_kept_for_text(proxy, admin, origin):
    leave(admin, 0.05)
    client, page = proxy.client(), origin.add("<title>t</title><p>Still here" + "<script>1</script>" * 99)
    assert "Still here" in client.get(page).text
    for kind in ("video/mp4", "application/zip"):
        refused = client.get(origin.add(bytes(MB), kind), headers=ANY)
        assert refused.status_code == 429 and "nearly spent" in refused.text
    assert client.post(page, content=bytes(MB)).status_code == 429
    assert client.get("http://pared.internal/api/status").json()["your_level"] == "reader"


def test_a_spent_plan_says_why_until_a_top_up(proxy, admin, origin, tls_origin, tunnelled):
    assert leave(admin, 0)["left"] == 0
    page = origin.add("<p>Open")
    for url in (page, f"http://pared.internal/go/reader/{page.replace('://', '/')}"):
        refused = tunnelled.get(url)
        assert refused.status_code == 429 and "The data plan of 200 MB is spent" in refused.text
    with pytest.raises(httpx.ProxyError, match="429"):
        tunnelled.get(tls_origin.url)
    assert not origin.asked(page) and "0 B</b> is left" in tunnelled.get("http://pared.internal/usage").text
    change(admin, run_over=True)
    assert "Open" in tunnelled.get(page).text
    change(admin, run_over=False)
    assert admin.post("/api/admin/plan/top-ups", json={"size": "1 gb"}).json()["size"] == 1200 * MB
    assert "Open" in tunnelled.get(page).text


def test_unbilled_hours_open_a_spent_plan_and_cost_nothing(proxy, admin, origin):
    change(admin, unbilled_hours=around_now())
    before = leave(admin, 0)["used"]
    assert len(proxy.client().get(origin.add(bytes(3 * MB), "application/zip")).content) == 3 * MB
    wait_for(lambda: admin.get("/api/admin/usage").json()["unbilled"] > 3 * MB)
    assert admin.get("/api/admin/plan").json()["used"] == before


def test_a_download_that_could_not_end_is_not_begun(proxy, admin, origin):
    huge = origin.add(b"x", "application/zip", content_length=190 * MB)
    refused = proxy.client().get(huge, headers=ANY)
    assert refused.status_code == 429 and "It is 190 MB" in refused.text


@pytest.mark.parametrize("secure", [False, True])
def test_a_transfer_under_way_is_broken_off(tmp_path, origin, tls_origin, origin_ca, secure):
    flags = ("--data-plan", "50MB", "--billing-day", date.today().day, "--video-server", "localhost")
    with Pared(tmp_path, *flags, "--level", "off") as proxy:
        got = 0
        with (
            pytest.raises((httpx.TransportError, ssl.SSLError)),
            proxy.client(trust=origin_ca.file).stream(
                "GET", (tls_origin if secure else origin).add(endless)
            ) as body,
        ):
            for piece in body.iter_raw():
                got += len(piece)
        assert 5 * MB < got < 15 * MB


def test_updates_are_held_or_left_for_the_unbilled_hours(proxy, admin, origin, tls_origin, tunnelled):
    change(admin, updates="Hold", update_server="localhost")
    package = origin.add(b"x", "application/octet-stream", path="/pool/a_1.deb")
    held = tunnelled.get(package, headers=ANY)
    assert (held.status_code, held.headers["retry-after"]) == (
        503,
        "3600",
    ) and "updates are held" in held.text
    with pytest.raises(httpx.ProxyError, match="503"):
        tunnelled.get(tls_origin.url)
    change(admin, updates="unbilled", unbilled_hours="-".join(around_now().split("-")[::-1]))
    assert "not billed" in tunnelled.get(package, headers=ANY).text
    change(admin, unbilled_hours=around_now())
    assert tunnelled.get(package, headers=ANY).content == b"x"


def test_video_in_a_tunnel_is_slowed_unless_the_level_is_off(proxy, admin, tls_origin, origin_ca):
    """Only the slow case is bounded in time, so a busy machine cannot fail it."""
    change(admin, video_server=["localhost"])
    began = time.monotonic()
    proxy.client(trust=origin_ca.file).get(tls_origin.add(bytes(200_000), "video/mp4"))
    assert time.monotonic() - began > 1.8
    unchanged = proxy.client("level=off", trust=origin_ca.file)
    assert len(unchanged.get(tls_origin.add(bytes(8 * MB), "video/mp4")).content) == 8 * MB


@pytest.mark.parametrize(
    ("limits", "cause"),
    [
        ({"data_plan": "20"}, "needs a unit"),
        ({"data_plan": "5 GB", "billing_day": 32}, "from 1 to 31"),
        ({"unbilled_hours": "night"}, "not a span of hours"),
        ({"data_plan": "5 GB", "backup": "unbilled"}, "unbilled-hours names some"),
    ],
)
def test_bad_values_change_nothing(admin, limits, cause):
    before, refused = admin.get("/api/admin/limits").json(), admin.patch("/api/admin/limits", json=limits)
    assert refused.status_code == 422 and cause in refused.json()["detail"]
    assert admin.get("/api/admin/limits").json() == before


def test_erasing_a_users_data_does_not_refill_the_plan(proxy, admin, origin):
    client = proxy.client()
    client.get(origin.add(bytes(2 * MB), "application/zip"), headers=ANY)
    token = client.get("http://pared.internal/api/token").json()["token"]
    client.post("http://pared.internal/preferences/erase", data={"token": token, "sure": "yes"})
    assert client.get("http://pared.internal/api/usage").json()["total"] < MB
    assert admin.get("/api/admin/plan").json()["used"] > 2 * MB


def test_the_dashboard_enters_a_top_up_once_and_status_shows_it(proxy, admin, chromium):
    page = chromium.new_page()
    page.goto(admin.link)
    page.get_by_label("Add a top-up").fill("50")
    page.get_by_role("button", name="Save the plan").click()
    assert "needs a unit" in page.locator("#fault-0").inner_text()
    page.get_by_label("Add a top-up").fill("50 MB")
    page.get_by_label("as the carrier says").fill("100,5 MB")
    with page.expect_request("**/admin/limits") as sent:
        page.get_by_role("button", name="Save the plan").click()
    form = {"content-type": "application/x-www-form-urlencoded"}
    assert page.request.post(sent.value.url, data=sent.value.post_data, headers=form).ok
    page.get_by_label("System updates").select_option("hold")
    page.get_by_role("button", name="Save the plan").click()
    assert admin.get("/api/admin/limits").json()["updates"] == "hold"
    shown = command("status", "--port", proxy.port, "--data-dir", proxy.data_dir).stdout
    assert "101 MB used and 149 MB left of 250 MB" in shown and "Forecast" in shown
