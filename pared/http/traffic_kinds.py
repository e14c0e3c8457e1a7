"""What traffic is for. A tunnel shows only its server's name and perhaps its program."""

import re
from collections.abc import Mapping
from enum import StrEnum

from extractors.dom.addresses import domains_of
from pared.http.bodies import content_type
from pared.http.resource_types import ResourceType


class Kind(StrEnum):
    PAGES = "pages"
    """With their scripts, styles, fonts and data."""
    PICTURES = "pictures"
    VIDEO = "video"
    """With sound."""
    UPDATES = "updates"
    BACKUP = "backup"
    DOWNLOADS = "downloads"
    OTHER = "other"


_SERVERS = {
    Kind.UPDATES: """
        windowsupdate.com update.microsoft.com delivery.mp.microsoft.com do.dsp.mp.microsoft.com
        officecdn.microsoft.com assets1.xboxlive.com assets2.xboxlive.com
        swcdn.apple.com swdist.apple.com swdownload.apple.com swscan.apple.com mesu.apple.com gdmf.apple.com
        appldnld.apple.com oscdn.apple.com updates.cdn-apple.com updates-http.cdn-apple.com
        iosapps.itunes.apple.com osxapps.itunes.apple.com
        ota.googlezip.net update.googleapis.com edgedl.me.gvt1.com ota-cache1.googlezip.net
        ota-cache2.googlezip.net download.cdn.mozilla.net aus5.mozilla.org fota-cloud-dn.ospserver.net
        steamcontent.com dl.playstation.net update.playstation.net d4c.nintendo.net
    """,
    Kind.BACKUP: """
        icloud-content.com photos.googleapis.com photosdata-pa.googleapis.com backup.googleapis.com
        content.dropboxapi.com block.dropbox.com block-edge.dropbox.com
        storage.live.com carbonite.com crashplanpro.com
    """,
    Kind.VIDEO: """
        googlevideo.com nflxvideo.net ttvnw.net aiv-cdn.net aiv-delivery.net pv-cdn.net dssott.com
        tiktokcdn.com tiktokcdn-us.com tiktokcdn-eu.com v.redd.it video.twimg.com vimeocdn.com
        bilivideo.com cdndirector.dailymotion.com cloudflarestream.com stream.mux.com
    """,
}
_KIND_OF_SERVER = {name: kind for kind, names in _SERVERS.items() for name in names.split()}
_VIDEO_LABEL = re.compile(r"(?:^|[.-])(?:hls|vod|video(?=[.-].*(?:cdn|akamai|edge)))\d*[.-].*\.")
_UPDATERS = re.compile(
    r"Debian APT|libdnf|urlgrabber|ZYpp|pacman/|apk-tools|snapd/|flatpak/|fwupd/|Windows-Update-Agent"
    r"|Microsoft-Delivery-Optimization|softwareupdated|Software%20Update|GoogleUpdate"
)
_PACKAGE = re.compile(r"\.(?:u?deb|d?rpm|msu|cab|esd|ipsw|pkg\.tar\.\w+)$")
_SEGMENT = re.compile(r"\.(?:m3u8|mpd|m4[sav]|cmf[av]|mp[34]|webm|ts)$")
_PLAYED = re.compile(r"(?:video|audio)/|.*(?:mpegurl|dash\+xml|mp4$|yt-ump)")
_TEXT = re.compile(r"text/|.*(?:json|xml$|javascript|wasm|font)")
_OF_A_PAGE = (ResourceType.SCRIPT, ResourceType.STYLE, ResourceType.FONT)


def kind_of_server(host: str, agent: str, named: Mapping[str, Kind]) -> Kind:
    """`named` has the operator's own servers. A name stands for its subdomains too."""
    host = host.lower().rstrip(".")
    for names in (named, _KIND_OF_SERVER):
        if kind := next((names[domain] for domain in domains_of(host) if domain in names), None):
            return kind
    return (
        Kind.UPDATES if _UPDATERS.search(agent) else Kind.VIDEO if _VIDEO_LABEL.search(host) else Kind.OTHER
    )


def kind_of_response(server: Kind, url: str, use: ResourceType, headers: Mapping[str, str]) -> Kind:
    """What is known of the `server` holds, except for pages that a browser shows."""
    media_type = content_type(headers.get("content-type", ""))[0]
    path, is_text = url.partition("?")[0].lower(), bool(_TEXT.match(media_type))
    is_saved = headers.get("content-disposition", "").lstrip().lower().startswith("attachment")
    if server in (Kind.UPDATES, Kind.BACKUP) and not (use is ResourceType.PAGE and is_text):
        return server
    if _PACKAGE.search(path) and use is not ResourceType.PAGE:
        return Kind.UPDATES
    if is_saved:
        return Kind.DOWNLOADS
    if use is ResourceType.PICTURE or media_type.startswith("image/"):
        return Kind.PICTURES
    if use is ResourceType.MEDIA or _PLAYED.match(media_type):
        return Kind.VIDEO
    if is_text or use in _OF_A_PAGE:
        return Kind.PAGES
    if server is Kind.VIDEO or _SEGMENT.search(path):
        return Kind.VIDEO
    return Kind.DOWNLOADS if media_type and use is not ResourceType.DATA else Kind.OTHER
