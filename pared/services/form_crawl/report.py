"""A crawl's findings, as sentences."""

from collections.abc import Sequence

from pared.services.form_crawl.keywords import Probed
from pared.services.form_crawl.planner import Findings
from pared.services.form_crawl.sampling import Verdict

_TIMES = ((365 * 86400, "years"), (86400, "days"), (3600, "hours"), (60, "minutes"))
_SIZES = ((10**12, "TB"), (10**9, "GB"), (10**6, "MB"), (1000, "kB"))


def counted(number: int, one: str = "query", many: str = "queries") -> str:
    return f"{_figure(number)} {one if number == 1 else many}"


def _figure(number: int) -> str:
    return f"{number:,}" if number < 10**15 else f"over 10^{int((number.bit_length() - 1) * 0.30102)}"


def _amount(number: int, units: tuple[tuple[int, str], ...], smallest: str) -> str:
    size, unit = next((each for each in units if number >= 2 * each[0]), (1, smallest))
    return counted((number + size // 2) // size, unit.removesuffix("s"), unit)


def of_verdict(verdict: Verdict) -> str:
    sent = "all were sent" if verdict.sampled >= verdict.queries else f"the sample had {verdict.sampled}"
    outcome = (
        "Covered: the default query returns"
        if verdict.covered
        else "Not covered: the default query misses some of"
    )
    return f"The form can make {counted(verdict.queries)}; {sent}. {outcome} what is behind it."


def of_estimates(verdict: Verdict) -> str:
    time, space = (
        _amount(verdict.estimated_seconds, _TIMES, "seconds"),
        _amount(verdict.estimated_bytes, _SIZES, "bytes"),
    )
    return f"Sending every query would take an estimated {time} more, and fetch {space} in all."


def of_findings(findings: Findings, sent: int, everything: bool) -> list[str]:
    lines = [f"It took {counted(sent)}."]
    if findings.idle:
        lines.append(f"These fields only sort or format: {', '.join(findings.idle)}.")
    if findings.enumerated:
        lines.append(f"These had to be tried value by value: {', '.join(findings.enumerated)}.")
    if findings.cap:
        lines.append(f"The site gives at most {findings.cap:,} records a query, so wide queries were split.")
    if not (of_gaps(findings) or everything) and findings.checked > 3:
        share = 1000 * (findings.checked - 3) // findings.checked / 10  # The rule of three.
        lines.append(
            f"Nothing seems to be missing: other queries gave {findings.checked:,} records, and none was new "
            f"to the plan. If they are typical, it is 95% sure that at least {share:g}% were found."
        )
    return lines


def of_gaps(findings: Findings) -> list[str]:
    """A sentence for each reason to think that records are missing."""
    narrowed = (
        "could not be narrowed below the site's cap" if findings.cap else "gave less than the site states"
    )
    sentences = [
        (findings.stated, f"The site states {findings.stated or 0:,} records, and fewer were found."),
        (findings.failed, f"Records may be missing: {counted(findings.failed)} failed."),
        (findings.failed, findings.error),
        (findings.cut_off, f"Records may be missing: {counted(findings.cut_off)} {narrowed}."),
        (
            findings.ceiling,
            f"Records may be missing: several queries gave just {findings.ceiling or 0:,} and none more, "
            "so that may be a cap.",
        ),
        (findings.unexplained, "Records may be missing: some answers changed during the crawl."),
        (
            findings.unsent,
            f"{counted(findings.unsent)} stayed unsent, since many in a row brought nothing new. "
            "It is 95% sure that fewer than 5% of those with results would.",
        ),
    ]
    return [sentence for holds, sentence in sentences if holds]


def of_probing(probed: Sequence[Probed]) -> tuple[str, str]:
    """What trying words brought, and what it may have left, if anything."""
    words, found, left = (sum(getattr(each, name) for each in probed) for name in ("words", "found", "left"))
    done = f"pared tried {counted(words, 'word', 'words')} in the text box, and they gave {found:,} records."
    if all(each.is_stated for each in probed):
        return done, f"{left:,} of the records that the site states were not reached." if left else ""
    if left:
        return done, f"Judging by how the last answers overlap, about {left:,} records are left."
    return done, "The last words brought nothing new, but the site states no total that would prove it whole."
