"""Errors in plain words: pydantic's as a sentence, or one for each field, and others without codes."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from pared_i18n.messages import Message

_CODES = re.compile(r"\[(?:Errno -?\d+|[A-Z0-9]+: [A-Z0-9_]+)\] ?| ?\(_ssl\.c:\d+\)|OpenSSL Error\(.*")


def without_codes(text: str) -> str:
    """The system's and OpenSSL's own messages carry numbers and names that say nothing to a user."""
    return _CODES.sub("", text)


def reason_of(error: Exception) -> str:
    """Like `str(error)`, but a `Message` stays one."""
    return error.args[0] if error.args and isinstance(error.args[0], Message) else str(error)


def describe(error: ValueError, keys: Iterable[str]) -> str:
    """Names the first wrong key, and the values that it takes."""
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    key = str(first["loc"][0]).replace("_", "-") if first["loc"] else ""
    if first["type"] == "extra_forbidden":
        known = [name.replace("_", "-") for name in keys]
        near = get_close_matches(key, known, 1)
        return f"unknown key {key!r}; " + (
            f"did you mean {near[0]!r}?" if near else f"keys are {', '.join(known)}"
        )
    return f"{key}: {advice_on(first)} (got {str(first['input'])[:80]!r})" if key else advice_on(first)


def faults_by_field(error: ValidationError) -> dict[str, str]:
    """The first fault of each wrong field."""
    return {str(each["loc"][0]) if each["loc"] else "": advice_on(each) for each in reversed(error.errors())}


def advice_on(error: Mapping[str, Any]) -> str:
    """For one entry of pydantic's `errors()`."""
    context = error.get("ctx", {})
    match error["type"]:
        case "value_error":
            return reason_of(context["error"])
        case "missing" | "string_too_short":
            return Message("this must be filled in")
        case "int_parsing" | "int_from_float" | "int_parsing_size":
            return Message("give a whole number")
        case "float_parsing" | "finite_number":
            return Message("give a number")
        case "greater_than_equal":
            return Message("give at least %(number)s", number=context["ge"])
        case "less_than_equal":
            return Message("give at most %(number)s", number=context["le"])
        case "too_long":
            return Message("give at most %(number)s entries", number=context["max_length"])
        case "bool_parsing":
            return "takes on or off"
    return str(error["msg"]).replace("Input should be", "takes")
