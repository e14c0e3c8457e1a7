"""The only module that knows which engine matches the rules."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import adblock

from extractors.addresses import domains_of

_EXCEPTION = re.compile(r"@@\|\|([\w.-]+)(?:.*[$,]domain=([^,]+))?")
_ANY_SITE = ""


class Blocker:
    def __init__(self, compiled: Path) -> None:
        exceptions, _, rules = compiled.read_bytes().partition(b"\n")
        self._excepted: dict[str, list[str]] = json.loads(exceptions)
        self._engine = adblock.Engine(adblock.FilterSet(), optimize=False)
        self._engine.deserialize(rules)

    def blocks(self, url: str, page: str, kind: str) -> bool:
        """`kind` is a request type of Adblock Plus: script, image, subdocument, other and so on."""
        return url.startswith("http") and self._engine.check_network_urls(url, page or url, kind).matched

    def blocks_host(self, host: str, site: str = "") -> bool:
        """Whether pages of the host `site` may have nothing at all from `host`."""
        root, page = f"https://{host}/", f"https://{site or host}/"
        if not all(self.blocks(root, page, kind) for kind in ("script", "image", "xmlhttprequest")):
            return False
        spared_for = {name for domain in domains_of(host) for name in self._excepted.get(domain, ())}
        return spared_for.isdisjoint([_ANY_SITE, *domains_of(site)])

    def hiding(self, url: str, classes: Iterable[str], ids: Iterable[str]) -> list[str]:
        """Selectors of what to hide in a page that uses these classes and ids."""
        rules = self._engine.url_cosmetic_resources(url)
        selectors = list(rules.hide_selectors)
        if not rules.generichide:  # type: ignore[attr-defined]  # the binding's stub leaves it out
            selectors += self._engine.hidden_class_id_selectors(list(classes), list(ids), rules.exceptions)
        return selectors


def compile_rules(rules: list[str]) -> bytes:
    """What `Blocker` loads."""
    excepted: dict[str, list[str]] = defaultdict(list)
    for rule in rules:
        if (found := _EXCEPTION.match(rule)) and "hide" not in rule.rpartition("$")[2]:
            sites = [site for site in (found[2] or "").split("|") if not site.startswith("~")]
            excepted[found[1]] += sites or [_ANY_SITE]
    filters = adblock.FilterSet()
    filters.add_filters(rules)
    return json.dumps(excepted).encode() + b"\n" + adblock.Engine(filters).serialize()


load_blocker = lru_cache(maxsize=1)(Blocker)
