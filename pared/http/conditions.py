"""Validators and the requests that name them (RFC 9110, sections 8.8 and 13). Names are in lower case."""

import re

from pared.http.cache_rules import Headers, parse_date

VALIDATING = {"etag": "if-none-match", "last-modified": "if-modified-since"}
"""Each validator, and the request header that asks whether it is still current."""
VALIDATING_HEADERS = frozenset(VALIDATING.values())
_TAG = re.compile(r'(?:W/)?("[^"]*"|[^\s,]+)')


def conditions_for(response: Headers) -> dict[str, str]:
    return {asks: response[name] for name, asks in VALIDATING.items() if name in response}


def without_validators(request: Headers) -> dict[str, str]:
    return {name: value for name, value in request.items() if name not in VALIDATING_HEADERS}


def tags_in(header: str) -> list[str]:
    """The entity tags of a list, without their marks of weakness."""
    return _TAG.findall(header)


def strong_validator(response: Headers) -> str:
    """What shows that two responses have the very same bytes, as `If-Range` takes it. It may be empty."""
    if tag := response.get("etag"):
        return "" if tag.startswith("W/") else tag
    modified, date = (parse_date(response.get(name, "")) for name in ("last-modified", "date"))
    return response["last-modified"] if modified and date and date - modified >= 1 else ""


def is_not_modified(request: Headers, response: Headers) -> bool:
    """Whether the client says that it has this response already."""
    if "if-none-match" in request:
        known = tags_in(request["if-none-match"])
        return "*" in known or any(tag in known for tag in tags_in(response.get("etag", "")))
    since = parse_date(request.get("if-modified-since", ""))
    modified = parse_date(response.get("last-modified") or response.get("date", ""))
    return since is not None and modified is not None and modified <= since


def meets_preconditions(request: Headers, response: Headers) -> bool:
    """Whether `If-Match` or `If-Unmodified-Since` is known to hold for this response."""
    if "if-match" in request:
        return strong_validator(response) in tags_in(request["if-match"]) and "W/" not in request["if-match"]
    if "if-unmodified-since" not in request:
        return True
    since, modified = (
        parse_date(request["if-unmodified-since"]),
        parse_date(response.get("last-modified", "")),
    )
    return since is not None and modified is not None and modified <= since


def continues(request: Headers, response: Headers) -> bool:
    """Whether the request's `Range` applies, because what the client has is a part of this response."""
    named = request.get("if-range")
    if named is None:
        return True
    return named in (response.get("etag"), response.get("last-modified")) and not named.startswith("W/")
