"""Spares a page its web fonts without touching its styles, by adding faces to the families that they define.

Of a family's faces with equal descriptors, a browser tries the last first, and loads an earlier one only for
a character that the later ones lack. So a text family gets faces that name the device's own fonts, and an
icon family gets one that holds just the icons which the page is seen to use.
"""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from turbohtml import Element, Text

from extractors.csp import inline_attributes
from extractors.css import syntax
from extractors.css.font_roles import TextFamily, has_rare_characters, text_families
from extractors.css.page_styles import PageStyles
from extractors.css.rules import blocks
from extractors.css.syntax import Block
from extractors.dom.addresses import part_url
from extractors.dom.page import Page
from extractors.dom.text import lines_of
from extractors.dom.visibility import TEXTLESS
from extractors.media.font_names import ICONS, IRREPLACEABLE, Generic, kind_by_name
from extractors.media.fonts import PRIVATE_USE
from extractors.media.glyph_parts import glyph_part

LOCAL_FONTS = {
    Generic.SANS: ("Roboto", "Arial", "Liberation Sans", "DejaVu Sans"),
    Generic.SERIF: ("Noto Serif", "Georgia", "Liberation Serif", "DejaVu Serif"),
    Generic.MONOSPACE: ("Droid Sans Mono", "Menlo", "Consolas", "Liberation Mono", "DejaVu Sans Mono"),
}
NARROW_FONTS = ("Roboto Condensed", "Arial Narrow", "Liberation Sans Narrow", "DejaVu Sans Condensed")
ICON_LIBRARY = 100
"""Styles that name more icons than this are a library, of which a page uses few."""
SHORTEST_TEXT = 400
"""A page with less text has yet to get its content, which may be in any script."""
_BOLD, _ITALIC = r"bold|black|heavy|\b[6-9]00\b", "italic|oblique"
_NARROW = r"cond|narrow|compressed|oswald|bebas|\banton\b"
_DESCRIPTORS = ("font-weight", "font-style", "font-stretch", "font-display")
_READABLE_FILE = re.compile(r"https?://[^?#]*\.(?:woff2?|[to]tf)(?:[?#]|$)", re.IGNORECASE)
_ICON_CONTENT = re.compile(r"""(["'])(?:\\([0-9a-f]{4,6}) ?|([^\x00-\x7f]))\1""", re.IGNORECASE)
_CLASS = re.compile(r"\.([-\w]+)")


@dataclass(frozen=True, slots=True)
class _Face:
    family: str
    said: dict[str, str]
    urls: list[str]
    owner: Element | None = None


def spare_fonts(styles: PageStyles, unlinked: list[str], *, cuts_icons: bool) -> set[str]:
    """Gives the addresses of the fonts that the page does without.

    `unlinked` are the families whose links to a font service have been taken away.
    """
    page = styles.page
    faces = _faces(styles)
    faces += [_Face(name, {"font-weight": weight}, []) for name in unlinked for weight in ("400", "700")]
    if not faces:
        return set()
    kept = {face.family for face in faces if any(IRREPLACEABLE.search(_file_name(url)) for url in face.urls)}
    families = {face.family for face in faces} - kept
    # Only letters come in italics and in bold.
    presumed = {face.family for face in faces if _says(face, f"{_BOLD}|{_ITALIC}")}.union(unlinked)
    rules = styles.rules(re.compile("|".join(map(re.escape, families)), re.IGNORECASE)) if families else []
    replaceable = text_families(families, rules, styles.matcher, presumed)
    replaceable |= {name: replaceable.get(name, TextFamily(Generic.SANS, False)) for name in unlinked}
    attributes = {} if "scripts" in page.settings.filters else inline_attributes("style", page.policies)
    text = " ".join(lines_of(page.body, lambda one: one.tag in TEXTLESS)) if replaceable else ""
    needs_none = not (has_rare_characters(text) or PRIVATE_USE.search(text))

    added, spared = [], set()
    for face in faces:
        if (family := replaceable.get(face.family)) is None:
            continue
        # A local font cannot cover a range of weights, and a browser would not embolden it.
        has_stand_in = attributes is not None and len(face.said.get("font-weight", "").split()) < 2
        if has_stand_in:
            added.append(_local_face(face, family.kind))
        is_settled = len(text) >= SHORTEST_TEXT or kind_by_name(face.family) or "unicode-range" in face.said
        if needs_none and is_settled and (has_stand_in or family.has_fallback) and not _is_for_rare(face):
            spared.update(face.urls)
            if attributes is not None:
                _empty_embedded(face)
    if cuts_icons and page.settings.proxied:
        added += _icon_faces(styles, [face for face in faces if ICONS.search(face.family)])
    if added and attributes is not None:
        css = "".join(dict.fromkeys(added)).replace("<", "\\3c ")
        is_late = any(face.owner is not None and face.owner.closest("body") for face in faces)
        (page.body if is_late else page.head).append(Element("style", attributes, [Text(css)]))
    return {url.partition("#")[0] for url in spared if url.startswith("http")}


def _faces(styles: PageStyles) -> list[_Face]:
    found = []
    for owner, items in styles.sources.items():
        for block in blocks(items):
            if block.prelude[:1] == "@" and block.keyword == "@font-face":
                said = dict(syntax.declarations(syntax.write(block.items)))
                urls = [_absolute(styles.page, url) for url in syntax.urls(said.get("src", ""))]
                if urls and (family := syntax.unquote(said.get("font-family", "")).lower()):
                    found.append(_Face(family, said, urls, owner))
    return found


def _absolute(page: Page, url: str) -> str:
    return url if url.startswith("data:") else page.absolute(url)


def _file_name(url: str) -> str:
    """Without the hash that a build gives it, which could spell anything."""
    name = urlsplit(url).path.rpartition("/")[2] if url.startswith("http") else ""
    return " ".join(word for word in re.split(r"[-_.]", name) if word.rstrip("0123456789").isalpha())


def _is_for_rare(face: _Face) -> bool:
    """Whether the face is the part of its family that holds a script which devices may lack."""
    starts = re.findall(r"u\+([0-9a-f]{1,5})-", face.said.get("unicode-range", "").lower())
    return has_rare_characters("".join(chr(int(start, 16)) for start in starts[:1]))


def _empty_embedded(face: _Face) -> None:
    if face.owner is not None and face.owner.tag == "style":
        for uri in (url for url in face.urls if url.startswith("data:")):
            face.owner.text = face.owner.text.replace(uri, "data:,")


def _written(face: _Face, more: str) -> str:
    name = re.sub(r'["\\\n\r\f]', lambda found: f"\\{ord(found[0]):x} ", face.family)
    plain = [
        (key, value) for key in _DESCRIPTORS if re.fullmatch(r"[-\w .%]+", value := face.said.get(key, ""))
    ]
    return syntax.write([Block("@font-face", [f'font-family:"{name}"', more, syntax.joined(plain)])])


def _says(face: _Face, pattern: str) -> bool:
    """Many sites make a family of each style, and say which only in its name or in that of its file."""
    stated = (face.said.get(name, "") for name in ("font-weight", "font-style", "font-stretch"))
    return bool(re.search(pattern, " ".join([face.family, *stated, *map(_file_name, face.urls)]).lower()))


def _local_face(face: _Face, kind: Generic) -> str:
    narrow = NARROW_FONTS if kind is Generic.SANS and _says(face, _NARROW) else ()
    weight = " Bold" * _says(face, _BOLD)
    slants = (" Italic", " Oblique") if _says(face, _ITALIC) else ("",)
    names = (name + weight + slant for name in (*narrow, *LOCAL_FONTS[kind]) for slant in slants)
    return _written(face, "src:" + ",".join(f'local("{name}")' for name in names))


def _icon_faces(styles: PageStyles, faces: list[_Face]) -> list[str]:
    # Material's icons are ligatures of letters, which a range of characters cannot choose among.
    faces = [face for face in faces if "material" not in face.family or "design" in face.family]
    points = _icons_in_use(styles) if faces else set()
    if not points or (part := glyph_part(points)) is None:
        return []
    # The face that holds the space is the one from which a browser takes the family's metrics.
    ranges = ",".join(f"U+{point:x}" for point in sorted(points | {ord(" ")}))
    return [
        _written(face, f"src:{syntax.url_token(part_url(url, part))};unicode-range:{ranges}")
        for face in faces
        if "unicode-range" not in face.said and (url := next(filter(_READABLE_FILE.match, face.urls), ""))
    ]


def _icons_in_use(styles: PageStyles) -> set[int]:
    """Those whose class is a word of the page or of its scripts. Empty unless the styles hold a library."""
    named: list[tuple[int, str]] = []
    for block in blocks(*styles.sources.values()):
        for text in block.items:
            if isinstance(text, str) and ("content" in text or "--" in text):
                for _, escaped, plain in _ICON_CONTENT.findall(text):
                    named.append((int(escaped, 16) if escaped else ord(plain), block.prelude))
    if len(named) < ICON_LIBRARY:
        return set()
    markup = styles.page.tree.html
    words, used = set(re.findall(r"[-\w]+", markup)), set(map(ord, PRIVATE_USE.findall(markup)))
    for point, selectors in named:
        if any(words.issuperset(_CLASS.findall(one)[-1:]) for one in selectors.split(",")):
            used.add(point)
    return {point for point in used if point <= 0x10FFFF}
