"""Makes a page's video and sound wait for a tap. Only attributes change in the page's own tree.

Markup is changed here. What scripts build or start is held back by `wait_for_tap.js`, which goes first into
the head and takes itself out again as it runs.
"""

import json
import re
from functools import cache
from importlib.resources import files

from turbohtml import Element, Text
from turbohtml.clean import minify_js

from extractors.csp import META_POLICY
from extractors.csp_hashes import hash_source
from extractors.dom.addresses import part_url
from extractors.dom.page import Page
from extractors.video.addresses import TAPPED, Version
from extractors.video.policy import Admitted, admitting

_SECTION = re.compile(r"// if (\w+)\n(.*?)// end\n", re.DOTALL)
_BUILDS_PLAYERS = re.compile(r"video|audio|import\b|createElement\(.script", re.IGNORECASE)


def hold_players(page: Page) -> bool:
    """Returns whether that spares the page a download."""
    spared = False
    for player in page.tree.select("video, audio"):
        spared |= "autoplay" in player.attrs or (player.attr("preload") or "").lower() != "none"
        player.attrs["preload"] = "none"
        if "autoplay" in player.attrs and not is_fed_by_script(player):
            del player.attrs["autoplay"]
            player.attrs["controls"] = ""
    return spared


def is_fed_by_script(player: Element) -> bool:
    """Such an element keeps `autoplay`, which a call needs. `wait_for_tap.js` sees what it is given."""
    return not player.attr("src") and player.select_one("source[src]") is None


def add_tap_script(page: Page, *, offers_copies: bool) -> Admitted | None:
    """For a page that keeps its scripts. Returns what its policy has to admit, or None if it needs none."""
    has_files = offers_copies and page.tree.select_one("video") is not None
    if not (has_files or _may_build_players(page)) or not _runs_scripts(page):
        return None
    refuses_media = "media" in page.settings.filters
    script = _script(REFUSES_MEDIA=refuses_media, OFFERS_COPIES=offers_copies)
    labels = [(version.value, page.settings.say(version.label)) for version in Version]
    script = script.replace("VERSIONS", json.dumps(labels, separators=(",", ":")).replace("<", "\\x3c"))
    # A policy in a `<meta>` binds only what comes after it.
    page.head.insert(0, Element("script", None, [Text(script)]))
    if not refuses_media or not page.url:
        return Admitted(hash_source(script))
    signal = part_url(re.sub(r"(?<=[^/:])[/?].*", "", page.url, count=1), TAPPED)
    for meta in page.tree.select(META_POLICY):
        meta.attrs["content"] = admitting(meta.attr("content") or "", Admitted(address=signal))
    return Admitted(hash_source(script), signal)


def _may_build_players(page: Page) -> bool:
    scripts = page.tree.select("script:not([type*=json i])")
    if any(script.attr("src") or _BUILDS_PLAYERS.search(script.text) for script in scripts):
        return True
    return bool(scripts) and page.tree.select_one("video, audio, iframe[srcdoc]") is not None


def _runs_scripts(page: Page) -> bool:
    """pared's script is not let into a page whose author has forbidden all scripts."""
    for policy in page.policies:
        sandbox = policy.directives.get("sandbox")
        if policy.sources("script") in ([], ["'none'"]) or (
            sandbox is not None and "allow-scripts" not in sandbox
        ):
            return False
    return True


@cache
def _script(**sections: bool) -> str:
    source = files(__package__).joinpath("wait_for_tap.js").read_text()
    source = _SECTION.sub(lambda found: found[2] if sections[found[1]] else "", source)
    return minify_js(f"(()=>{{{source}}})()")
