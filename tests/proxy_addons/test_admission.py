import base64
import http.client
import socket
import ssl

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pared.storage.database import Database
from pared.users import accounts
from proxy_addons.admission import Entry, basic_login, entry_for
from tests.origin import certificate_for
from tests.running import PAGE, Pared

ANN, BO = ("ann", "corréct horse"), ("bo", "staple:battery")
PREFERENCES = "http://pared.internal/api/preferences"


def basic(login, charset="utf-8"):
    return "Basic " + base64.b64encode(":".join(login).encode(charset)).decode()


def add_logins(folder):
    database = Database.in_folder(folder)
    for login in (ANN, BO):
        database.call(accounts.set_password, *login)
    database.close()


@pytest.fixture(scope="module")
def closed(tmp_path_factory, origin_ca):
    folder = tmp_path_factory.mktemp("closed")
    add_logins(folder)
    own = certificate_for(origin_ca, "localhost", folder / "own.pem")
    flags = ["--require-login", "--tls-cert", own, "--allow-destination", "127.0.0.1"]
    with Pared(folder, *flags, "--origin-ca", origin_ca.file, local=False) as proxy:
        yield proxy


@pytest.mark.parametrize(
    ("address", "lan", "encrypted", "entry"),
    [
        ("127.0.0.1", False, False, Entry.FREE),
        ("::1", False, False, Entry.FREE),
        ("192.168.1.7", True, False, Entry.FREE),
        ("fd00::7", True, False, Entry.FREE),
        ("192.168.1.7", False, False, Entry.WITH_LOGIN),
        ("93.184.216.34", True, False, Entry.REFUSED),
        ("2600::1", True, False, Entry.REFUSED),
        ("93.184.216.34", True, True, Entry.WITH_LOGIN),
    ],
)
def test_entry(address, lan, encrypted, entry):
    assert entry_for(address, lan=lan, encrypted=encrypted) is entry


@pytest.mark.parametrize("charset", ["utf-8", "latin-1"])
def test_a_login_is_read_as_clients_send_it(charset):
    assert basic_login(basic(("Ann ", ANN[1]), charset)) == ANN


@given(st.text())
def test_any_header_gives_a_login_or_none(text):
    assert len(basic_login("Basic " + text) or "no") == 2


def test_a_login_is_asked_for_and_never_passed_on(closed, origin):
    url = origin.add("<p>Hello")
    refused = closed.client().get(url)
    assert refused.status_code == 407 and refused.headers["proxy-authenticate"].startswith("Basic")
    assert closed.client(login=("ann", "wrong")).get(url).status_code == 407
    assert not origin.asked(url)
    assert closed.client(login=ANN).get(url).status_code == 200
    assert "proxy-authorization" not in origin.asked(url)[0].headers


def test_connect_is_retried_on_the_same_connection(closed, origin_ca, tls_origin):
    ask = f"CONNECT localhost:{tls_origin.server_port} HTTP/1.1\r\nHost: localhost\r\n"
    with closed.connect() as connection:
        for login, status in (("", 407), (basic(("ann", "wrong")), 407), (basic(ANN), 200)):
            connection.sendall(f"{ask}Proxy-Authorization: {login}\r\n\r\n".encode())
            answer = http.client.HTTPResponse(connection)
            answer.begin()
            assert answer.status == status
            answer.read(answer.length or 0)
        inside = ssl.create_default_context(cafile=origin_ca.file).wrap_socket(
            connection, server_hostname="localhost"
        )
        inside.sendall(b"GET /nothing HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert inside.recv(100).startswith(b"HTTP/1.1 404")


def test_two_logins_behind_one_address_keep_their_own_settings(closed):
    ann = closed.client("level=reader", login=ANN)
    bo = closed.client("level=no-media", login=BO, address=ann.address)
    assert [each.get(PREFERENCES).json()["level"] for each in (ann, bo)] == ["reader", "no-media"]
    assert closed.portal(auth=ANN).get("/api/preferences").json()["level"] == "reader"


def test_guessing_locks_out_only_that_address(closed):
    guesser = closed.client()
    tries = [*(("ann", f"guess {n}") for n in range(accounts.TRIES)), ANN]
    answers = [guesser.get(PREFERENCES, headers={"proxy-authorization": basic(each)}) for each in tries]
    assert [each.status_code for each in answers] == [407] * accounts.TRIES + [429]
    assert closed.client(login=ANN).get(PREFERENCES).status_code == 200


def test_proxy_and_portal_are_reached_over_tls(closed, origin, origin_ca):
    roots, secure = ssl.create_default_context(cafile=origin_ca.file), f"https://localhost:{closed.port}"
    with httpx.Client(
        proxy=httpx.Proxy(secure, ssl_context=roots, auth=BO), timeout=60, trust_env=False
    ) as client:
        assert "via" in client.get(origin.add("<p>Hello"), headers=PAGE).raise_for_status().headers
    with httpx.Client(base_url=secure, verify=roots, timeout=60, trust_env=False) as client:
        assert client.get("/").status_code == 401
        assert "logged in as <b>bo</b>" in client.get("/", auth=BO).text
        assert f'"HTTPS localhost:{closed.port}"' in client.get("/proxy.pac").text


@pytest.mark.parametrize(
    ("path", "status"),
    [("/healthz", 200), ("/api/status", 200), ("/metrics", 401), ("/go", 401), ("/api/jobs", 401)],
)
def test_what_needs_no_login_on_loopback(closed, path, status):
    assert httpx.get(closed.url + path, timeout=60, trust_env=False).status_code == status


def test_the_gateway_obeys_the_rules_on_destinations_after_a_redirect_too(closed, origin):
    with socket.create_server(("127.0.0.9", 0)) as private:
        url = f"http://127.0.0.9:{private.getsockname()[1]}/"
        for start in (url, origin.add("", "text/html", 302, location=url)):
            got = closed.portal(auth=ANN).get("/go", params={"url": start}, follow_redirects=True)
            assert got.status_code == 403 and "not allowed" in got.text


def test_a_browser_logs_in_where_that_is_optional(pared, chromium, origin):
    add_logins(pared.data_dir)
    proxy = {"server": pared.url, "bypass": "<-loopback>", "username": BO[0], "password": BO[1]}
    pared.client("level=no-images", login=BO)
    with chromium.new_context(proxy=proxy) as context:
        page = context.new_page()
        page.goto("http://pared.internal/")
        page.get_by_role("link", name="Log in").click()
        assert "You are logged in as bo." in page.inner_text("main")
        page.goto(origin.add("<p>Some words." * 100 + "<img src=a.png alt=Heron>"))
        assert "[image: Heron]" in page.inner_text("body")
