import pytest

ARTICLE = (
    "<!doctype html><title>t</title>" + "<p>Some words to read here." * 200 + "<img src=a.png alt=Heron>"
)


@pytest.mark.parametrize("http2", [False, True])
def test_https_is_read(pared, tls_origin, http2):
    got = pared.client("level=no-images", http2=http2).get(tls_origin.add(ARTICLE))
    assert got.http_version == ("HTTP/2" if http2 else "HTTP/1.1")
    assert "[image: Heron]" in got.text
