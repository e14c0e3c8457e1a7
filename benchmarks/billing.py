"""How closely the data plan counts the IP packets of an emulated link, wherever pared runs.

python -m benchmarks.billing
"""

import os
import tempfile
import time
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path

import httpx

from pared.storage.authority import Authority
from tests.origin import Origin, certificate_for
from tests.running import PICTURE, Pared, command
from tests.slow_link import FAR, run

LINKS = ("4mbit,50ms", "4mbit,50ms,2%")
PLACES = ("server", "router", "pair")


def browse(client, plain, secure):
    """Short connections, small and large bodies, a tunnel, an upload, and a download that is broken off."""
    for _ in range(20):
        client.get(plain.add("<p>" + os.urandom(4000).hex()), headers={"connection": "close"})
        client.get(plain.add(os.urandom(9000), "image/x-unknown"), headers=PICTURE)
        client.get(secure.add(os.urandom(3000), "text/plain"))
    client.get(secure.add(os.urandom(500_000), "application/zip"))
    client.get(plain.add(os.urandom(500_000), "application/zip"))
    client.post(plain.add("done"), content=os.urandom(200_000))
    with client.stream("GET", plain.add(os.urandom(9_000_000), "video/mp4")) as video:
        next(video.iter_raw(200_000))
    with suppress(httpx.HTTPError):
        client.get("http://pared.internal/go/reader/" + plain.add("<p>Hello").replace("://", "/"))


def measure(link, place, folder):
    """Returns the bytes that the plan counted, and those of the link's packets."""
    flags = ("--allow-destination", FAR, "--data-plan", "100GB")
    authority = Authority(folder / "origin")
    with ExitStack() as stack:
        with link.far_end():
            plain = stack.enter_context(Origin(address=(FAR, 0)))
            secure = stack.enter_context(Origin(certificate_for(authority, FAR, folder / "pem"), (FAR, 0)))
            plain.url, secure.url = f"http://{FAR}:{plain.server_port}", f"https://{FAR}:{secure.server_port}"
            if place != "router":
                proxy = stack.enter_context(Pared(folder / "far", *flags, "--lan", "--cap-side", "client"))
        if place == "pair":
            invited = command(
                "link", "add", "a", "--address", f"{FAR}:{proxy.port}", "--data-dir", folder / "far"
            )
            flags += ("--link", invited.stdout.strip())
        if place != "server":
            proxy = stack.enter_context(Pared(folder / "near", *flags, "--cap-side", "origin"))
        at_proxy = link.far_end if place == "server" else nullcontext

        def counts():
            time.sleep(5)
            with at_proxy():
                return httpx.get(f"{proxy.url}/api/status", trust_env=False, timeout=60).json()["plan"][
                    "used"
                ], link.bytes

        before = counts()
        address = f"http://{FAR if place == 'server' else '127.0.0.1'}:{proxy.port}"
        with httpx.Client(
            proxy=address, verify=False, timeout=120, headers={"accept": "text/html"}
        ) as client:
            browse(client, plain, secure)
        return [after - earlier for after, earlier in zip(counts(), before, strict=True)]


if __name__ == "__main__":
    print("place, link, counted, in packets, difference")
    for place in PLACES:
        for shape in LINKS:
            with tempfile.TemporaryDirectory() as name:
                counted, billed = run(shape, measure, place, Path(name))
            print(f"{place}, {shape}, {counted}, {billed}, {counted / billed - 1:+.1%}", flush=True)
