"""Files to download, sites that serve them, and a browser's headers."""

import html
import random
import re
import zlib

NAVIGATION = {
    "accept": "text/html,application/xhtml+xml,*/*;q=0.8",
    "upgrade-insecure-requests": "1",
    "user-agent": "Mozilla/5.0 (X11; Linux x86_64) Chrome/140.0 Safari/537.36",
}
FILE = random.Random(1).randbytes(1_000_000) * 12
PORTAL = "http://pared.internal"


def ranged(data, content_type="application/zip", *, tag='"1"', stop=None, **headers):
    """A route that serves ranges as RFC 9110 says. It breaks off at the byte that `stop()` gives."""

    def route(asked):
        found = re.fullmatch(r"bytes=(\d+)-(\d*)", asked.headers.get("range", ""))
        if not found or asked.headers.get("if-range", tag) != tag:
            first, last, about = 0, len(data) - 1, {"status": 200}
        else:
            first, last = int(found[1]), int(found[2] or len(data) - 1)
            about = {"status": 206, "content_range": f"bytes {first}-{last}/{len(data)}"}
        end = min(last + 1, (stop and stop()) or len(data))
        about |= {"content_length": last + 1 - first, "etag": tag, "cache_control": "no-store"}
        asked.reply(data[first:end], content_type, **about | headers)
        asked.close_connection = end <= last

    return route


def link(response, text):
    """Where the link whose text begins so leads, or None."""
    found = re.search(rf'href="?([^"> ]*)[^>]*>{re.escape(text)}', response.text)
    return found and str(response.url.join(html.unescape(found[1])))


def with_token(client):
    client.headers["pared-token"] = client.get(f"{PORTAL}/api/token").json()["token"]
    return client


def pdf_of(pages, padding=0):
    """A PDF in Helvetica. A page is a list of lines: their left end, height above the foot, size and text."""
    kids = " ".join(f"{5 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
        b"<</Length %d>>stream\n%b\nendstream" % (padding, FILE[:padding]),
    ]
    for at, lines in enumerate(pages):
        drawn = "".join(f"BT/F {size} Tf {x} {y} Td({text})Tj ET\n" for x, y, size, text in lines)
        content = zlib.compress(drawn.encode("cp1252"))
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            b"/Contents %d 0 R>>" % (6 + 2 * at),
            b"<</Length %d/Filter/FlateDecode>>stream\n%b\nendstream" % (len(content), content),
        ]
    data, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    size = len(objects) + 1
    end = b"trailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % (size, len(data))
    return data + b"xref\n0 %d\n" % size + table + end


REPORT = pdf_of([[(72, 700, 11, f"Tides on day {day}.")] for day in range(1, 26)], padding=2_000_000)
