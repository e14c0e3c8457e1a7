"""What a page needs beside its content: who wrote a post, what a thing costs, the rest of a list.

The text view does without these.
"""

import re

import numpy as np
from turbohtml import Element

from extractors.dom.blocks import Layout
from extractors.dom.visibility import HEADINGS
from extractors.reader.anchors import anchor_of
from extractors.reader.choice import Choice, bar
from extractors.reader.panels import PANEL
from extractors.reader.tokens import COLON
from extractors.reader.tree import Array

_DOUBT = 0.5
"""The share of the bar that a block must reach to be on the page, if not in the text."""
SHORT = 80
_HEADLINE = 30
LARGEST_CARD = 600
_POST_HEAD = 12
"""Blocks between the name of its author and a post."""
AUTHOR = "[itemprop=author], [rel=author], [class*=author i], [class*=username i]"
_NOTE_LINKS = "sup a[href^='#'], a[href^='#']:is(:has(sup), [role=doc-noteref], [class*=footnote])"
_LONGEST_NOTES = 4000
_LABELS = (
    "summary, legend, dt, caption, [aria-expanded], [class*=title i], [class*=heading i], [class*=label i],"
    " [class*=header i]"
)
_NEXT_TO_NOTHING = 300
_LARGEST_PANEL = 2000
_CURRENCY = re.compile(
    r"(?<![^\W\d])(EUR|USD|GBP|CHF|AUD|CAD|SEK|NOK|DKK|PLN|kr|zł|Kč|Ft|lei|лв|руб|грн|Rs|Rp|円|元|원)(?![^\W\d])"
)


def free_blocks(choice: Choice) -> Array:
    """Those that are not part of the site's frame. A card may have a footer of its own."""
    evidence = choice.evidence
    record = evidence.holders["record"]
    in_card = (record > 0) & (
        evidence.rows["theme_footer"] < evidence.tree.box_size[record] / evidence.tree.box_size[0]
    )
    apart = evidence.within("nav", "overlay", "undisplayed", "unspoken", "filter", "switch")
    free: Array = ~(apart | (evidence.within("footer") & ~in_card))
    return free


def with_context(choice: Choice, content: Array) -> Array:
    evidence, tree = choice.evidence, choice.evidence.tree
    copies, shown = choice.copies(), free_blocks(choice)
    free = shown & ~copies
    is_doubtful = (choice.chances >= _DOUBT * bar(choice.chances, tree.size)) & (tree.size > _HEADLINE)
    kept = content | (free & is_doubtful)
    kept |= copies & evidence.within("quote") & tree.shifted(kept, 1)
    prices = _prices(choice)
    kept |= free & (_rest_of_series(choice, kept) | _goods(choice, shown & prices))
    if evidence.facts["path_depth"] == 0 and tree.size @ kept < _NEXT_TO_NOTHING:
        # A front page without stories is there for its links.
        kept |= free & (choice.chances >= np.median(choice.chances)) & ~evidence.within("header", "form")
    kept |= free & _announced_lists(choice, kept)
    # A carousel tells screen readers to skip the cards that are out of view.
    kept |= (shown | evidence.within("unspoken") & prices) & _in_records(choice, kept, prices)
    kept |= shown & _authors(choice, kept)
    kept |= shown & _labels(choice, kept)
    kept[evidence.headline] |= evidence.heading[evidence.headline] and shown[evidence.headline]
    kept[_own_price(choice, shown, prices)] = True
    return choice.wholes(kept)


def add_dependants(choice: Choice, kept: Array) -> None:
    """What belongs to kept text although the page may hide it: its other tabs and its footnotes."""
    _add_panels(choice, kept)
    _add_notes(choice.layout, kept)


def _add_panels(choice: Choice, kept: Array) -> None:
    """The tabs of one set say the same for other systems or languages, so the short ones stay together."""
    layout = choice.layout
    panels = [layout.box_of(panel) for panel in layout.boxes[0].element.select(f"[{PANEL}]")]
    small = [box for box in panels if PANEL in box.element.attrs and layout.size(box) < _LARGEST_PANEL]
    wanted = {box.parent for box in small if kept[box.start : box.end].any()}
    for box in small:
        if box.parent in wanted and layout.linked(box) < layout.size(box) / 2:
            kept[box.start : box.end] = True
    for box in panels:
        kept[box.start] |= PANEL in box.element.attrs and kept[box.start : box.end].any()


def _announced_lists(choice: Choice, kept: Array) -> Array:
    """The list that follows a kept sentence which ends in a colon, even if it is all links."""
    tree, rows = choice.evidence.tree, choice.evidence.rows
    found = np.zeros(len(kept), bool)
    announces = kept & (rows["last_kind"] == COLON) & (tree.size > _HEADLINE) & (rows["cue_see_also"] == 0)
    for place in np.flatnonzero(announces[:-1]).tolist():
        items = choice.layout.blocks[place + 1].nodes[0].closest("ul, ol")
        if items and (box := choice.layout.box_of(items)).start == place + 1:
            found[box.start : box.end] = True
    return found


def _labels(choice: Choice, kept: Array) -> Array:
    """The line that heads a kept box, such as "Warning", the question of a fold or the title of a teaser."""
    evidence, tree = choice.evidence, choice.evidence.tree
    group = evidence.holders["group"]
    leads = (tree.place - tree.start[group] < 2) & tree.shifted(kept, 1) & (tree.place + 1 < tree.end[group])
    is_plain = (tree.linked == 0) & (tree.size < SHORT) & (tree.start[group] == tree.place)
    is_label = evidence.heading | (is_plain & marked(choice.layout, _LABELS))
    links_to_itself = evidence.heading & (evidence.rows["target_form"] == 1) & tree.shifted(kept, 1)
    labels: Array = (leads & is_label & (group > 0)) | links_to_itself
    return labels


def _prices(choice: Choice) -> Array:
    """Short lines with a currency's sign or name."""
    rows, blocks = choice.evidence.rows, choice.layout.blocks
    prices: Array = (rows["money"] > 0) & (rows["size"] < SHORT)
    for place in np.flatnonzero((rows["digits"] > 0.1) & (rows["size"] < SHORT) & ~prices).tolist():
        prices[place] = _CURRENCY.search(blocks[place].text) is not None
    return prices


def _own_price(choice: Choice, free: Array, prices: Array) -> slice:
    """The first price by a product's name. Its sign, or a former price, may be a block of its own."""
    evidence, tree = choice.evidence, choice.evidence.tree
    facts, headline = evidence.facts, evidence.headline
    is_product = facts["og_product"] or facts["declares_product"] or facts["address_product"]
    if not (is_product or facts["page_product"] > 0.1):
        return slice(0)
    prices = prices & free
    after = np.flatnonzero(free & (tree.place > headline))[:_POST_HEAD]
    # Further down, a price that is one of a series belongs to another product.
    later = np.flatnonzero(prices & (tree.place > headline) & (evidence.rows["kind_members"] < 3))[:1]
    for place in (*after.tolist(), max(0, headline - 1), *(later.tolist() if is_product else ())):
        if prices[place]:
            goes_on = not evidence.rows["digits"][place] or prices[place + 1 : place + 2].any()
            return slice(place, place + 1 + goes_on)
    return slice(0)


def _rest_of_series(choice: Choice, kept: Array) -> Array:
    """The rest of a series that is partly kept, and a front page's headlines."""
    evidence = choice.evidence
    rows, kind = evidence.rows, evidence.kind
    share = (np.bincount(kind, kept) / np.bincount(kind))[kind]
    likely = (np.bincount(kind, choice.chances) / np.bincount(kind))[kind]
    is_link = rows["linked"] > 0.8
    fellows: Array = (share > 0.5) | (is_link & (share > 0.1) & (likely > 0.1))
    if evidence.facts["path_depth"] == 0:
        fellows |= is_link & (rows["kind_grain"] > _HEADLINE) & (rows["kind_members"] > 2)
    return fellows


def _goods(choice: Choice, prices: Array) -> Array:
    """The names of the things in a shop's list."""
    evidence, rows = choice.evidence, choice.evidence.rows
    goods: Array = (rows["record_twins"] > 3) & (rows["record_set_share"] > 0.05)
    goods &= evidence.tree.totals(prices)[evidence.holders["record"]] > 0
    goods &= ~evidence.within("related", "slider", "aside", "review")
    goods &= (
        ((rows["linked"] > 0.8) | evidence.heading) & (rows["kind_grain"] > 12) & (rows["kind_copies"] < 0.5)
    )
    return goods


def _in_records(choice: Choice, kept: Array, prices: Array) -> Array:
    """Marks the first heading and date of each kept post or card, and a card's price and link."""
    evidence, tree = choice.evidence, choice.evidence.tree
    rows, records = evidence.rows, evidence.holders["record"]
    wanted = (records > 0) & (tree.totals(kept)[records] > 0) & (tree.size < 2 * SHORT)
    is_card = tree.box_size[records] < LARGEST_CARD
    lacks_link = is_card & (tree.totals(kept * tree.linked)[records] == 0)
    dated, priced = marked(choice.layout, "time"), is_card & prices
    found = np.zeros(len(kept), bool)
    for sort in (evidence.heading, dated, priced, lacks_link & (rows["linked"] > 0.8)):
        places = np.flatnonzero(sort & wanted)
        found[places[np.unique(records[places], return_index=True)[1]]] = True
    return found


def _authors(choice: Choice, kept: Array) -> Array:
    """Names that head a series of kept posts."""
    rows, tree = choice.evidence.rows, choice.evidence.tree
    is_name = marked(choice.layout, AUTHOR) & (tree.size < SHORT) & (rows["kind_members"] > 1)
    names: Array = is_name & (tree.around(kept * (tree.size > _HEADLINE), 0, _POST_HEAD) > 0)
    return names & ~tree.shifted(is_name, -1)


def marked(layout: Layout, selector: str) -> Array:
    """For each block, whether its box or an element in it matches."""
    marks = set(layout.boxes[0].element.select(selector))
    found = (layout.boxes[b.box].element in marks or not marks.isdisjoint(b.inline) for b in layout.blocks)
    return np.fromiter(found, bool, len(layout.blocks))


def _add_notes(layout: Layout, kept: Array) -> None:
    """The footnotes that kept text refers to, unless so many are better left to the menu."""
    root = layout.boxes[0].element
    marks = set(root.select(_NOTE_LINKS))
    if not marks:
        return
    cited = (
        mark for place in np.flatnonzero(kept) for mark in marks.intersection(layout.blocks[place].inline)
    )
    names = {anchor_of(mark) for mark in cited}
    targets = (
        each for each in root.select("[id], a[name]") if (each.attr("id") or each.attr("name")) in names
    )
    notes = list(map(layout.box_of, targets))
    if sum(map(layout.size, notes)) <= _LONGEST_NOTES:
        for note in notes:
            kept[note.start : note.end] = True


def link_cards(layout: Layout, kept: Array) -> None:
    """Where a card's only link is an empty one that its style spreads over it, make its title the link."""
    for overlay in layout.boxes[0].element.select("a[href]:not([href^='#'])"):
        if overlay.text.strip():
            continue
        card = layout.box_of(overlay)
        blocks = [layout.blocks[place] for place in range(card.start, card.end)[:8] if kept[place]]
        if layout.size(card) > LARGEST_CARD or any(block.link for block in blocks):
            continue
        title = next((block for block in blocks if layout.boxes[block.box].tag in HEADINGS), None)
        if title and layout.boxes[title.box].tag != "h1":
            title.link = Element("a", {"href": overlay.attr("href")})
            layout.boxes[title.box].element.wrap_children(title.link)
