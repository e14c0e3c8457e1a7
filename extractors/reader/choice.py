"""From each block's chance of being content to the blocks that stay."""

import numpy as np

from extractors.blocks import HEADINGS, PREFORMATTED, Layout
from extractors.page import Page
from extractors.reader.evidence import Evidence
from extractors.reader.model import Model
from extractors.reader.tree import Array
from extractors.tables import is_data_table

CAUTION = 0.9
"""Below 1, a block stays on a smaller chance than would give the best score: losing content is the worse fault."""
_TINY_PAGE = 400


def choose(page: Page, layout: Layout, model: Model) -> list[bool]:
    if not layout.blocks:
        return []
    evidence = Evidence(page, layout)
    return settle(layout, evidence, model.chances(evidence))


def settle(layout: Layout, evidence: Evidence, chances: Array) -> list[bool]:
    tree = evidence.tree
    kept = chances >= _bar(chances, tree.size)
    if tree.box_size[0] < _TINY_PAGE:
        kept |= tree.linked < tree.size
    _keep_wholes(layout, evidence, kept)
    return list(map(bool, kept.tolist()))


def _bar(chances: Array, sizes: Array) -> float:
    """The chance above which keeping a block raises the expected F1: half of the best F1 to be expected.

    On a page where nothing is sure the bar is low, and the likeliest block always clears it.
    """
    order = np.argsort(-chances)
    found = np.cumsum((chances * sizes)[order])
    return float(CAUTION * np.max(found / (np.cumsum(sizes[order]) + found[-1])))


def _keep_wholes(layout: Layout, evidence: Evidence, kept: Array) -> None:
    """Code, tables and lists are read whole, and a section needs its heading."""
    tree = evidence.tree
    shares = tree.totals(kept * tree.size) / tree.box_size
    before = kept.take(tree.start - 1, mode="clip")
    after = kept.take(tree.end, mode="clip")
    near = np.flatnonzero((shares < 1) & ((shares > 0) | before | after))
    for place in near.tolist():
        box, share = layout.boxes[place], shares[place]
        amid = before[place] and after[place]
        in_content = shares[box.parent] > 0 and box.element not in layout.unseen
        if box.tag in PREFORMATTED:
            whole = in_content or amid
        elif box.tag == "table":
            headed = before[place] and in_content and box.element.select_one("th") is not None
            whole = (share > 0.3 or amid or headed) and is_data_table(box.element)
        elif box.tag in ("ul", "ol", "dl"):
            is_simple = box.end - box.start <= 2 * len(box.element) and layout.size(box) < 3000
            whole = is_simple and (share > 0.6 or (box.tag == "dl" and before[place] and in_content))
        else:
            whole = box.tag in HEADINGS and after[place] and in_content and not layout.linked(box)
        if whole:
            kept[box.start : box.end] = True
