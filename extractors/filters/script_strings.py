"""The strings that a small script builds from constants, found without running it.

Only joining, variables and the standard decoding functions are understood. Branches and loops are not
followed, so a result is what the script may say, not what it is certain to.
"""

import re
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import suppress
from urllib.parse import unquote

LONGEST = 5000
"""Characters of a script that is read, and of a string that it builds."""
DEEPEST = 20
_TOKEN = re.compile(
    r"""//[^\n]*+|/\*.*?(?:\*/|\Z)|<!--|-->"""
    r"""|("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`\\$]*+`|[\w$]++(?:\.[\w$]++)*+|\+=|==+|\S)""",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_FUNCTIONS: dict[str, Callable[[list[str]], str]] = {
    "": "".join,
    "unescape": lambda given: unquote(given[0], "latin-1"),
    "decodeURI": lambda given: unquote(given[0]),
    "decodeURIComponent": lambda given: unquote(given[0]),
    "atob": lambda given: b64decode(given[0] + "==").decode("latin-1"),
    "String.fromCharCode": lambda given: "".join(chr(int(code, 0)) for code in given),
}
_WRITERS = ("document.write", "document.writeln")
_REVERSAL = re.compile(r""" ?\. ?split \( (""|'') \) \. reverse \( \) \. join \( (""|'') \)""")
_REVERSAL_TOKENS = 14


def built_strings(script: str) -> list[str]:
    """All that the script writes into the document as one string, then each value that it assigns."""
    if len(script) > LONGEST:
        return []
    reader = _Reader(script)
    assigned = list(reader.statements())
    return ["".join(reader.written), *reversed(assigned)]


class _Reader:
    def __init__(self, script: str) -> None:
        self.tokens: list[str] = [token for token in _TOKEN.findall(script) if token]
        self.at = 0
        self.variables: dict[str, str] = {}
        self.written: list[str] = []

    def statements(self) -> Iterator[str]:
        while self.at < len(self.tokens):
            name = self._take()
            # A statement that is not understood is skipped up to the token that gave the trouble.
            with suppress(ValueError, LookupError, OverflowError):
                if name in _WRITERS and self._skip("("):
                    self.written += self._arguments(0)
                elif name == "eval" and self._skip("("):
                    if len(self.tokens) < LONGEST:
                        self.tokens += filter(None, _TOKEN.findall(self._sum(0)))
                elif (adds := self._skip("+=")) or self._skip("="):
                    before = self.variables.pop(name, "") if adds else ""
                    self.variables[name] = value = (before + self._sum(0))[:LONGEST]
                    yield value

    def _take(self) -> str:
        self.at += 1
        return self.tokens[self.at - 1]

    def _skip(self, token: str) -> bool:
        found = self.tokens[self.at : self.at + 1] == [token]
        self.at += found
        return found

    def _sum(self, depth: int) -> str:
        value = self._term(depth)
        while self._skip("+"):
            value = (value + self._term(depth))[:LONGEST]
        return value

    def _arguments(self, depth: int) -> list[str]:
        values = [self._sum(depth + 1)]
        while self._skip(","):
            values.append(self._sum(depth + 1))
        if not self._skip(")"):
            raise ValueError("an argument is not a constant")
        return values

    def _term(self, depth: int) -> str:
        if depth > DEEPEST:
            raise ValueError("nested too deeply")
        token = self._take().removeprefix("window.")
        if len(token) > 1 and token[0] in "\"'`":
            value = _ESCAPE.sub(_unescaped, token[1:-1])
        elif token == "(" or (token in _FUNCTIONS and self._skip("(")):
            value = _FUNCTIONS[token.strip("(")](self._arguments(depth))[:LONGEST]
        else:
            value = token if token[:1].isdigit() else self.variables[token]
        if _REVERSAL.fullmatch(" ".join(self.tokens[self.at : self.at + _REVERSAL_TOKENS])):
            self.at += _REVERSAL_TOKENS
            return value[::-1]
        return value


def _unescaped(found: re.Match[str]) -> str:
    if code := found[1] or found[2]:
        return chr(int(code, 16))
    return " " if found[3] in "nrt" else found[3]
