"""Which pictures and players belong to the content, which to the rest of the page, and which to neither."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

from turbohtml import Element, Text

from extractors.css.cascade import own_style
from extractors.dom.addresses import is_web
from extractors.dom.blocks import Box, Layout
from extractors.dom.page import Page
from extractors.dom.text import collapse_spaces
from extractors.dom.tokens import split_identifier
from extractors.dom.visibility import CONTROLS, HIDDEN
from extractors.filters.image_links import SMALL_DATA
from extractors.filters.placeholders import LONGEST_NAME, file_name, pixels
from extractors.reader.clutter import AD_SERVER
from extractors.reader.drawings import is_stand_in
from extractors.reader.icons import label_of
from pared_i18n.messages import Message

_SMALLEST, _THINNEST, _LARGE = 100, 20, 300
_ORNAMENT = re.compile(
    r"\b(icon|logo|avatar|gravatar|badge|spinner|loader|loading|sprite|spacer|pixel|arrow|rating|star|blank"
    r"|clear|transparent|shim|bullet|divider|separator|button|btn)s?\b",
    re.IGNORECASE,
)
_LONGEST_ORNAMENT_NAME = 3
"""In words. A longer file name describes a photograph."""
_ADVERT = re.compile(r"(?<![a-z])ads?(?![a-z])|advert|doubleclick|safeframe|syndication|sync", re.IGNORECASE)
_IN_ADVERT = ".ad, .ads, .advert, .advertisement, .adsbygoogle, .ad-slot, .ad-banner, a[rel~=sponsored]"
_BANNERS = frozenset({(728, 90), (468, 60), (970, 90), (320, 50), (160, 600), (120, 600)})
_SYMBOL = re.compile(r"emoji|smil(ey|ie)|emoticon|latex|math|equation", re.IGNORECASE)
_PICTURE_FILE = re.compile(r"\.(jpe?g|png|gif|webp|avif|svg)\b|/File:", re.IGNORECASE)
_APART = f"nav, footer, aside, button, dialog, [aria-hidden=true], {HIDDEN}"
_FIGURE = "figure, [class*=caption i], .thumb, .figure"
_CAPTION = "figcaption, [class*=caption i], [class*=legend i], [class*=credit i]"
_FEW_WORDS = 300
_MOST_IN_A_ROW = 3
_REACH = 5
_MOST_CAPTION_LINES = 4


@dataclass(slots=True)
class Media:
    kept: list[Element] = field(default_factory=list)
    others: list[Element] = field(default_factory=list)
    """Those for the rest of the page. Ornaments and adverts are in neither list."""
    captions: list[int] = field(default_factory=list)
    """The blocks that are the captions of kept ones."""
    said_beside: list[Element] = field(default_factory=list)
    """Kept pictures whose `alt` text is also their caption."""
    followers: Counter[Element] = field(default_factory=Counter)
    """For the first picture of a run, how many more of it are among the `others`."""


def sort_media(layout: Layout, kept: Sequence[bool], free: Sequence[bool], cards: set[Element]) -> Media:
    """Keeps those in the midst of kept text, or all on a page that has little else.

    `free` says which blocks are outside the site's frame. A picture in one of the `cards` is a thumbnail.
    """
    sizes = [block.size for block in layout.blocks]
    is_gallery = sum(compress(sizes, kept)) < _FEW_WORDS and sum(compress(sizes, free)) < 3 * _FEW_WORDS
    uses = Counter(element.attr("src") for element, _ in layout.media)
    headline = layout.boxes[0].element.select_one("h1")
    seen: set[str] = set()
    media, title = Media(), collapse_spaces(headline.text) if headline else ""
    runs: dict[int, list[Element]] = {}
    for element, place in layout.media:
        if element.tag in CONTROLS or _is_advert(element):
            continue
        if _is_symbol(element):
            element.insert_before(Text(element.attr("alt") or ""))
            continue
        box, captions = _figure_of(layout, element)
        source = element.attr("src") or element.html
        if source in seen or _is_ornament(element, uses[source], is_captioned=bool(captions)):
            continue
        start, end = (min(place, captions[0]), captions[-1] + 1) if captions else (place, place)
        near = range(max(box.start, start - 1), min(box.end, end + 1))
        beside = [kept[one] for one in near]
        is_amid = any(beside) or (is_gallery and (not near or any(free[one] for one in near)))
        if element.tag == "img" and (element.closest("figure") or max(_sides(element), default=0) >= _LARGE):
            # A byline, a credit or a row of buttons may part a story's photograph from its text.
            is_amid |= any(kept[max(0, start - _REACH) : start]) and any(kept[end : end + _REACH])
        is_apart = element.closest(_APART) and not (beside and all(beside))
        name = collapse_spaces(element.attr("alt") or "")
        if " " in title and name.startswith(title):  # Shops give every picture of a product the page's title.
            element.attrs["alt"] = name = ""
        run, is_named = runs.setdefault(place, []), bool(captions or name)
        is_full = not is_gallery and len(run) >= (_MOST_IN_A_ROW if is_named or element.tag != "img" else 1)
        among_links = len(near) > 1 and all(layout.blocks[one].linked == sizes[one] for one in near)
        is_thumbnail = element.tag == "img" and (among_links or _is_thumbnail(element, cards))
        if element.attr("role") == "math" and is_amid:
            media.kept.append(element)
        elif not is_amid or is_apart or (is_thumbnail and not is_gallery):
            media.others += [] if element.closest(HIDDEN) or _leads_elsewhere(element) else [element]
        elif name in seen and not captions and not is_gallery:
            media.others.append(element)
        elif is_full:
            media.others.append(element)
            media.followers[run[-1]] += 1
        else:
            seen.update(filter(None, (source, name)))
            run.append(element)
            media.kept.append(element)
            media.captions += captions
            texts = (layout.blocks[one].text for one in {*captions, *near} if one in captions or kept[one])
            if name and any(text.startswith(name) for text in texts):
                media.said_beside.append(element)
    return media


def name_pictures(page: Page, media: Media, rest: str) -> None:
    """See to it that each kept picture's words come once. `rest` is the address of the others."""
    for picture in media.said_beside:
        picture.attrs["alt"] = ""
        picture.attrs.pop("title", None)
    for picture, count in media.followers.items():
        words = page.settings.say(Message("%(count)s more", count=count))
        more = Element("a", {"href": rest}, [Text(f"[{words}]")])
        (picture.closest("a") or picture).insert_after(Text(" "), Element("small", None, [more]))
    for picture in media.kept:
        link = picture.closest("a[href]")
        if link is None or link.text.strip() or picture.tag != "img":
            continue
        if not _leads_elsewhere(picture):
            link.tag = "span"
        elif name := collapse_spaces(picture.attr("alt") or ""):
            picture.replace_with(Text(f"{name} "))


def _figure_of(layout: Layout, element: Element) -> tuple[Box, list[int]]:
    """The box in which a picture stands together with its caption, and the blocks of that caption."""
    box = layout.box_of(element)
    lines = range(box.start, box.end)
    if not box.end or box == layout.boxes[0] or len(lines) > _MOST_CAPTION_LINES:
        return box, []
    is_figure = box.element.matches(_FIGURE)
    captions = [
        place
        for place in lines
        if (caption := layout.blocks[place].nodes[0].closest(f"{_CAPTION}, button, {HIDDEN}"))
        and box.element in (caption, *caption.ancestors)
        and caption.matches(_CAPTION)
    ]
    if is_figure and not captions:
        captions = [
            place for place in lines if layout.blocks[place].nodes[0].closest(f"button, {HIDDEN}") is None
        ]
    if not captions:
        return box, []
    while box.parent and (box.start, box.end) == (lines.start, lines.stop):
        box = layout.boxes[box.parent]
    return (box if (box.start, box.end) != (lines.start, lines.stop) else layout.boxes[0]), captions


def _sides(element: Element) -> list[int]:
    style = dict(own_style(element))
    sides = (pixels(style.get(name) or element.attr(name)) for name in ("width", "height"))
    return [side for side in sides if side is not None]


def _is_advert(element: Element) -> bool:
    link = element.closest("a[href]")
    if (link and AD_SERVER.match(link.attr("href") or "")) or element.closest(_IN_ADVERT):
        return True
    if element.tag == "img":
        return link is not None and tuple(_sides(element)) in _BANNERS
    about = " ".join((element.attr(name) or "")[:200] for name in ("src", "id", "class", "name", "title"))
    return _ADVERT.search(about) is not None


def _is_symbol(image: Element) -> bool:
    """An emoji or a formula that is drawn as a picture, and so can become its own words."""
    height = pixels(image.attr("height"))
    about = f"{image.attr('class')} {(image.attr('src') or '')[:200] if height else ''}"
    is_named = image.tag == "img" and bool(image.attr("alt"))
    return is_named and (height or 0) < _SMALLEST and _SYMBOL.search(about) is not None


def _is_ornament(element: Element, uses: int, *, is_captioned: bool) -> bool:
    """Its size decides if the page gives one. Its name counts only for a picture that may be small."""
    sides = _sides(element)
    if element.tag != "img":
        return any(side <= 1 for side in sides) or element.matches(HIDDEN)
    if is_stand_in(element):
        return False
    source, name = element.attr("src") or "", (element.attr("alt") or "").strip()
    if sides and (max(sides) < _SMALLEST or min(sides) <= _THINNEST):
        return True
    if source.startswith("data:") and len(source) <= SMALL_DATA and not element.attr("srcset"):
        return True
    if uses > 2 and len(name.split()) < 2 and not is_captioned:
        return True
    if is_captioned or (sides and max(sides) >= _LARGE):
        return False
    stem, _, kind = file_name(source[-300:]).lower().rpartition(".")
    words = split_identifier(file_name(source[-300:]).rpartition(".")[0] or stem)
    is_terse = sum(map(str.isalpha, words.split())) <= _LONGEST_ORNAMENT_NAME
    is_photograph = kind in ("jpg", "jpeg") and len(name.split()) > 2
    if _ORNAMENT.search(split_identifier(element.attr("class") or "").replace("loading", "")):
        return True
    if is_terse and not is_photograph and _ORNAMENT.search(words):
        return True
    return len(name.split()) < 2 and (kind == "svg" or (not sides and uses > 1))


def _leads_elsewhere(picture: Element) -> bool:
    link = picture.closest("a[href]")
    target = link.attr("href") or "" if link else ""
    return len(target) > 1 and not target.startswith("#") and _PICTURE_FILE.search(target) is None


def _is_thumbnail(picture: Element, cards: set[Element]) -> bool:
    """The picture of another page, whose title is link enough."""
    return _leads_elsewhere(picture) or not cards.isdisjoint(picture.ancestors)


def wordless_links(body: Element) -> list[Element]:
    """New links, in words, for the addresses that only a picture or an icon leads to."""
    links = [link for link in body.select("a[href]:not([href^='#'])") if is_web(link.attr("href") or "")]
    named = {link.attr("href") for link in links if link.text.strip()}
    found = {}
    for link in links:
        icon, target = link.select_one("img, svg"), link.attr("href") or ""
        if (
            target not in named
            and not link.closest(HIDDEN)
            and not _is_advert(link.select_one("img") or link)
        ):
            words = label_of(link) or (icon and label_of(icon)) or file_name(target) or target
            found[target] = Element("a", {"href": target}, [Text(words[:LONGEST_NAME])])
    return list(found.values())
