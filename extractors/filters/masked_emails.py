"""E-mail addresses that a page masks from harvesters, and that its scripts would unmask."""

import codecs
import html
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from turbohtml import Element, Text

from extractors.dom.page import Page
from extractors.filters.script_strings import LONGEST, built_strings

MOST_SCRIPTS = 500
_ADDRESS = re.compile(r"(?<![\w.+'-])\w[\w.+'-]{0,63}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}(?![\w@:/-])")
_CLOUDFLARE = "/cdn-cgi/l/email-protection#"
_SHOWS_TEXT = re.compile(r"document\.write|innerHTML|innerText|textContent|eval\(")
_TARGET = re.compile(r"""(?:getElementById\(\s*["']|(?:querySelector|\$|jQuery)\(\s*["']#)([\w-]+)["']""")
_TYPO3_CALL = re.compile(r"""UnCryptMailto\(\s*["']([^"']+)""")
_TYPO3_RANGES = ((0x2B, 0x3A), (0x40, 0x5A), (0x61, 0x7A))
_ENCODED = ("data-email", "data-mail", "data-mailto", "data-enc-email", "data-encoded-email")
_USERS = ("data-user", "data-name", "data-local", "data-username", "data-account")
_DOMAINS = ("data-domain", "data-host", "data-website")
_MASKED = ", ".join(
    ["a[href^='javascript:' i], [data-mailto-token]", *(f"[{n}]" for n in _ENCODED + _DOMAINS)]
)


def unmask_emails(page: Page) -> None:
    _unmask_cloudflare(page)
    _unmask_attributes(page)
    scripts = page.body.select("script:not([src], [type*=json i], [type*=template i])")
    small = [one for one in scripts if len(one.text) <= LONGEST and _SHOWS_TEXT.search(one.text)]
    places = {one.attr("id"): one for one in page.body.select("[id]")} if small else {}
    for script in small[:MOST_SCRIPTS]:
        _unmask_script(script, places)


def _link(address: str) -> Element:
    return Element("a", {"href": f"mailto:{address}"}, [Text(address)])


def _unmask_cloudflare(page: Page) -> None:
    for link in page.body.select(f"a[href*='{_CLOUDFLARE}']"):
        if address := _without_key((link.attr("href") or "").partition(_CLOUDFLARE)[2]):
            link.attrs["href"] = f"mailto:{html.unescape(address)}"
    for masked in page.body.select("[data-cfemail]"):
        if text := _without_key(masked.attr("data-cfemail") or ""):
            masked.replace_with(Text(text))


def _without_key(digits: str) -> str:
    """The first byte is a key, with which each of the others is XORed."""
    try:
        key, *rest = bytes.fromhex(digits)
        return bytes(byte ^ key for byte in rest).decode()
    except ValueError:
        return ""


def _unmask_attributes(page: Page) -> None:
    for element in page.body.select(_MASKED):
        href = (element.attr("href") or "#").lower()
        if element.tag not in ("a", "span") or not href.startswith(("#", "javascript:")):
            continue
        readings = (reading.removeprefix("mailto:").partition("?")[0] for reading in _readings(element))
        if address := next(filter(_ADDRESS.fullmatch, readings), ""):
            _show(element, address)


def _readings(element: Element) -> Iterator[str]:
    """What the element's attributes say under each of the usual disguises."""
    user, domain = (next(filter(None, map(element.attr, names)), "") for names in (_USERS, _DOMAINS))
    yield ".".join(filter(None, (f"{user}@{domain}", element.attr("data-tld"))))
    href = unquote(element.attr("href") or "")
    call = _TYPO3_CALL.search(href)
    if token := call[1] if call else element.attr("data-mailto-token"):
        shifts = (_shifted(token.replace("\\", "")[:LONGEST], by) for by in range(-10, 11))
        yield from (text for text in shifts if text.startswith("mailto:"))
    yield from (text for text in built_strings(href.partition(":")[2]) if text.startswith("mailto:"))
    for name in _ENCODED:
        if value := element.attr(name):
            if name == "data-enc-email":
                yield codecs.decode(value.replace("[at]", "@"), "rot13")
            with suppress(ValueError):
                yield b64decode(value, validate=True).decode()
            if not element.text.strip() or element.tag == "a":
                yield value


def _shifted(token: str, by: int) -> str:
    """TYPO3 rotates each character within its range."""
    table = {
        code: first + (code - first + by) % (last - first + 1)
        for first, last in _TYPO3_RANGES
        for code in range(first, last + 1)
    }
    return token.translate(table)


def _show(element: Element, address: str) -> None:
    """The element's own words stay, since they may be a name."""
    if element.tag == "a":
        element.attrs["href"] = f"mailto:{address}"
    if element.select_one("img, svg") is None and address not in element.text:
        shown = Text(address) if element.closest("a") else _link(address)
        element.extend([Text(" "), shown] if element.text.strip() else [shown])


def _unmask_script(script: Element, places: dict[str | None, Element]) -> None:
    """The address takes the place of the element that the script fills, or else of the script."""
    said = (_ADDRESS.search(html.unescape(text)) for text in built_strings(script.text))
    if (found := next(filter(None, said), None)) is None:
        return
    named = _TARGET.search(script.text)
    place = places.get(named[1]) if named else None
    if place is not None and place.select_one(":not(script, noscript, noscript *, a)") is None:
        place.clear()
        place.append(Text(found[0]) if place.closest("a") else _link(found[0]))
    elif not named:
        beside = next((one for one in script.next_siblings if isinstance(one, Element)), None)
        if beside is not None and beside.tag == "noscript" and beside.select_one("img, p, div") is None:
            beside.decompose()  # It only says that the address is protected.
        script.replace_with(Text(found[0]) if script.closest("a") else _link(found[0]))
