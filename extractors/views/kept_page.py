"""A page as one harmless file with its pictures inside, which can be read with no connection."""

from base64 import b64encode
from collections.abc import Mapping

from turbohtml import Element

from extractors.dom.page import Page
from extractors.filters.lazy_loading import best_source
from extractors.filters.placeholders import pixels
from extractors.filters.sanitizer import GatewayLinks, sanitize
from extractors.settings import Settings

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'"


def picture_urls(markup: bytes, charset: str | None, url: str, settings: Settings) -> list[str]:
    """The addresses of a page's pictures, each once, in the page's order."""
    page = Page.parse(markup, url, settings, charset)
    found = (_source(page, image) for image in page.tree.select("img"))
    return list(dict.fromkeys(each for each in found if each.startswith(("http://", "https://"))))


def pack_page(
    markup: bytes,
    charset: str | None,
    url: str,
    settings: Settings,
    pictures: Mapping[str, tuple[str, bytes]],
    bar: str,
    room: int,
) -> tuple[str, str]:
    """The page's title and its markup. `pictures` holds media types and bytes by address.

    A picture counts against `room` each time that it shows. One that is missing leaves its `alt` text.
    """
    page = Page.parse(markup, url, settings, charset)
    for image in page.tree.select("img"):
        media_type, data = pictures.get(_source(page, image), ("", b""))
        if 0 < len(data) <= room:
            image.attrs["src"] = f"data:{media_type};base64,{b64encode(data).decode()}"
            room -= len(data)
    page.tree.remove("form :is(input, select, textarea, button)")
    for form in page.tree.select("form"):
        form.tag = "div"
    safe = sanitize(
        page.tree.encode("utf-8"), "utf-8", url, GatewayLinks("", "", bar, language=settings.language)
    )
    # A copy that is saved to a device has no headers, so the file itself states its charset and policy.
    # Parsers put these two into the head, and still apply the attributes of the `<html>` that follows.
    own = f'<meta charset=utf-8><meta http-equiv=content-security-policy content="{POLICY}">'
    return page.title, safe.replace("<!DOCTYPE html>", f"<!DOCTYPE html>{own}", 1)


def _source(page: Page, image: Element) -> str:
    """Empty for a picture so small that it can only be a spacer or a tracker."""
    sides = (pixels(image.attr(name)) for name in ("width", "height"))
    if any(side is not None and side <= 2 for side in sides):
        return ""
    source = best_source(image, round(page.settings.width * min(2, page.settings.density)))
    return page.absolute(source).partition("#")[0] if source.strip() else ""
