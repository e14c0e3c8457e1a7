"""What worker processes do for a kept page. Everything that decodes a site's bytes is called from here."""

from collections.abc import Mapping

from extractors.document import HTML
from extractors.settings import Settings
from extractors.views.kept_page import pack_page, picture_urls
from pared.http.bodies import Body
from pared.http.codings import decode, encode


def pictures_in(page: Body, url: str, settings: Settings) -> list[str]:
    return picture_urls(decode(page.data, page.coding), page.charset, url, settings)


def packed(
    page: Body, url: str, settings: Settings, pictures: Mapping[str, Body], bar: str, room: int
) -> tuple[str, Body]:
    """The page's title, and the page as one compressed file."""
    plain = {}
    for address, picture in pictures.items():
        try:
            plain[address] = picture.media_type, decode(picture.data, picture.coding)
        except Exception:  # Each decompressor has errors of its own.
            continue
    title, markup = pack_page(decode(page.data, page.coding), page.charset, url, settings, plain, bar, room)
    return title[:300], Body(encode(markup.encode(errors="replace"), "gzip"), HTML, "gzip")


def unpacked(body: Body) -> bytes:
    return decode(body.data, body.coding)
