"""Matches what a user typed to a form's own field names and option values."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from pared.services.scraping.forms.model import Form, Option


def match_values(form: Form, values: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """The user may name a field or an option by its label, and in any letter case."""
    matched: dict[str, list[str]] = {}
    for name, given in values.items():
        field = _match(name, [(each.name, each.label, each) for each in form.fields])
        options = [(each.value, each.label, each.value) for each in field.options] if field else []
        chosen = [value if (found := _match(value, options)) is None else found for value in given]
        if field and field.type == "checkbox":
            chosen = [value for value in chosen if value]
        matched.setdefault(field.name if field else name, []).extend(dict.fromkeys(chosen))
    return matched


def misspelt(typed: str, options: Sequence[Option]) -> str | None:
    """The label of the option that was most likely meant, if `typed` names none but is close to one.

    Texts that differ in their digits, such as two years, are no slips of each other.
    """
    if _match(typed, [(each.value, each.label, each) for each in options]):
        return None
    digits = list(filter(str.isdigit, typed))
    words = {
        text.casefold(): each.label or each.value
        for each in options
        for text in (each.value, each.label)
        if list(filter(str.isdigit, text)) == digits
    }
    return next((words[near] for near in get_close_matches(typed.strip().casefold(), words, 1, 0.75)), None)


def _match[T](typed: str, candidates: list[tuple[str, str, T]]) -> T | None:
    def plain(text: str) -> str:
        return text.strip(" :*").casefold()

    exact = [found for name, _, found in candidates if name == typed]
    by_name = [found for name, _, found in candidates if plain(name) == plain(typed)]
    by_label = [found for _, label, found in candidates if label and plain(label) == plain(typed)]
    return next(iter(exact + by_name + by_label), None)
