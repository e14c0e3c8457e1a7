"""What can be counted on a page without any training: one row for each feature, one column for each block."""

import re

import numpy as np

from extractors.dom.addresses import host_of
from extractors.dom.blocks import Layout
from extractors.dom.page import Page
from extractors.dom.visibility import CONTROLS, HIDDEN
from extractors.reader.cues import CUES, cues_in
from extractors.reader.names import THEMES, inline_name_of, name_of, theme_bits, themes_of
from extractors.reader.tokens import CAPITAL, COLON, COMMA, DIGIT, IDEOGRAPH, MONEY, OTHER, STOP, Bags
from extractors.reader.tree import Array, Tree, numbered, running

_TAGS = "p div li h1 h2 h3 h4 h5 h6 td th dt dd pre blockquote figcaption button summary"
_TAG_NUMBER = {tag: number for number, tag in enumerate(_TAGS.split(), 1)}
_TELLING_TAGS = ("p", "div", "li", "h1", "h2", "td", "pre", "figcaption", "button")
_TARGET_FORMS = {"#": 1, "j": 2, "/": 3, "h": 4}
_DECLARED_KINDS = {
    "article": "Article|BlogPosting",
    "product": "Product",
    "list": "ItemList|CollectionPage",
    "thread": "Discussion|QAPage",
    "questions": "FAQPage",
}
_ADDRESS_KINDS = {
    "thread": r"forum|thread|topic|/t/|communit|question|discuss",
    "product": r"/products?/|/p/|/dp/|/item|/itm/",
    "list": r"collection|categor|/c/|/shop|/tag/",
    "manual": r"docs?\b|manual|reference|wiki|guide|tutorial",
    "article": r"blog|news|article|/20\d\d/",
}
_STATED = re.compile(r'"(?:description|articleBody|text|name)"\s*:\s*"((?:[^"\\]++|\\.)*+)')
"""What a page's JSON-LD says its content is."""
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\.")
_MOST_DATA, _MOST_STATED = 100_000, 12_000
_NEVER_AROUND_HEADLINE = theme_bits("footer", "related", "advert", "appeal", "social", "switch", "filter")
_FEW_BLOCKS = 8
_MEDIA_KINDS = {"img": 0} | dict.fromkeys(CONTROLS, 1)
_EMPHASES = {"b": 0, "strong": 0, "i": 1, "em": 1, "small": 1, "time": 2, "a": 3}


class Evidence:
    def __init__(self, page: Page, layout: Layout) -> None:
        self.tree = Tree(layout)
        self.rows: dict[str, Array] = {}
        """Features of blocks."""
        self.facts: dict[str, float] = {}
        """Features of the whole page."""
        self._read_text(page, layout)
        self._read_names(layout)
        self._read_inline(page, layout)
        self._read_media(layout)
        self._read_shape(layout)
        self._read_order()
        self._read_topic()
        self._read_page(page)

    def within(self, *themes: str) -> Array:
        """For each block, whether it is in a box of one of these themes that is not most of the page."""
        shares = np.array([self.rows[f"theme_{theme}"] for theme in themes])
        found: Array = ((shares > 0) & (shares < 0.6)).any(0)
        return found

    def _read_text(self, page: Page, layout: Layout) -> None:
        tree, rows = self.tree, self.rows
        texts = [block.text for block in layout.blocks]
        self.words = words = Bags.of(texts)
        lengths = np.fromiter(map(len, texts), np.intp, len(texts))
        cells = np.repeat(tree.place * (OTHER + 1), lengths + 1) + words.kinds
        counts = np.bincount(cells, minlength=len(texts) * (OTHER + 1)).reshape(len(texts), -1).T
        rows["size"] = tree.size
        rows["capitals"], rows["digits"], rows["symbols"] = counts[[CAPITAL, DIGIT, OTHER]] / lengths
        rows["stops"], rows["commas"], rows["money"], rows["colons"] = counts[[STOP, COMMA, MONEY, COLON]]
        ends = (lengths + 1).cumsum()
        edges = words.kinds[np.array([ends - lengths, ends - 1])]
        rows["first_kind"], rows["last_kind"] = edges * (edges != IDEOGRAPH)

        _, self.same_text = numbered(texts)
        rows["copies"] = np.bincount(self.same_text)[self.same_text]
        first_copy = np.unique(self.same_text, return_index=True)[1][self.same_text]
        rows["since_copy"] = tree.place - first_copy

        # Runs of three words that the page also has elsewhere: quotations, teasers, copies for other screens.
        marked = np.sort(
            words.triples().astype(np.uint64) << 32 | np.arange(len(words.words), dtype=np.uint64)
        )
        places, again = marked & 0xFFFFFFFF, marked[1:] >> 32 == marked[:-1] >> 32
        echoes = np.zeros((2, len(places)), bool)
        echoes[0, places[1:][again]] = echoes[1, places[:-1][again]] = True
        rows["said_before"], rows["said_after"] = words.mean(echoes)

        rows |= {f"cue_{kind}": row for kind, row in zip(CUES, cues_in(words), strict=True)}
        rows["word_length"] = words.mean(np.minimum(words.letters, 20))
        rows["has_copyright"] = np.array(["©" in text for text in texts])
        rows["has_address"] = np.array(["@" in text or "www." in text or "://" in text for text in texts])
        rows["is_cut_short"] = np.array([text.endswith(("...", "…", "…]", "...]")) for text in texts])
        rows["is_question"] = np.array([text.endswith(("?", "？", "؟")) for text in texts])

        title = page.head.select_one("title")
        summary = page.head.select_one('meta[name=description i], meta[property="og:description"]')
        self._data = " ".join(
            script.text for script in page.tree.select('script[type="application/ld+json" i]')
        )
        stated = " ".join(_STATED.findall(self._data, 0, _MOST_DATA))[:_MOST_STATED]
        about = Bags.of(
            [
                title.text[:300] if title else "",
                ((summary and summary.attr("content")) or "")[:400],
                host_of(page.url).removeprefix("www.").rpartition(".")[0],
                page.url.split("/", 3)[-1][:200],
                _ESCAPE.sub(lambda found: chr(int(found[1] or "20", 16)), stated),
            ]
        )
        self.facts["stated_words"] = about.lengths[-1]
        wanted = np.zeros(1 << 18, bool)
        wanted[about.pairs[about.starts[-1] :] >> 14] = True
        rows["in_data"] = words.mean(wanted[words.pairs >> 14])
        slots = (words.words >> 16).astype(np.intp)
        for place, name in enumerate(("title", "summary", "host", "path")):
            wanted = np.zeros(1 << 16, bool)
            wanted[about.of_text(place) >> 16] = True
            rows[f"in_{name}"] = shared = words.mean(wanted[slots])
            rows[f"covers_{name}"] = shared * words.lengths / about.lengths[place]

    def _read_names(self, layout: Layout) -> None:
        tree, rows, blocks = self.tree, self.rows, layout.blocks
        names = [name_of(box.element, box.tag) for box in layout.boxes]
        for place in [place for place, box in enumerate(layout.boxes) if box.element in layout.unseen]:
            names[place] += " undisplayed" if layout.boxes[place].element.matches(HIDDEN) else " unspoken"
        names[0] = "body"  # Its classes describe the page, not the text in it.
        names += map(inline_name_of, blocks)
        distinct, places = numbered(names)
        self.names = Bags.of(distinct, camel_case=True)
        self.box_name, self.inline_name = places[: -len(blocks)], places[-len(blocks) :]

        rows["tag"] = np.array([_TAG_NUMBER.get(layout.boxes[block.box].tag, 0) for block in blocks])
        self.heading = (rows["tag"] >= _TAG_NUMBER["h1"]) & (rows["tag"] <= _TAG_NUMBER["h6"])
        own: Array = themes_of(self.names)[self.box_name]
        self._find_headline(own)
        # A "footer" around the headline and much else is a wrapper with a class such as `has-sticky-footer`.
        wraps = (tree.start <= self.headline) & (tree.end > self.headline + _FEW_BLOCKS)
        own = np.where(wraps & self.has_headline, own & ~_NEVER_AROUND_HEADLINE, own)
        bits = np.arange(len(THEMES))[:, None]
        # How much of the page the nearest box of a theme holds: a "sidebar" around everything means nothing.
        nearest = tree.nearest((own.astype(np.int64) & (1 << bits)) > 0).take(tree.owner, -1)
        shares = np.concatenate(([0], tree.box_size[1:] / tree.box_size[0])).take(nearest)
        rows |= {f"theme_{theme}": row for theme, row in zip(THEMES, shares, strict=True)}
        covered = np.ceil(shares) @ tree.size / tree.box_size[0]
        self.facts |= {
            f"page_{theme}": share
            for theme, share in zip(THEMES, covered, strict=True)
            if theme
            in ("main", "article", "comment", "post", "product", "card", "code", "review", "noscript")
        }
        rows["heading"] = self.heading
        rows["inlines"] = np.array([len(block.inline) for block in blocks])
        rows |= {f"is_{tag}": rows["tag"] == _TAG_NUMBER[tag] for tag in _TELLING_TAGS}

        # Boxes are of a kind if they and their parents have the same tags and first classes.
        openings = self.names.words.take(self.names.starts + np.array([[1], [2], [3], [4]]), mode="clip")
        openings *= self.names.lengths > np.array([[1], [2], [3], [4]])
        looks = np.unique(openings.sum(0), return_inverse=True)[1]
        self.look = looks[self.box_name]
        near = self.look[tree.parent] * len(distinct) + self.look
        family = (near[tree.parent] * len(distinct) + self.look)[tree.owner]
        self.kind = np.unique(family * len(distinct) + looks[self.inline_name], return_inverse=True)[1]
        self.family = np.unique(family, return_inverse=True)[1]

    def _find_headline(self, themes: Array) -> None:
        """The heading that is most like the title, and not that of the site."""
        tree, rows = self.tree, self.rows
        is_minor = tree.box_size < tree.box_size[0] / 3
        is_apart = (
            tree.above(is_minor & (themes & theme_bits("nav", "filter", "overlay", "undisplayed") > 0)) > 0
        )
        likeness = np.minimum(rows["covers_title"], 1) * rows["in_title"]
        rank = (rows["tag"] == _TAG_NUMBER["h1"]) + self.heading * 0.2
        self.headline = best = int(np.argmax(likeness + rank - 0.6 * is_apart - 0.3 * (tree.linked > 0)))
        self.has_headline = bool(self.heading[best] and likeness[best] > 0.1 and not is_apart[best])
        """Whether `headline` is more than a guess."""
        self.facts["headline_likeness"] = likeness[best] * self.heading[best]

    def _read_inline(self, page: Page, layout: Layout) -> None:
        tree, rows = self.tree, self.rows
        rows["linked"] = tree.linked / tree.size
        targets = [block.link.attr("href") or "" if block.link else "" for block in layout.blocks]
        site = host_of(page.url).removeprefix("www.")
        rows["target_form"] = np.array([_TARGET_FORMS.get(target[:1], 0) for target in targets])
        rows["target_words"] = np.array([target.count("-") for target in targets])
        rows["target_abroad"] = np.array(
            [target[:1] == "h" and site not in target[:60] for target in targets]
        )
        marked = np.zeros((5, len(targets)))
        for place in np.flatnonzero((rows["inlines"] > 0) & (tree.linked < tree.size)).tolist():
            block = layout.blocks[place]
            for element in block.inline[:8]:
                if (kind := _EMPHASES.get(element.tag)) is not None:
                    marked[kind, place] += 1 if kind > 1 else len(element.text) / len(block.text)
            marked[4, place] = block.link is not None and block.nodes[-1].closest("a") is not None
        rows["bold"], rows["italic"] = np.minimum(marked[:2], 1)
        rows["times"], rows["links"], rows["ends_in_link"] = marked[2:]

    def _read_media(self, layout: Layout) -> None:
        """What stands just before and after each block, although it has no text."""
        count = len(layout.blocks)
        kinds = np.array([_MEDIA_KINDS.get(element.tag, 2) for element, _ in layout.media], np.intp)
        places = np.array([place for _, place in layout.media], np.intp)
        found = np.bincount(kinds * (count + 1) + places, minlength=3 * (count + 1)).reshape(3, -1)
        for name, row in zip(("picture", "field", "player"), np.minimum(found, 3), strict=True):
            self.rows[f"{name}_before"], self.rows[f"{name}_after"] = row[:-1], row[1:]
        ruled = set(layout.boxes[0].element.select("hr + *"))
        after_rule = np.zeros(count, bool)
        after_rule[[box.start for box in layout.boxes if box.element in ruled] if ruled else []] = True
        self.rows["after_rule"] = after_rule

    def _read_shape(self, layout: Layout) -> None:
        """Describe several boxes around each block, from its own card to its side of the page."""
        tree, rows = self.tree, self.rows
        plain = tree.size - tree.linked
        self.prose = plain * (plain > 70)
        sibling_set = np.unique(tree.parent * (self.look.max() + 1) + self.look, return_inverse=True)[1]
        twins = np.bincount(sibling_set)[sibling_set]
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
        rows["record_set_share"] = (
            np.bincount(sibling_set, tree.box_size)[sibling_set[record]] / tree.box_size[0]
        )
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
        rows["core_steps"], rows["core_reach"] = self.distance_from(
            int(tree.start[core]), int(tree.end[core])
        )

    def distance_from(self, start: int, end: int) -> tuple[Array, Array]:
        """For each block: the steps from `blocks[start:end]` up to a box with both, and its share."""
        tree = self.tree
        holds = (tree.start <= start) & (tree.end >= end)
        steps = holds & (tree.count < tree.count[tree.parent])
        return steps.sum() - tree.above(steps), tree.box_size[
            tree.nearest(holds)[tree.owner]
        ] / tree.box_size[0]

    def _read_order(self) -> None:
        tree, rows = self.tree, self.rows
        offset, prose = running(tree.size)[:-1], running(self.prose)
        rows["offset"] = offset / tree.box_size[0]
        rows["prose_before"] = prose[:-1] / (prose[-1] + 1)
        rows["blocks_left"] = len(offset) - tree.place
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

    def _read_topic(self) -> None:
        """Compare each block's words with those of the page's main prose, which needs no dictionary."""
        words, rows = self.words, self.rows
        slots = (words.stems >> 17).astype(np.intp)
        is_main = np.repeat((self.prose > 0) & (rows["core_steps"] < 2), words.lengths)
        elsewhere = np.bincount(slots, is_main, 1 << 15)[slots] - is_main
        is_long = words.letters > 5
        long, topical, common = words.mean(
            np.array(
                [is_long, is_long & (elsewhere > 0), (words.letters < 5) & (elsewhere > is_main.sum() / 200)]
            )
        )
        rows["topical"], rows["common_words"] = topical / (long + 0.05), common
        rows["heading_topical"] = rows["topical"][self.last_heading]
        in_box = self.tree.totals(rows["topical"] * self.tree.size) / self.tree.box_size
        rows["section_topical"] = in_box[self.holders["section"]]
        for kind in ("see_also", "contact", "comment", "questions", "opinion"):
            opens = (rows[f"cue_{kind}"] > 0) & (self.tree.size < 60) & (rows["linked"] < 0.5)
            latest = self.tree.latest(opens)
            rows[f"after_{kind}"] = (latest > self.headline) / np.sqrt(1 + self.tree.place - latest)

    def _read_page(self, page: Page) -> None:
        tree, facts = self.tree, self.facts
        facts["page_size"], facts["page_prose"] = tree.box_size[0], self.prose.sum()
        facts["page_linked"] = tree.linked.sum() / tree.box_size[0]
        facts["page_prices"] = (self.rows["money"] > 0).mean()
        kinds = " ".join(re.findall(r'"@type"\s*:\s*\[?\s*"(\w+)', self._data))
        kinds += " ".join(element.attr("itemtype") or "" for element in page.tree.select("[itemtype]"))
        for name, kind in _DECLARED_KINDS.items():
            facts[f"declares_{name}"] = len(re.findall(kind, kinds))
        declared = page.head.select_one('meta[property="og:type"]')
        kind = (declared.attr("content") or "").lower() if declared else ""
        facts["og_article"], facts["og_product"] = "article" in kind, "product" in kind
        for name, kind in _ADDRESS_KINDS.items():
            facts[f"address_{name}"] = re.search(kind, page.url.lower()) is not None
        path = page.url.partition("?")[0].rstrip("/").split("/")[3:]
        facts["path_depth"], facts["slug_words"] = len(path), path[-1].count("-") if path else -1
