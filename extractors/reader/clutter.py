"""What the model lets through but a person would mind on the page, most of all on its first screen."""

import re

import numpy as np

from extractors.reader.choice import Choice
from extractors.reader.context_blocks import SHORT, free_blocks
from extractors.reader.tree import Array

AD_SERVER = re.compile(
    r"^(https?:)?//([^/]*\.)?(doubleclick|googleadservices|googlesyndication|adclick|adserver|ads)\.[^/]+/",
    re.I,
)
_NOTICE = re.compile(
    r"browser|navigateur|navegador|przeglądar|браузер|浏览器|javascript|cookie", re.IGNORECASE
)
_FIRST_LINES = 4
_LONGEST_MENU = 20
_LONGEST_NOTICE = 300
_SURE = 0.85
_MINOR = 0.3
"""A rule may take away at most this share of the kept text. More means that it has mistaken the content."""


def adverts(choice: Choice) -> Array:
    """Lines that only link to an advertiser, and the word "Advertisement" where a blocked one stood."""
    rows, tree = choice.evidence.rows, choice.evidence.tree
    found: Array = (rows["cue_advert"] > 1) & (choice.evidence.words.lengths == 2) & (tree.linked == 0)
    found &= ~choice.evidence.heading & ~choice.evidence.within("table", "list", "code")
    for place in np.flatnonzero(rows["linked"] > 0.9).tolist():
        link = choice.layout.blocks[place].link
        found[place] = link is not None and AD_SERVER.match(link.attr("href") or "") is not None
    return found


def clutter(choice: Choice, kept: Array) -> Array:
    """The kept blocks that are better behind "Rest of the page"."""
    evidence, tree, rows = choice.evidence, choice.evidence.tree, choice.evidence.rows
    unsure = choice.chances < _SURE
    left = kept.copy()
    for rule in (
        evidence.within("undisplayed"),
        evidence.within("unspoken") & evidence.heading & unsure,
        evidence.within("advert", "switch") & unsure,
        evidence.within("footer") & ~free_blocks(choice) & (choice.chances < 0.5),
        (rows["linked"] > 0.6)
        & (rows["links"] > 4)
        & (tree.size < 12 * rows["links"])
        & (np.cumsum(kept) < 3),
    ):
        if tree.size @ (left & rule) < _MINOR * (tree.size @ left):
            left &= ~rule
    left &= ~_before_headline(choice, left)
    left &= ~_opening_notices(choice, left)
    left &= ~_second_titles(choice, left)
    left[_opening_menu(choice, left)] = False
    left[_repeats(choice, left)] = False
    left[_bare_headings(choice, left)] = False
    dropped: Array = kept & ~left
    return dropped


def _before_headline(choice: Choice, kept: Array) -> Array:
    """Menus and switches that come before it. Prose may be a story's opening, and a price is wanted."""
    evidence, tree = choice.evidence, choice.evidence.tree
    before: Array = tree.place < evidence.headline
    if not evidence.has_headline or evidence.prose @ (kept & before) > evidence.prose @ (kept & ~before):
        return np.zeros_like(before)
    if evidence.facts["path_depth"] == 0 and tree.size @ (kept & before) > _MINOR * (tree.size @ kept):
        return np.zeros_like(before)
    is_price = (
        (evidence.rows["money"] > 0) & (evidence.rows["digits"] > 0.2) & (tree.place + 2 > evidence.headline)
    )
    before &= ~is_price & ((evidence.prose == 0) | (choice.chances < _SURE))
    return before


def _opening_notices(choice: Choice, kept: Array) -> Array:
    """Appeals to subscribe and warnings about the browser, where a page opens with them."""
    evidence, tree, rows = choice.evidence, choice.evidence.tree, choice.evidence.rows
    notices = np.zeros(len(kept), bool)
    if tree.size @ kept < 3 * _LONGEST_NOTICE:
        return notices
    is_story = evidence.has_headline and evidence.facts["path_depth"] > 0
    is_appeal = evidence.within("appeal") | (rows["cue_follow"] > 0) | (rows["cue_advert"] > 1)
    for place in np.flatnonzero(kept)[:_FIRST_LINES].tolist():
        is_single = rows["kind_members"][place] < 3 or evidence.within("appeal")[place]
        is_own = is_story and place > evidence.headline and choice.chances[place] > _SURE
        if tree.size[place] < _LONGEST_NOTICE and is_single and not is_own and place != evidence.headline:
            notices[place] = is_appeal[place] or bool(_NOTICE.search(choice.layout.blocks[place].text))
    return notices & (rows["in_title"] < 0.5)


def _opening_menu(choice: Choice, kept: Array) -> Array:
    """A few short links that a page below the front page has before its own content."""
    evidence, tree = choice.evidence, choice.evidence.tree
    places = np.flatnonzero(kept & (tree.place != evidence.headline))
    is_entry = (tree.linked == tree.size) & (tree.size < SHORT * 0.75) & (choice.chances < _SURE)
    is_entry &= ~evidence.heading & (evidence.rows["record_grain"] < SHORT / 2)
    length = int(np.argmin(is_entry[places])) if len(places) else 0
    is_menu = _FIRST_LINES <= length <= _LONGEST_MENU and evidence.facts["path_depth"] > 0
    return places[: length if is_menu else 0]


def _second_titles(choice: Choice, kept: Array) -> Array:
    """Early lines that say the headline, or the whole title, once more."""
    evidence, rows = choice.evidence, choice.evidence.rows
    headline = evidence.headline
    is_title = (rows["covers_title"] > 0.8) & (rows["in_title"] > 0.8) & (evidence.tree.size < 2 * SHORT)
    again: Array = (is_title | (evidence.same_text == evidence.same_text[headline])) & kept[headline]
    again &= (np.cumsum(kept) <= 2 * _FIRST_LINES) & ~evidence.within("code", "table")
    again[headline] = False
    return again


def _repeats(choice: Choice, kept: Array) -> Array:
    """A name, title or price that a post or card has twice, for two screens, and repeated headlines."""
    evidence, places = choice.evidence, np.flatnonzero(kept)
    texts, sizes = evidence.same_text[places], evidence.tree.size[places]
    again = np.zeros(len(places), bool)
    again[1:] = texts[1:] == texts[:-1]
    again[2:] |= (
        (texts[2:] == texts[:-2]) & (sizes[1:-1] < SHORT / 3) & (evidence.rows["linked"][places[2:]] > 0)
    )
    is_label = (evidence.rows["linked"] > 0.8) | (evidence.rows["money"] > 0)
    # Like blocks that say the same are two entries of one series.
    kinds = evidence.kind[places]
    again &= (kinds != np.roll(kinds, 1)) & (kinds != np.roll(kinds, 2))
    is_first = np.zeros(len(places), bool)
    is_first[np.unique(texts, return_index=True)[1]] = True
    again |= ~is_first & (sizes > SHORT / 2) & (evidence.rows["linked"][places] > 0.8)
    repeats: Array = places[
        again & (is_label & ~evidence.heading & ~evidence.within("table", "code"))[places]
    ]
    return repeats


def _bare_headings(choice: Choice, kept: Array) -> Array:
    """Headings whose whole section has gone."""
    evidence, places = choice.evidence, np.flatnonzero(kept)
    this, following = places[:-1], places[1:]
    ranks = evidence.rows["tag"]
    is_bare = evidence.heading[this] & evidence.heading[following] & (ranks[following] <= ranks[this])
    is_bare &= (following > this + 1) & (evidence.tree.linked[this] == 0) & (this != evidence.headline)
    bare: Array = this[is_bare & (evidence.holders["record"][this] == 0)]
    return bare
