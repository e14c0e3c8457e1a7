"""Superscripts and subscripts in plain text, where ten to the power of 21 would otherwise read 1021."""

from enum import Enum

from turbohtml import Element


class Shift(Enum):
    RAISED = (
        "^",
        "0123456789+-−–=()abcdefghijklmnoprstuvwxyzT",
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀ",
    )
    LOWERED = "_", "0123456789+-−–=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"

    def __init__(self, sign: str, plain: str, small: str) -> None:
        self._sign, self._small = sign, dict(zip(plain, small, strict=True))

    def written(self, text: str) -> str:
        """In Unicode's small characters if it has them all, or else after a caret or an underscore."""
        words = text.strip()
        if all(letter in self._small for letter in words):
            return "".join(self._small.get(letter, letter) for letter in text)
        if not any(map(str.isalnum, words)) or words[0] + words[-1] == "[]":
            return text  # A mark such as ® or [3] is as clear on the line.
        return text.replace(words, self._sign + grouped(words))


def grouped(text: str) -> str:
    """In brackets, unless it is one character or one number."""
    return text if len(text) == 1 or text.isdecimal() else f"({text})"


def spell_out_shifts(body: Element) -> None:
    """For a page that is about to become plain text."""
    for element in reversed(body.select("sup, sub")):
        shift = Shift.RAISED if element.tag == "sup" else Shift.LOWERED
        if (written := shift.written(element.text)) != element.text:
            element.set_text(written)
