"""A form changes only what its user changed: from an older tab, and after Back."""

import pytest
import turbohtml

from tests.pared.portal.test_admin import NO_LIMITS
from tests.pared.portal.test_preferences import PORTAL, stored, token
from tests.running import PHONE, Pared, with_logins


@pytest.fixture(scope="module")
def pared(tmp_path_factory):
    with Pared(with_logins(tmp_path_factory.mktemp("edits"), "form", "api")) as proxy:
        yield proxy


@pytest.fixture
def user(pared):
    return pared.client(base_url=PORTAL, follow_redirects=True)


@pytest.fixture(scope="module")
def signed_in(pared):
    client = pared.operator()
    client.get(client.link)
    return client


@pytest.fixture
def operator(signed_in):
    signed_in.patch("/api/admin/limits", json=NO_LIMITS)
    return signed_in


@pytest.fixture
def phone(pared, chromium):
    pared.portal().put("/api/preferences", json={})
    with chromium.new_context(**PHONE, base_url=pared.url, java_script_enabled=False) as context:
        yield context


def fields(response, action):
    return dict(turbohtml.parse(response.text).select_one(f"form[action^='{action}']").form_data())


def patch(user, **changes):
    user.patch("/api/preferences", json=changes, headers=token(user)).raise_for_status()


def save(page):
    with page.expect_navigation():
        page.get_by_role("button", name="Save").first.click()


def test_an_older_tab_keeps_what_was_changed_since(user):
    patch(user, intercept=True, tunnel="a.test b.test")
    tab = fields(user.get("/preferences"), "/preferences")
    patch(user, intercept=False, width=500, fonts=False, tunnel="b.test bank.test")
    user.post("/preferences", data=tab | {"quality": "low", "tunnel": "A.test, https://new.test/"})
    assert stored(user) == {
        "width": 500,
        "quality": "low",
        "filters": {"fonts": False},
        "tunnel": ("bank.test", "new.test"),
    }


def test_a_page_that_the_browser_kept_does_not_repeat_its_edit(user):
    kept = fields(user.get("/preferences"), "/preferences") | {"intercept": "on", "tags": "b"}
    user.post("/preferences", data=kept)
    patch(user, intercept=False, tags="")
    user.post("/preferences", data=kept | {"quality": "low"})
    assert stored(user) == {"quality": "low"}


@pytest.mark.parametrize("consented", [True, False])
def test_a_kept_page_that_is_as_first_drawn_again_never_leaves_consent_on(user, consented):
    patch(user, intercept=consented)
    first = fields(user.get("/preferences"), "/preferences")
    user.post("/preferences", data=first | {"intercept": "off" if consented else "on", "width": "500"})
    answer = user.post("/preferences", data=first | {"quality": "low"})
    assert stored(user) == {"quality": "low", "width": 500} and "saved before" in answer.text


def test_an_edit_outlasts_a_fault_and_still_undoes_nothing(user):
    tab = fields(user.get("/preferences"), "/preferences")
    patch(user, tunnel="bank.test", grey=True)
    refused = user.post("/preferences", data=tab | {"width": "wide", "tunnel": "a.test", "quality": "low"})
    user.post("/preferences", data=fields(refused, "/preferences") | {"width": "360"})
    assert stored(user) == {"quality": "low", "grey": True, "tunnel": ("bank.test", "a.test")}


@pytest.mark.parametrize(
    ("since", "typed"),
    [({"tunnel": "a.test"}, {"level": "off"}), ({"sites": {"a.test": "off"}}, {"unread": "on"})],
)
def test_an_older_site_page(user, since, typed):
    tab = fields(user.get("/site?host=a.test"), "/site")
    patch(user, **since)
    user.post("/site", data=tab | typed)
    assert stored(user) == {"sites": {"a.test": "off"}, "tunnel": ("a.test",)}


def test_an_older_dashboard_keeps_a_cap_set_since(operator):
    tab = fields(operator.get("/admin"), "/admin/limits")
    operator.patch("/api/admin/limits", json={"cap": 2_000_000})
    operator.post("/admin/limits", data=tab | {"floor": "lean"})
    assert operator.get("/api/admin/limits").json() == NO_LIMITS | {"cap": 2_000_000, "floor": "lean"}
    refused = operator.post("/admin/limits", data=tab | {"cap": "2"})
    assert refused.status_code == 422 and "needs a unit" in refused.text


@pytest.mark.parametrize("way", ["form", "api"])
def test_a_daily_allowance_leaves_the_monthly_one(operator, way):
    def give(**amounts):
        if way == "form":
            form = fields(operator.get("/admin"), "/admin/limits")
            operator.post("/admin/limits", data=form | {"user": way} | amounts)
        else:
            operator.put(f"/api/admin/allowances/{way}", json=amounts)
        users = operator.get("/api/admin/users").json()
        return next((each["daily"], each["monthly"]) for each in users if each["name"] == f"login:{way}")

    operator.patch("/api/admin/limits", json={"monthly_allowance": "3 kB"})
    assert give(daily="1 kB") == (1000, 3000)
    assert give(monthly="5 kB") == (1000, 5000)
    assert give(daily="none") == (None, 5000)


def test_back_on_a_phone_does_not_bring_consent_back(pared, phone):
    page = phone.new_page()
    page.goto("/preferences")
    page.get_by_label("Read HTTPS").check()
    save(page)
    page.goto("/")
    page.get_by_role("button", name="Stop reading my HTTPS").click()
    page.get_by_role("button", name="Let pared read my HTTPS").wait_for()
    while not page.url.endswith("/preferences"):
        page.go_back()
    page.get_by_label("Picture quality").select_option("low")
    save(page)
    assert stored(pared.portal()) == {"quality": "low"}


def test_two_tabs_on_a_phone(pared, phone):
    tabs = phone.new_page(), phone.new_page()
    for tab in tabs:
        tab.goto("/preferences")
    for tab, site in zip(tabs, ("bank.test", "clinic.test"), strict=True):
        tab.get_by_label("Never read").fill(site)
        save(tab)
    assert tabs[1].get_by_label("Never read").input_value() == "bank.test clinic.test"
