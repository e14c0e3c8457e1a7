"""A page's styles, read where they stand. Nothing here changes a sheet."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from extractors.css.media_queries import Screen
from extractors.css.rules import GROUPS, Flattener, Rule, matching
from extractors.css.selectors import Matcher
from extractors.css.sheets import SheetReader
from extractors.css.syntax import Block, Items
from extractors.document import Sheet
from extractors.dom.page import Page


class PageStyles:
    def __init__(self, page: Page, sheets: Mapping[str, Sheet | None]) -> None:
        self.page, self.screen = page, Screen.of(page)
        likely = {url: sheet and replace(sheet, personal=False) for url, sheet in sheets.items()}
        reader = SheetReader(page, likely)
        sources, self.nested = reader.sources(), reader.nested
        self.is_complete = None not in sources.values()
        self.sources = {owner: items for owner, items in sources.items() if items}
        """The rules of each `<link>` and `<style>` that could be read."""

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.page.tree)

    def rules(self, mention: re.Pattern[str], *, matched: bool = False) -> list[Rule]:
        """The rules whose declarations have this `mention`. Those `matched` can apply to the present tree."""
        flattener = Flattener(self.screen)
        chosen = (_mentioning(items, mention) for items in self.sources.values())
        if matched:
            chosen = (matching(items, self.matcher, None) for items in chosen)
        return [rule for items in chosen for rule in flattener.rules(items)]


def _mentioning(items: Items, mention: re.Pattern[str]) -> Items:
    kept: Items = []
    for item in items:
        if isinstance(item, str):
            kept.append(item)
        elif item.prelude.startswith("@"):
            kept += [Block(item.prelude, _mentioning(item.items, mention))] if item.keyword in GROUPS else []
        elif item.items:
            first = item.items[0]
            if isinstance(first, Block) or len(item.items) > 1 or mention.search(first):
                kept.append(item)
    return kept
