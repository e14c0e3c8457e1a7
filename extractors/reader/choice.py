"""From each block's chance of being content to the blocks that stay."""

from dataclasses import dataclass

import numpy as np

from extractors.dom.blocks import Block, Layout
from extractors.dom.page import Page
from extractors.dom.visibility import HEADINGS, PREFORMATTED
from extractors.filters.empty_tables import is_data_table
from extractors.reader.evidence import Evidence
from extractors.reader.model import Model
from extractors.reader.tree import Array

_HUMILITY = 0.65
"""Unless a page is prose, chances are raised to this power, which lifts the small ones: if unsure, keep."""
_SHORTEST_STORY = 150
_TINY_PAGE = 400
_SHORTEST_COPY = 25
_MAY_REPEAT = frozenset({"td", "th", "dt", "dd", *PREFORMATTED})


@dataclass(frozen=True, slots=True)
class Choice:
    layout: Layout
    evidence: Evidence
    chances: Array

    @classmethod
    def of(cls, page: Page, layout: Layout, model: Model) -> "Choice":
        """The model is too kind to pop-ups and menus, and to the reviews that outweigh a product."""
        evidence = Evidence(page, layout)
        facts = evidence.facts
        chances = model.chances(evidence) * np.where(evidence.within("overlay"), 0.5, 1)
        chances *= np.where(evidence.within("nav", "footer", "filter", "related"), 0.8, 1)
        if facts["og_product"] or facts["address_product"] or 0 < facts["declares_product"] < 3:
            chances *= np.where(evidence.within("review", "related"), 0.6, 1)
        chances *= [not _is_data(block) for block in layout.blocks]
        is_prose = chances @ evidence.prose > 0.75 * (chances @ evidence.tree.size)
        chances *= np.where(_comments_on_story(evidence, chances), 0.03, 1)
        chances = chances * np.where(_teasers(evidence), 0.6, 1) if is_prose else chances**_HUMILITY
        return cls(layout, evidence, chances)

    def content(self) -> Array:
        """For each block, whether it is content."""
        tree = self.evidence.tree
        chances = self.chances * ~self.copies()
        kept = chances >= bar(chances, tree.size)
        if tree.box_size[0] < _TINY_PAGE:
            kept |= (tree.linked < tree.size) & ~self.evidence.within(
                "nav", "footer", "overlay", "undisplayed"
            )
        return self.wholes(kept)

    def copies(self) -> Array:
        """Blocks that repeat a likelier one: a layout for another screen, a carousel's loop, a quotation.

        A refrain repeats on purpose, and so do the entries of a reference manual.
        """
        evidence, tree = self.evidence, self.evidence.tree
        order = np.argsort(-self.chances, kind="stable")
        best = order[np.unique(evidence.same_text[order], return_index=True)[1]][evidence.same_text]
        holder = tree.parent[tree.owner]
        copies: Array = (best != tree.place) & (tree.size >= _SHORTEST_COPY) & (holder != holder[best])
        if evidence.facts["page_code"]:
            copies &= evidence.family != evidence.family[best]
        for place in np.flatnonzero(copies).tolist():
            copies[place] = self.layout.boxes[tree.owner[place]].tag not in _MAY_REPEAT
        return copies

    def wholes(self, kept: Array) -> Array:
        """Code, tables and lists are read whole, and a section needs its heading."""
        layout, tree = self.layout, self.evidence.tree
        shares = tree.totals(kept * tree.size) / tree.box_size
        before, after = kept.take(tree.start - 1, mode="clip"), kept.take(tree.end, mode="clip")
        for place in np.flatnonzero((shares < 1) & ((shares > 0) | before | after)).tolist():
            box, share = layout.boxes[place], shares[place]
            amid = before[place] and after[place]
            in_content = shares[box.parent] > 0 and box.element not in layout.unseen
            if box.tag in PREFORMATTED:
                whole = in_content or amid
            elif box.tag == "table":
                headed = before[place] and in_content and box.element.select_one("th") is not None
                whole = (share > 0.3 or amid or headed) and is_data_table(box.element)
            elif box.tag in ("ul", "ol", "dl"):
                is_simple = box.end - box.start <= len(box.element.select("li, dt, dd"))
                whole = is_simple and (share > 0.6 or (box.tag == "dl" and before[place] and in_content))
            else:
                whole = box.tag in HEADINGS and after[place] and in_content and not layout.linked(box)
            if whole:
                kept[box.start : box.end] = True
        return kept


def bar(chances: Array, sizes: Array) -> float:
    """The chance above which keeping a block raises the expected F1: about half of the best expected F1.

    On a page where nothing is sure the bar is low, and the likeliest block always clears it.
    """
    order = np.argsort(-chances)
    found = np.cumsum((chances * sizes)[order])
    return float(min(np.max(found / (np.cumsum(sizes[order]) + found[-1])), chances.max()))


def _teasers(evidence: Evidence) -> Array:
    """Lines that are little but a link to another story."""
    teasers: Array = (evidence.rows["linked"] > 0.7) & (evidence.rows["target_words"] > 2)
    return teasers & ~evidence.heading


def _comments_on_story(evidence: Evidence, chances: Array) -> Array:
    """Under a short post on a blog, the comments are so much of the page that they look like a forum."""
    shares, facts = evidence.rows["theme_comment"], evidence.facts
    comments: Array = (shares > 0) & (shares < 0.97) & (evidence.tree.place > evidence.headline)
    has_story = evidence.prose @ ((chances > 0.6) & ~comments) > _SHORTEST_STORY
    return comments & bool(has_story and facts["address_article"] and not facts["declares_thread"])


def _is_data(block: Block) -> bool:
    """JSON that a site keeps in an element for its scripts, and hides by its style."""
    return block.text.startswith(('{"', '[{"')) and block.nodes[0].closest("pre, code") is None
