"""The addresses and field values that users type for crawls and plans."""

from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field

from pared.users.typed_urls import typed_url


def web_address(typed: str) -> str:
    url = typed.strip()
    url = url if "://" in url else typed_url(url) or f"https://{url}"
    try:
        url = url if url.isprintable() else ""
        parts = urlsplit(url)
        if (
            parts.scheme in ("http", "https")
            and parts.hostname
            and parts.port != 0
            and " " not in parts.netloc
        ):
            return url.partition("#")[0]
    except ValueError:
        pass
    raise ValueError("takes the http or https address of a page")


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


type Values = dict[str, Annotated[list[str], BeforeValidator(_as_list), Field(max_length=10_000)]]


def parse_assignments(lines: list[str]) -> dict[str, list[str]]:
    """Groups the values of `NAME=VALUE` texts by name."""
    values: dict[str, list[str]] = {}
    for line in filter(str.strip, lines):
        name, equals, value = line.partition("=")
        if not (equals and name.strip()):
            raise ValueError(f"“{line.strip()[:80]}” is not NAME=VALUE")
        values.setdefault(name.strip(), []).append(value.strip())
    return values
