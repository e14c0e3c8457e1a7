"""Filling in a form: the user's values, guards against forgery, and what may be asked of the user."""

import re
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from pared.services.form_crawl import hints
from pared.services.jobs.job_store import Row
from pared.services.scraping.forms import Field, Form, Kind, Option
from pared.services.scraping.forms.matching import match_values, misspelt

_TOKEN = re.compile(r"csrf|xsrf|token|nonce|viewstate|validation|authenticity|form_?(key|build)|sess", re.I)
_SECRET = re.compile(r"passw|secret|token|api_?key", re.I)
_NOT_TYPED = ("hidden", "file", "range", "color")


def tokens_of(form: Form) -> dict[str, list[str]]:
    """Other hidden fields carry a page's own state, such as its number, and stay as they first were."""
    return {
        field.name: list(field.default)
        for field in form.fields
        if field.type == "hidden" and (_TOKEN.search(field.name) or _looks_random("".join(field.default)))
    }


def _looks_random(value: str) -> bool:
    return bool(re.fullmatch(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=:.-]{16,}", value))


def large_pages(form: Form) -> dict[str, list[str]]:
    boxes = (field for field in form.fields if not field.options and field.type != "hidden")
    return {field.name: [hints.largest_page(field)] for field in boxes if hints.is_page_size(field)}


def strangers(form: Form, values: Mapping[str, Sequence[str]]) -> list[str]:
    """Sentences about given values that the form does not offer. They are sent all the same."""
    fields, remarks = {field.name: field for field in form.fields}, []
    for name, given in values.items():
        if name not in fields:
            remarks.append(f"The form has no field “{name}”; it has {', '.join(fields) or 'none'}.")
        elif offered := {option.value for option in fields[name].options}:
            remarks += [
                f"The field “{name}” has no option “{each}”." for each in given if each not in offered
            ]
    return remarks


def slips(form: Form, values: Mapping[str, Sequence[str]], *, names: bool = False) -> Iterator[str]:
    """Questions about values, and if asked also `names`, that are close to one of the form's but are none."""
    fields = {field.name: field for field in form.fields}
    for typed, given in values.items():
        [(name, chosen)] = match_values(form, {typed: given}).items()
        if name not in fields:
            if names and (meant := misspelt(typed, [Option(each.name, each.label) for each in form.fields])):
                yield f"The form has no field “{typed}”. Did you mean “{meant}”?"
            continue
        for value in chosen:
            if meant := misspelt(value, fields[name].options):
                yield f"“{typed}” has no option “{value}”. Did you mean “{meant}”?"


def public_names(form: Form, values: Mapping[str, Sequence[str]]) -> set[str]:
    """The given names, as they were typed, of the fields that hold no secret."""
    plain = {each.name for each in form.fields if each.type != "password" and not _SECRET.search(each.name)}
    return {typed for typed in values if match_values(form, {typed: []}).keys() <= plain}


def without_secrets(url: str, form: Form | None) -> str:
    """An address that may be kept with the results: it has no login, and none of the form's passwords."""
    parts = urlsplit(url)
    secret = {each.name for each in form.fields if each.type == "password"} if form else set()
    pairs = [pair for pair in parts.query.split("&") if unquote_plus(pair.partition("=")[0]) not in secret]
    if "@" not in parts.netloc and not secret:
        return url
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="&".join(pairs)).geturl()


def keyword_box(form: Form, values: Mapping[str, Sequence[str]]) -> Field | None:
    """The empty box of a search form in which words from the records are most likely to find them."""
    empty = [each for each in boxes(form) if not any(values.get(each.name, ())) and form.kind is Kind.SEARCH]
    return max(filter(hints.takes_words, empty), key=hints.is_for_keywords, default=None)


def boxes(form: Form) -> list[Field]:
    """The fields that take typed text."""
    typed = (field for field in form.fields if not field.options and field.type not in _NOT_TYPED)
    return [field for field in typed if not hints.is_page_size(field)]


def searched_for(form: Form, url: str) -> dict[str, list[str]]:
    """Boxes that the page's own address filled in. They are the user's search, and stay as they are."""
    asked = {value for _, value in parse_qsl(urlsplit(url).query)}
    return {field.name: list(field.default) for field in boxes(form) if asked.intersection(field.default)}


def question_fields(form: Form, values: Mapping[str, Sequence[str]]) -> list[Row]:
    """The form that is generated for the user, as `Job.ask` takes it."""
    return [
        {
            "name": field.name,
            "label": field.label or field.name,
            "value": next(iter(values.get(field.name) or field.default), ""),
            "required": field.required,
            "secret": field.type == "password",
        }
        for field in sorted(boxes(form), key=lambda field: not field.required)
    ]
