"""The repeated things that listings, shops and forums are made of: cards and posts."""

import re

import numpy as np

from extractors.dom.blocks import Box
from extractors.reader.choice import Choice
from extractors.reader.context_blocks import AUTHOR, LARGEST_CARD, SHORT, free_blocks, marked
from extractors.reader.tree import Array

_PROFILE = re.compile(r"user|member|profile|people|/u/|/@", re.IGNORECASE)
_DATED = "time, relative-time, [class*=date i], [class*=time i]"
_DATE = re.compile(r"\d[:/.-]\d\d|\b(19|20)\d\d\b")


def with_posts(choice: Choice, content: Array) -> tuple[Array, list[Box]]:
    """In a thread, adds every post that is built like a kept one, with author and date. Gives their boxes."""
    evidence, tree, layout = choice.evidence, choice.evidence.tree, choice.layout
    is_thread = evidence.facts["declares_thread"] or evidence.facts["address_thread"]
    is_thread = is_thread or evidence.facts["page_post"] > 0.3
    prose = content * (tree.size - tree.linked)
    if not is_thread or not prose.any():
        return content, []
    free = free_blocks(choice)
    family = np.bincount(evidence.family, prose).argmax()
    messages = free & (evidence.family == family)
    bodies = np.unique(tree.parent[tree.owner[messages]])
    # A post is the largest box that holds one message and no other.
    starts = np.bincount(tree.start[bodies], minlength=len(content))
    alone = tree.totals(starts) == 1
    posts = np.flatnonzero(alone & ~alone[tree.parent])
    names = free & (tree.size < SHORT) & (marked(layout, AUTHOR) | _links_to_profile(choice))
    if len(posts) < 2 or (tree.totals(names)[posts] > 0).mean() < 0.5:
        return content, []
    dates = free & (tree.size < SHORT) & (evidence.rows["digits"] > 0) & marked(layout, _DATED)
    dates |= (
        free & (tree.size < SHORT / 2) & [bool(_DATE.search(block.text[:SHORT])) for block in layout.blocks]
    )
    kept = content | messages
    for post in posts.tolist():
        for sort in (names, dates):
            kept[tree.start[post] + np.flatnonzero(sort[tree.start[post] : tree.end[post]])[:1]] = True
    return kept, [layout.boxes[post] for post in posts]


def _links_to_profile(choice: Choice) -> Array:
    links = ((block.link and block.link.attr("href")) or "" for block in choice.layout.blocks)
    return np.array([_PROFILE.search(target[:200]) is not None for target in links])


def cards_of(choice: Choice, kept: Array) -> list[Box]:
    """Small boxes, one of several alike, that each lead to another page."""
    evidence, tree = choice.evidence, choice.evidence.tree
    record, blocks = evidence.holders["record"], choice.layout.blocks
    leads = evidence.rows["linked"] > 0.8
    leads |= evidence.heading & [block.link is not None for block in blocks]
    leads &= kept & (evidence.rows["target_form"] != 1) & ~evidence.within("code")
    cards = np.unique(record[leads & (record > 0)])
    cards = cards[tree.totals(kept * tree.size)[cards] < LARGEST_CARD]
    # A box of several links is a list itself, unless one of them is its heading.
    cards = cards[(tree.totals(leads)[cards] < 4) | (tree.totals(leads & evidence.heading)[cards] == 1)]
    cards = cards[np.bincount(tree.parent[cards], minlength=len(tree.parent))[tree.parent[cards]] > 1]
    return [choice.layout.boxes[card] for card in cards]
