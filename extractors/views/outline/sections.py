"""Finds a page's sections: one for each heading, and one for each menu, sidebar, header and footer."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, pairwise

from extractors.views.maps.address import base36, hash_of
from extractors.views.maps.labels import label_of, shortened
from extractors.views.maps.placing import place_schematic
from extractors.views.maps.regions import Region, RegionTree, Role
from extractors.views.maps.segments import segment
from extractors.views.maps.styles import Styles
from pared_i18n.messages import Message

AT_FIRST_SIGHT = 40
"""With more headings than this, the deeper ones begin folded into those above them."""
LONGEST_TITLE = 200
UNTITLED = 7
_KEYS = 36**3


@dataclass(slots=True)
class Section:
    start: int
    end: int
    title: str
    level: int
    """The level of its heading. It is 0 for a menu or the like, which is under no heading."""
    titled: bool = False
    """Whether its first atom is its title."""
    key: str = ""
    """Stays the same when the page around it changes."""
    folded: bool = False

    @property
    def content(self) -> slice:
        return slice(self.start + self.titled, self.end)


def find_sections(parts: RegionTree, styles: Styles) -> list[Section]:
    atoms = parts.atoms
    frames = {part.start: part for part in _frames(parts.root)}
    framed = {number for part in frames.values() for number in range(part.start, part.end)}
    titles = {atom.start for atom in atoms if atom.heading and 0 < atom.size <= LONGEST_TITLE} - framed
    cuts = {0, len(atoms), *titles, *frames, *(part.end for part in frames.values())}
    if len(titles) < 2:
        place_schematic(parts.root, styles)
        sizes = [0, *accumulate(atom.size for atom in atoms)]
        blocks = segment(parts, 0, len(atoms))
        cuts |= (
            {one.start for one in blocks if sizes[one.end] - sizes[one.start] > 300}
            - framed
            - {t + 1 for t in titles}
        )
    sections = []
    for start, end in pairwise(sorted(cuts)):
        if start in frames:
            sections.append(
                Section(start, end, label_of(atoms[start:end], frames[start].role), 0, folded=True)
            )
        elif start in titles:
            sections.append(Section(start, end, atoms[start].text, atoms[start].heading, titled=True))
        else:
            opening = next(
                (atom.text for atom in atoms[start:end] if atom.text), Message("Pictures and fields")
            )
            has_prose = any(atom.linked < atom.size / 2 for atom in atoms[start:end])
            sections.append(Section(start, end, shortened(opening, 30), UNTITLED, folded=not has_prose))
    _name(sections, atoms)
    _fold(sections)
    return sections


def _frames(root: Region) -> list[Region]:
    """A header that holds the page's own heading is content."""
    found, waiting = [], [root]
    while waiting:
        part = waiting.pop()
        if part.role in (None, Role.MAIN) or any(one.is_headline for one in part.walk()):
            waiting += part.children
        else:
            found.append(part)
    return found


def _name(sections: list[Section], atoms: list[Region]) -> None:
    latest: dict[int, int] = {}
    taken: set[int] = set()
    for section in sections[:_KEYS]:
        own = int(hash_of(atoms[section.start]), 36)
        number = latest.get(own, own)
        while number in taken:
            number = (number + 1) % _KEYS
        taken.add(number)
        latest[own], section.key = number, base36(number).rjust(3, "0")


def _fold(sections: list[Section]) -> None:
    counts, shown = Counter(section.level for section in sections if section.titled), 0
    deepest = 0
    for level in sorted(counts):
        if shown > 2 and shown + counts[level] > AT_FIRST_SIGHT:
            break
        shown, deepest = shown + counts[level], level
    headed = [section for section in sections if section.titled]
    for section, following in pairwise(headed):
        section.folded = deepest <= section.level < following.level
