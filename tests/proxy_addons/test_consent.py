"""Without a login, consent stays with the device that gave it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pared.storage import documents
from pared.storage.database import Database
from pared.users import preference_store
from tests.programs import need
from tests.running import PAGE, Pared

PORTAL, PROBE = "http://pared.internal", "https://probe.pared.internal/probe"
CHROME, SAFARI = "Mozilla/5.0 (Android 14) Chrome/131", "Mozilla/5.0 (iPhone) Safari/604"
ON_THE_LAN = """
import sys, httpx
client = httpx.Client(proxy=sys.argv[1], trust_env=False, headers={"sec-pared-prefs": sys.argv[2]})
print(client.get("http://pared.internal/api/preferences", timeout=60).text)
"""


@pytest.fixture(scope="module")
def auto(tmp_path_factory, origin_ca):
    with Pared(tmp_path_factory.mktemp("auto"), "--origin-ca", origin_ca.file) as proxy:
        proxy.roots = proxy.data_dir / "both.pem"
        proxy.roots.write_bytes(origin_ca.pem + (proxy.data_dir / "ca.pem").read_bytes())
        yield proxy


def browser(proxy, agent, address=None):
    return proxy.client(address=address, trust=proxy.roots, headers=PAGE | {"user-agent": agent})


def agree(client, **fields):
    client.get(PORTAL), client.get(PROBE)
    token = client.get(f"{PORTAL}/api/token").json()
    client.post(f"{PORTAL}/preferences", data=token | (fields or {"intercept": "on"}))
    assert fields or "HTTPS is on" in client.get(PROBE).text


def is_read(proxy, client, url):
    with browser(proxy, client.headers["user-agent"], client.address) as again:
        return "via" in again.get(url).raise_for_status().headers


@pytest.mark.parametrize("agent", [CHROME, SAFARI])
def test_a_newcomer_is_neither_read_nor_shown_as_having_agreed(auto, tls_origin, agent):
    ann, url = browser(auto, CHROME), tls_origin.add("<p>Private")
    agree(ann)
    assert is_read(auto, ann, url)
    bob = browser(auto, agent, ann.address)
    assert "You have agreed" not in bob.get(PORTAL).text and "HTTPS is on" not in bob.get(PROBE).text
    token = {"pared-token": bob.get(f"{PORTAL}/api/token").json()["token"]}
    assert not bob.patch(f"{PORTAL}/api/preferences", json={"grey": True}, headers=token).json()["intercept"]
    assert not is_read(auto, bob, url)

    assert "You have agreed" in ann.get(PORTAL).text and "HTTPS is on" in ann.get(PROBE).text
    assert is_read(auto, ann, url)
    agree(bob)
    assert is_read(auto, bob, url)


def test_a_newcomer_is_not_bridged_even_after_agreeing_to_be_read(auto, origin):
    ann, url = browser(auto, "Lynx/2.9"), origin.add("", "text/html", 302, location="https://a.test/")
    agree(ann, bridge="on")
    bob = browser(auto, "w3m/0.5", ann.address)
    agree(bob)
    assert bob.get(url).headers["location"] == "https://a.test/"
    ann.get(url)  # This finds that the port has no TLS.
    assert ann.get(url).headers["location"] == "http://a.test:443/"


@pytest.mark.parametrize("version", ["4", "6"])
def test_on_a_lan_the_hardware_address_tells_devices_apart(tmp_path, version):
    need("ip"), need("nsenter")
    isolate = [need("unshare"), "--map-root-user", "--net"]
    if subprocess.run([*isolate, "true"]).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("network namespaces are not permitted")
    scenario = [sys.executable, "-m", "tests.proxy_addons.test_consent", tmp_path, version]
    seen = json.loads(subprocess.run([*isolate, *scenario], stdout=subprocess.PIPE, check=True).stdout)
    assert seen == {
        "first release": ["low", False, False],
        "agreed": ["low", True, True],
        "after a restart": ["low", True, True],
        "newcomer": ["low", False, False],
        "back again": ["low", True, True],
    }


def lan(folder, version):
    """Runs in a network namespace of its own, with the device in a second one."""
    from tests.monitor.veth import ip

    near, far, prefix = (
        ("10.9.0.1", "10.9.0.2", "24") if version == "4" else ("fd09::1", "fd09::2", "64 nodad")
    )
    device = subprocess.Popen(
        ["unshare", "--net", "sh", "-c", "echo; read end"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    device.stdout.readline()
    ip(f"link add name near type veth peer name far netns {device.pid}")
    for name, address, namespace in ("near", near, None), ("far", far, device.pid):
        ip(f"address add {address}/{prefix} dev {name}", namespace)
        ip(f"link set {name} up", namespace)
    ip("link set lo up")

    def ask(proxy, hardware, prefs="grey"):
        ip(f"link set far address 02:00:00:00:00:0{hardware}", device.pid)
        ip("neighbour flush dev near")
        url = f"http://{near if version == '4' else f'[{near}]'}:{proxy.port}"
        enter = ["nsenter", "--net", "--target", str(device.pid)]
        got = json.loads(subprocess.check_output([*enter, sys.executable, "-c", ON_THE_LAN, url, prefs]))
        return [got[key] for key in ("quality", "intercept", "bridge")]

    database = Database.in_folder(folder)
    database.call(
        documents.write, preference_store.KIND, far, {"quality": "low", "intercept": True, "bridge": True}
    )
    database.close()
    with Pared(folder, "--lan") as proxy:
        seen = {"first release": ask(proxy, 1), "agreed": ask(proxy, 1, "intercept, bridge")}
    with Pared(folder, "--lan") as proxy:
        seen |= {"after a restart": ask(proxy, 1), "newcomer": ask(proxy, 2), "back again": ask(proxy, 1)}
    device.communicate()
    return seen


if __name__ == "__main__":
    print(json.dumps(lan(Path(sys.argv[1]), sys.argv[2])))
