"""Text that is written before its reader's language is known."""

import gettext
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, Self

from pared_i18n.languages import Language

DOMAIN = "pared"
LOCALE_DIR = Path(__file__).with_name("locale")


class Message(str):
    """An English string that remembers its template, so that `translate` can make it again.

    `scripts/translations.py` collects the templates, so each must be a literal. Placeholders are written
    `%(name)s`, and a per cent sign `%%`. A value that is a `Message` is translated too. String operations
    give plain strings, which stay English: use `joined`.
    """

    template: str
    values: dict[str, Any]

    def __new__(cls, template: str, /, **values: Any) -> Self:
        message = super().__new__(cls, template % values)
        message.template, message.values = template, values
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.template,), self.values


def joined(*parts: str, between: str = "") -> Message:
    values = {f"part{number}": part for number, part in enumerate(filter(None, parts))}
    return Message(between.replace("%", "%%").join(f"%({name})s" for name in values), **values)


def translate(text: str, language: Language) -> str:
    """Text that is no `Message` stays as it is."""
    if not isinstance(text, Message) or not text.template:
        return text
    values = {name: translate(value, language) for name, value in text.values.items()}
    return catalogue(language).gettext(text.template) % values


@cache
def catalogue(language: Language) -> gettext.NullTranslations:
    return gettext.translation(DOMAIN, LOCALE_DIR, [language], fallback=True)


_MONTHS = (
    *(Message("%(day)s January", day=0), Message("%(day)s February", day=0), Message("%(day)s March", day=0)),
    *(Message("%(day)s April", day=0), Message("%(day)s May", day=0), Message("%(day)s June", day=0)),
    *(Message("%(day)s July", day=0), Message("%(day)s August", day=0), Message("%(day)s September", day=0)),
    *(
        Message("%(day)s October", day=0),
        Message("%(day)s November", day=0),
        Message("%(day)s December", day=0),
    ),
)


def format_day(day: date) -> Message:
    return Message(_MONTHS[day.month - 1].template, day=day.day)
