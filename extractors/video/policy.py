"""Widens a content security policy by exactly what pared's script for players needs (CSP Level 3)."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_HEADERS = ("content-security-policy", "content-security-policy-report-only")
_CANCELS_UNSAFE_INLINE = re.compile(r"'(nonce-|sha\d+-|strict-dynamic')", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Admitted:
    digest: str = ""
    """The source expression for one inline script."""
    address: str = ""
    """One address that scripts may fetch."""


def admitting(header: str, admitted: Admitted) -> str:
    """A header's policies, each of which also allows what is `admitted`."""
    policies = []
    for policy in header.split(","):
        directives = [directive.split() for directive in policy.split(";") if directive.strip()]
        if admitted.digest:
            _allow(directives, ("script-src-elem", "script-src"), admitted.digest)
        if admitted.address:
            _allow(directives, ("connect-src",), admitted.address)
        policies.append("; ".join(map(" ".join, directives)))
    return ", ".join(policies)


def with_admitted(fields: Iterable[tuple[str, str]], admitted: Admitted) -> tuple[tuple[str, str], ...]:
    """A policy that only reports is widened too, or the site would get reports about pared's script."""
    return tuple(
        (name, admitting(value, admitted) if name.lower() in _HEADERS else value) for name, value in fields
    )


def _allow(directives: list[list[str]], names: tuple[str, ...], source: str) -> None:
    """Of `names` and then `default-src`, the first that the policy has is in force."""
    stated = (each for name in (*names, "default-src") for each in directives if each[0].lower() == name)
    if (directive := next(stated, None)) is None:
        return
    sources = [each for each in directive[1:] if each.lower() != "'none'"]
    allows_inline = "'unsafe-inline'" in map(str.lower, sources)
    if source.startswith("'") and allows_inline and not any(map(_CANCELS_UNSAFE_INLINE.match, sources)):
        return  # A digest would shut out the page's own inline scripts.
    if directive[0].lower() == "default-src":
        directives.append([names[-1], *sources, source])
    else:
        directive[1:] = [*sources, source]
