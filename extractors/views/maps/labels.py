"""What a block is called, and how much it holds."""

import textwrap
from dataclasses import dataclass
from itertools import compress

from extractors.views.maps.regions import Kind, Region, Role
from pared_i18n.messages import Message, joined

LONGEST = 40
_ROLES = {
    Role.HEADER: Message("Header"),
    Role.NAVIGATION: Message("Navigation"),
    Role.SIDEBAR: Message("Sidebar"),
    Role.FOOTER: Message("Footer"),
}
_NAMELESS = {
    Kind.TEXT: Message("Text"),
    Kind.PICTURE: Message("Picture"),
    Kind.PLAYER: Message("Player"),
    Kind.FIELD: Message("Form"),
}


@dataclass(frozen=True, slots=True)
class Entry:
    """One block, as a map offers it."""

    label: str
    href: str
    size: str = ""


def label_of(atoms: list[Region], role: Role | None) -> str:
    atoms = [atom for atom in atoms if atom.weight] or atoms
    if role in (Role.HEADER, Role.FOOTER) and not any(atom.is_headline for atom in atoms):
        return _ROLES[role]
    texts = [atom for atom in atoms if atom.size and any(map(str.isalpha, atom.text))]
    early, seen = [], 0
    for atom in texts:
        early.append(atom)
        if (seen := seen + atom.size) > 400:
            break
    if headings := [atom for atom in early if atom.heading]:
        name = min(headings, key=lambda atom: atom.heading > 1).text
    elif texts and not (atoms[0].pictures and atoms[0].text and seen < 4):
        first = next((atom for atom in early if atom.size > 25), None) if role is None else None
        name = first.text if first else " · ".join(atom.text for atom in early[:6])
    else:
        name = next(
            (atom.text for atom in atoms if any(map(str.isalnum, atom.text))),
            _NAMELESS[atoms[0].kind] if atoms else Message("Empty"),
        )
    if role in (Role.NAVIGATION, Role.SIDEBAR):
        return joined(_ROLES[role], shortened(name, LONGEST - len(f"{role}: ")), between=": ")
    return shortened(name)


def shortened(text: str, longest: int = LONGEST) -> str:
    if len(text) <= longest:
        return text
    words = textwrap.shorten(text[: longest * 2], longest, placeholder="…")
    return words if len(words) > longest / 2 else text[: longest - 1] + "…"


def size_label(text_bytes: int, pictures: int = 0, players: int = 0) -> str:
    """What a block holds in words, such as `2.1 kB, 3 pictures`."""
    text = f"{text_bytes} B" if text_bytes < 1000 else f"{text_bytes / 1000:.1f} kB"
    others = [
        Message("1 picture") if pictures == 1 else Message("%(count)s pictures", count=pictures),
        Message("1 player") if players == 1 else Message("%(count)s players", count=players),
    ]
    counted = list(compress(others, (pictures, players)))
    return joined(text * bool(text_bytes or not counted), *counted, between=", ")


def size_of_atoms(atoms: list[Region]) -> str:
    kinds = [atom.kind for atom in atoms]
    text = sum(len(atom.text.encode(errors="replace")) for atom in atoms if atom.size)
    return size_label(text, kinds.count(Kind.PICTURE), kinds.count(Kind.PLAYER))
