import pytest

from pared.http.resource_types import ResourceType
from pared.http.traffic_kinds import Kind, kind_of_response, kind_of_server


@pytest.mark.parametrize(
    ("host", "agent", "kind"),
    [
        ("rr3---sn-abc.GoogleVideo.com.", "", "video"),
        ("vod-east.cdn.example", "", "video"),
        ("video-lhr6-1.xx.examplecdn.test", "", "video"),
        ("video.shop.example", "", "other"),
        ("vodafone.example", "", "other"),
        ("notgooglevideo.com", "", "other"),
        ("7.tlu.dl.delivery.mp.microsoft.com", "", "updates"),
        ("mirror.example", "Debian APT-HTTP/1.3 (2.6.1)", "updates"),
        ("cvws.icloud-content.com", "", "backup"),
        ("eu.nas.example", "", "backup"),
    ],
)
def test_servers(host, agent, kind):
    assert kind_of_server(host, agent, {"nas.example": Kind.BACKUP}) == kind


@pytest.mark.parametrize(
    ("server", "path", "use", "headers", "kind"),
    [
        ("other", "/", "document", {"content-type": "text/html; charset=utf-8"}, "pages"),
        ("other", "/a.ts", "script", {"content-type": "text/javascript"}, "pages"),
        ("other", "/a.ts?x", "xmlhttprequest", {"content-type": "application/octet-stream"}, "video"),
        ("other", "/a", "xmlhttprequest", {"content-type": "application/dash+xml"}, "video"),
        ("other", "/a", "other", {"content-type": "image/svg+xml"}, "pictures"),
        ("other", "/a.pdf", "document", {"content-type": "application/pdf"}, "downloads"),
        ("other", "/a.csv", "document", {"content-disposition": "Attachment"}, "downloads"),
        ("other", "/a.deb", "other", {}, "updates"),
        ("other", "/a.deb", "document", {"content-type": "application/octet-stream"}, "downloads"),
        ("updates", "/list", "other", {"content-type": "text/plain"}, "updates"),
        ("backup", "/help", "document", {"content-type": "text/html"}, "pages"),
    ],
)
def test_responses(server, path, use, headers, kind):
    assert kind_of_response(Kind(server), f"http://a.test{path}", ResourceType(use), headers) == kind
