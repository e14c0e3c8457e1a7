"""What can be counted on a page without any training: one row for each feature, one column for each block."""

import re
from dataclasses import dataclass
from functools import cache
from unicodedata import category

import numpy as np

from extractors.blocks import HEADINGS, HIDDEN, Layout
from extractors.page import Page
from extractors.reader.names import THEMES, name_of, tokens_of
from extractors.reader.tree import Array, Tree, numbered, running

_TAGS = "p div li h1 h2 h3 h4 h5 h6 td th dt dd pre blockquote figcaption button summary"
_TAG_NUMBER = {tag: number for number, tag in enumerate(_TAGS.split(), 1)}
_INLINE_BIT = {"b": 1, "strong": 1, "em": 2, "i": 2, "code": 4, "time": 8, "label": 16}
_PAGE_KINDS = ("Article|BlogPosting", "Product", "ItemList|CollectionPage", "Discussion|QAPage", "FAQPage")
_URL_KINDS = (
    r"forum|thread|topic|/t/|communit|question|discuss",
    r"/products?/|/p/|/dp/|/item|/itm/",
    r"collection|categor|/c/|/shop|/tag/",
    r"docs?\b|manual|reference|wiki|guide|tutorial",
    r"blog|news|article|/20\d\d/",
)
_OPENING = 320
"""Characters of a block that are read for its words."""
_LETTER, _CAPITAL, _DIGIT, _STOP, _COMMA, _MONEY, _COLON, _SPACE, _OTHER = range(9)


@cache
def _character_kinds() -> Array:
    """The kind of each character of the Basic Multilingual Plane."""
    by_category = {"Lu": _CAPITAL, "Nd": _DIGIT, "Sc": _MONEY, "Zs": _SPACE}
    by_category |= dict.fromkeys(("Ll", "Lo", "Lm", "Lt", "Mn", "Mc"), _LETTER)
    kinds = np.array([by_category.get(category(chr(code)), _OTHER) for code in range(0x10000)], np.uint8)
    for kind, marks in ((_STOP, ".!?。！？؟।۔።"), (_COMMA, ",;，、；،؛"), (_COLON, ":：")):
        kinds[[ord(mark) for mark in marks]] = kind
    return kinds


def _codes(text: str) -> Array:
    return np.minimum(np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32), 0xFFFF)


def _words(texts: list[str]) -> list[str]:
    """The words of all the texts in lower case, with "|" before those of each text."""
    codes = _codes(("\0 " + " \0 ".join(texts)).lower())
    kinds = _character_kinds().take(codes)
    plain = np.where(kinds <= _CAPITAL, codes, np.where(kinds == _DIGIT, ord("0"), ord(" ")))
    plain[codes == 0] = ord("|")
    return _IDEOGRAPH.sub(r" \g<0> ", plain.astype("<u2").tobytes().decode("utf-16-le")).split()


_IDEOGRAPH = re.compile("[\u3040-\u9fff]")


@dataclass(slots=True)
class Bags:
    """Several bags of tokens, laid end to end. None is empty."""

    tokens: list[str]
    members: Array
    """Places in `tokens`."""
    starts: Array
    lengths: Array

    @classmethod
    def of(cls, bags: list[list[str]]) -> "Bags":
        lengths = np.array([len(bag) for bag in bags])
        return cls(*numbered([token for bag in bags for token in bag]), lengths.cumsum() - lengths, lengths)

    def mean(self, values: Array) -> Array:
        """For each bag, the mean of its tokens' values."""
        means: Array = np.add.reduceat(values.take(self.members, -1), self.starts, -1) / self.lengths
        return means


class Evidence:
    def __init__(self, page: Page, layout: Layout) -> None:
        self.tree = Tree(layout)
        self.rows: dict[str, Array] = {}
        """Features of blocks."""
        self.facts: dict[str, float] = {}
        """Features of the whole page."""
        self._read_text(page, layout)
        self._read_names(layout)
        self._read_links(layout)
        self._read_shape(layout)
        self._read_order()
        self._read_page(page)

    def _read_text(self, page: Page, layout: Layout) -> None:
        tree, rows = self.tree, self.rows
        texts = [block.text for block in layout.blocks]
        lengths = np.array([len(text) for text in texts])
        kinds = _character_kinds().take(_codes("".join(texts)))
        cells = np.repeat(tree.place * (_OTHER + 1), lengths) + kinds
        counts = np.bincount(cells, minlength=len(texts) * (_OTHER + 1)).reshape(len(texts), -1).T
        rows["size"] = tree.size
        rows["capitals"], rows["digits"] = counts[_CAPITAL] / lengths, counts[_DIGIT] / lengths
        rows["stops"], rows["commas"], rows["money"], rows["colons"] = counts[_STOP : _COLON + 1]
        rows["symbols"] = counts[_OTHER] / lengths
        rows["first_kind"] = kinds[lengths.cumsum() - lengths]
        rows["last_kind"] = kinds[lengths.cumsum() - 1]

        _, self.same_text = numbered(texts)
        rows["copies"] = np.bincount(self.same_text)[self.same_text]
        first_copy = np.unique(self.same_text, return_index=True)[1][self.same_text]
        rows["since_copy"] = tree.place - first_copy

        tokens, members = numbered(_words([text[:_OPENING].replace("\0", "") for text in texts]))
        starts = np.flatnonzero(members == 0)
        self.words = Bags(tokens, members, starts, np.diff(starts, append=len(members)))
        # Runs of three words that the page also has elsewhere: quotations, teasers, copies for other screens.
        runs = (members * len(tokens) + np.roll(members, 1)) * len(tokens) + np.roll(members, 2)
        _, first, same, uses = np.unique(runs, return_index=True, return_inverse=True, return_counts=True)
        echoes = np.array([first[same] < np.arange(len(runs)), uses[same] > 1], float)
        rows["said_before"], rows["said_twice"] = np.add.reduceat(echoes, starts, -1) / self.words.lengths
        title = page.head.select_one("title")
        summary = page.tree.select_one('meta[name=description i], meta[property="og:description"]')
        for name, text in (
            ("title", title.text if title else ""),
            ("summary", summary.attr("content") or "" if summary else ""),
        ):
            wanted = set(_words([text[:_OPENING]])[1:])
            shared = self.words.mean(np.fromiter(map(wanted.__contains__, tokens), float, len(tokens)))
            rows[f"in_{name}"] = shared
            rows[f"covers_{name}"] = shared * self.words.lengths / (len(wanted) + 1)

    def _read_names(self, layout: Layout) -> None:
        tree, rows, blocks = self.tree, self.rows, layout.blocks
        names = [name_of(box.element, box.tag) for box in layout.boxes]
        for place, box in enumerate(layout.boxes):
            if box.element in layout.unseen:
                names[place] += " undisplayed" if box.element.matches(HIDDEN) else " unspoken"
        names[0] = "body"  # Its classes describe the page, not the text in it.
        for block in blocks:
            inner = " ".join([element.attr("class") or "" for element in block.inline[:3]])
            names.append(f"{block.inline[-1].tag} {inner[:120]}" if block.inline else "text")
        distinct, places = numbered(names)
        bags, themes = zip(*map(tokens_of, distinct), strict=True)
        self.names = Bags.of(list(bags))
        self.box_name, self.inline_name = places[: -len(blocks)], places[-len(blocks) :]

        own = np.array(themes)[self.box_name]
        bits = np.arange(len(THEMES))[:, None]
        # How much of the page the nearest box of a theme holds: a "sidebar" around everything means nothing.
        nearest = tree.nearest(own >> bits & 1).take(tree.owner, -1)
        shares = np.where(nearest > 0, tree.box_size[nearest] / tree.box_size[0], 0)
        rows |= {f"theme_{theme}": row for theme, row in zip(THEMES, shares, strict=True)}
        covered = (nearest > 0) @ tree.size / tree.box_size[0]
        self.facts |= {
            f"page_{theme}": share
            for theme, share in zip(THEMES, covered, strict=True)
            if theme in ("main", "article", "comment", "post", "product", "card", "code", "review", "noscript")
        }
        rows["tag"] = np.array([_TAG_NUMBER.get(box.tag, 0) for box in layout.boxes])[tree.owner]
        self.heading = np.array([box.tag in HEADINGS for box in layout.boxes])[tree.owner]
        rows["heading"] = self.heading
        rows["inlines"] = np.array([len(block.inline) for block in blocks])
        rows["emphasis"] = np.array([_INLINE_BIT.get(b.inline[0].tag, 0) if b.inline else 0 for b in blocks])

        # Boxes are of a kind if they and their parents have the same tags and first classes.
        _, looks = numbered([tuple(name.split(maxsplit=2)[:2]) for name in distinct])
        self.look = looks[self.box_name]
        near = self.look[tree.parent] * len(distinct) + self.look
        family = (near[tree.parent] * len(distinct) + self.look)[tree.owner]
        self.kind = np.unique(family * len(distinct) + looks[self.inline_name], return_inverse=True)[1]
        self.family = np.unique(family, return_inverse=True)[1]

    def _read_links(self, layout: Layout) -> None:
        tree, rows = self.tree, self.rows
        targets = [block.link.attr("href") or "" if block.link else "" for block in layout.blocks]
        _, same = numbered(targets)
        rows["linked"] = tree.linked / tree.size
        rows["target_length"] = np.array([len(target) for target in targets])
        rows["target_form"] = np.array([{"#": 1, "j": 2, "/": 3, "h": 4}.get(t[:1], 0) for t in targets])
        rows["target_copies"] = np.bincount(same)[same] * (tree.linked > 0)

    def _read_shape(self, layout: Layout) -> None:
        """Describe several boxes around each block, from its own card or paragraph to its side of the page."""
        tree, rows = self.tree, self.rows
        plain = tree.size - tree.linked
        self.prose = plain * (plain > 70)
        sibling_set = np.unique(tree.parent * (self.look.max() + 1) + self.look, return_inverse=True)[1]
        twins = np.bincount(sibling_set)[sibling_set]
        self.sibling_set = sibling_set
        wanted = {
            "group": tree.count > 1,
            "record": (twins > 2) & (tree.count > 1),
            "section": (tree.box_size > 400) & (tree.count > 2),
            "region": tree.box_size > max(1500, tree.box_size[0] / 8),
        }
        nearest = tree.nearest(np.array(list(wanted.values()))).take(tree.owner, -1)
        self.holders = dict(zip(wanted, nearest, strict=True))
        self.holders["outer"] = tree.nearest(tree.count > 1)[tree.parent[self.holders["group"]]]
        counted = [tree.linked, self.prose, rows["said_before"] * tree.size, rows["in_title"] * tree.size]
        linked, prose, copied, on_topic = tree.totals(np.array(counted)) / tree.box_size
        headings, prices = tree.totals(np.array([self.heading, rows["money"] > 0])) / tree.count
        traits = {
            "size": tree.box_size,
            "grain": tree.box_size / tree.count,
            "linked": linked,
            "prose": prose,
            "prose_share": prose * tree.box_size / (self.prose.sum() + 1),
            "copied": copied,
            "on_topic": on_topic,
            "headings": headings,
            "prices": prices,
            "images": np.array([box.images for box in layout.boxes]) / tree.count,
            "controls": np.array([box.controls for box in layout.boxes]),
            "twins": twins,
        }
        table = np.array(list(traits.values()))
        for holder, boxes in self.holders.items():
            rows |= {f"{holder}_{trait}": row for trait, row in zip(traits, table[:, boxes], strict=True)}
            rows[f"{holder}_place"] = (tree.place - tree.start[boxes]) / tree.count[boxes]
        record = self.holders["record"]
        first = np.unique(sibling_set, return_index=True)[1][sibling_set]
        rows["record_rank"] = (tree.start[record] - tree.start[first[record]]) / tree.count[record]
        rows["record_set_share"] = np.bincount(sibling_set, tree.box_size)[sibling_set[record]] / tree.box_size[0]
        rows["twins"] = twins[tree.owner]
        rows["depth"] = tree.above(np.ones(len(twins)))
        rows["depth_from_prose"] = rows["depth"] - rows["depth"] @ self.prose / (self.prose.sum() + 1)
        for name, groups in (("kind", self.kind), ("family", self.family)):
            members, sizes = np.bincount(groups)[groups], np.bincount(groups, tree.size)[groups]
            rows[f"{name}_members"], rows[f"{name}_grain"] = members, sizes / members
            rows[f"{name}_share"] = sizes / tree.box_size[0]
            rows[f"{name}_copies"] = np.bincount(groups, rows["copies"] > 1)[groups] / members

        # The box with most prose directly in it, and how far out one must go from it to reach each block.
        gathered = np.bincount(self.holders["group"], self.prose, len(twins))
        gathered += np.bincount(tree.parent, gathered, len(twins)) / 2
        core = int(gathered.argmax())
        self.facts["core_share"] = gathered[core] / (self.prose.sum() + 1)
        rows["core_steps"], rows["core_reach"] = self.distance_from(tree.start[core], tree.end[core])

    def distance_from(self, start: int, end: int) -> tuple[Array, Array]:
        """For each block: the steps up from `blocks[start:end]` to a box that has both, and that box's share."""
        tree = self.tree
        holds = (tree.start <= start) & (tree.end >= end)
        steps = holds & (tree.count < tree.count[tree.parent])
        return steps.sum() - tree.above(steps), tree.box_size[tree.nearest(holds)[tree.owner]] / tree.box_size[0]

    def _read_order(self) -> None:
        tree, rows = self.tree, self.rows
        offset, prose = running(tree.size)[:-1], running(self.prose)
        rows["offset"] = offset / tree.box_size[0]
        rows["prose_before"] = prose[:-1] / (prose[-1] + 1)
        rows["blocks_left"] = len(offset) - tree.place
        likeness = np.minimum(rows["covers_title"], 1) * rows["in_title"]
        self.headline = int(np.argmax(likeness + (rows["tag"] == _TAG_NUMBER["h1"]) + self.heading * 0.2))
        rows["from_headline"] = tree.place - self.headline
        rows["text_from_headline"] = offset - offset[self.headline]
        rows["headline_steps"], rows["headline_reach"] = self.distance_from(self.headline, self.headline + 1)
        self.last_heading = tree.latest(self.heading)
        headings = np.cumsum(self.heading)
        rows["headings_from_headline"] = headings - headings[self.headline]
        rows["since_heading"] = tree.place - self.last_heading
        rows["heading_tag"] = rows["tag"][self.last_heading]
        rows["heading_in_title"] = rows["in_title"][self.last_heading]
        rows["since_prose"] = tree.place - tree.shifted(tree.latest(self.prose > 0), -1)
        rows["until_prose"] = tree.shifted(tree.coming(self.prose > 0), 1) - tree.place
        near = ("size", "linked", "tag", "depth")
        table = np.array([rows[name] for name in near])
        for by in (-1, 1):
            beside = tree.shifted(table, by)
            beside[-1] -= table[-1]
            rows |= {f"{name}{by:+}": row for name, row in zip(near, beside, strict=True)}
        size, linked = tree.around(np.array([tree.size, tree.linked]), 4, 4)
        rows["size_near"], rows["linked_near"] = size, linked / size

    def _read_page(self, page: Page) -> None:
        tree, facts = self.tree, self.facts
        facts["page_size"], facts["page_prose"] = tree.box_size[0], self.prose.sum()
        facts["page_linked"] = tree.linked.sum() / tree.box_size[0]
        facts["page_prices"] = (self.rows["money"] > 0).mean()
        data = " ".join(script.text for script in page.tree.select('script[type="application/ld+json" i]'))
        kinds = " ".join(re.findall(r'"@type"\s*:\s*\[?\s*"(\w+)', data))
        kinds += " ".join(element.attr("itemtype") or "" for element in page.tree.select("[itemtype]"))
        for number, kind in enumerate(_PAGE_KINDS):
            facts[f"declares_{number}"] = len(re.findall(kind, kinds))
        declared = page.head.select_one('meta[property="og:type"]')
        kind = (declared.attr("content") or "").lower() if declared else ""
        facts["og_article"], facts["og_product"] = "article" in kind, "product" in kind
        for number, kind in enumerate(_URL_KINDS):
            facts[f"address_{number}"] = re.search(kind, page.url) is not None
        path = page.url.partition("?")[0].rstrip("/").split("/")[3:]
        facts["path_depth"], facts["slug_words"] = len(path), path[-1].count("-") if path else -1
