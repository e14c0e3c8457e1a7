"""Every filter is a row of `TABLE`. The rows run in order, on the one tree of a page."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Flag, auto
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from extractors.css.display_sizes import add_sizes_from_styles
from extractors.css.embedded import reduce_embedded_files
from extractors.css.font_links import remove_font_links
from extractors.css.font_stand_ins import spare_fonts
from extractors.css.inline import inline_styles, wanted_sheets
from extractors.css.page_styles import PageStyles
from extractors.css.reveal import unfold_markup
from extractors.css.unused_markup import remove_unused_markup
from extractors.document import Document, Missing, Rewritten, Subresources, short_key
from extractors.dom.page import Page
from extractors.filters.ads.blocker import load_blocker
from extractors.filters.ads.removal import remove_ads
from extractors.filters.ads.stand_ins import add_stand_ins
from extractors.filters.dead_controls import mark_dead_controls
from extractors.filters.empty_tables import remove_empty_tables
from extractors.filters.image_links import link_images
from extractors.filters.lazy_loading import resolve_lazy
from extractors.filters.link_lists import remove_link_lists
from extractors.filters.named_tags import link_named
from extractors.filters.names import plugins
from extractors.filters.scripted_content import restore_content
from extractors.filters.scriptless_policy import remove_refused_styles, scriptless_policy, sheet_policies
from extractors.filters.scripts import remove_scripts
from extractors.images.markup import fit_pictures, load_hidden_pictures
from extractors.media.embeds import link_media
from extractors.page_traits import is_static
from extractors.preload.finding import files_of_page
from extractors.preload.hints import hint
from extractors.settings import View
from extractors.video.facades import reveal_facades
from extractors.video.frames import defer_frames
from extractors.video.players import add_tap_script, hold_players


class Stage(Flag):
    """Views take part of the table: a map is drawn after `ADS`, and plain text needs no `DELIVERY`."""

    PARSED = auto()
    ADS = auto()
    CONTENT = auto()
    DELIVERY = auto()


@dataclass
class Run:
    """One page's way through the table."""

    page: Page
    document: Document
    fetched: Subresources
    ads: Path | None
    """A compiled filter list."""
    result: Rewritten
    unlinked_fonts: list[str] = field(default_factory=list)
    """The families whose links to a font service are gone."""

    def has(self, *filters: str) -> bool:
        """Whether any of these filters is switched on."""
        return not self.page.settings.filters.isdisjoint(filters)

    @cached_property
    def inlines_styles(self) -> bool:
        """Styles can be inlined once no script can change the tree. Ask only after the `CONTENT` stage."""
        return (self.has("scripts") or is_static(self.page)) and not self.has("reader")

    def apply(self, stages: Stage) -> Iterator[Missing]:
        """Pauses wherever a filter needs something to be fetched."""
        for row in TABLE:
            if row.stage in stages and row.applies(self):
                yield from row.run(self) or ()

    def await_sheets(self) -> Iterator[Missing]:
        while self.fetched.sheets is not None and (wanted := wanted_sheets(self.page, self.fetched.sheets)):
            yield Missing(wanted, optional=not self.inlines_styles)

    @property
    def reads_styles(self) -> bool:
        return self.has("fonts", "pictures") and not self.has("reader")

    @cached_property
    def styles(self) -> PageStyles:
        """Ask only once they have been inlined, if they are to be."""
        return PageStyles(self.page, self.fetched.sheets or {})


class Row(NamedTuple):
    stage: Stage
    applies: Callable[[Run], object]
    run: Callable[[Run], Iterator[Missing] | None]


def _remove_ads(run: Run) -> None:
    if run.ads:
        remove_ads(run.page, load_blocker(run.ads))


def _replace_policy(run: Run) -> None:
    run.result.policy = scriptless_policy(run.page, run.document.policies)


def _reads_no_styles(run: Run) -> bool:
    return run.has("reader") or run.page.settings.view is View.TEXT


def _keep_main_content(run: Run) -> None:
    from extractors.reader import read  # It loads NumPy and the model, which other levels do without.

    read(run.page, run.fetched.sheets)


def _run_plugins(run: Run) -> None:
    for name, point in plugins().items():
        if run.has(name):
            point.load()(run.page)


def _fit_pictures(run: Run) -> None:
    run.result.shown = fit_pictures(run.page)


def _size_pictures(run: Run) -> None:
    add_sizes_from_styles(run.result.shown, run.styles, inlined=run.result.glyphs is not None)


def _remove_font_links(run: Run) -> None:
    run.unlinked_fonts = remove_font_links(run.page)


def _spare_fonts(run: Run) -> None:
    spared = spare_fonts(run.styles, run.unlinked_fonts, cuts_icons=run.result.glyphs is None)
    run.result.spared = frozenset(map(short_key, spared))


def _inline_styles(run: Run) -> None:
    styles = inline_styles(run.page, run.fetched.sheets or dict.fromkeys(wanted_sheets(run.page, {})))
    run.result.shown |= styles.shown
    run.result.glyphs = styles.glyphs


def _limit_linked_sheets(run: Run) -> None:
    run.result.policy = ", ".join(filter(None, [run.result.policy, *sheet_policies(run.page)]))


def _add_hints(run: Run) -> None:
    run.result.hints = hint(run.page, run.styles.nested if run.reads_styles else {})


def _wait_for_taps(run: Run) -> None:
    run.result.needed |= hold_players(run.page) | defer_frames(run.page)
    if not run.has("scripts"):
        run.result.admitted = add_tap_script(run.page, offers_copies=run.fetched.recodes)
        run.result.needed |= run.result.admitted is not None


def _list_files(run: Run) -> None:
    run.result.preloads = files_of_page(run.page, run.result.spared)


def _with(*filters: str, unless: str = "") -> Callable[[Run], bool]:
    return lambda run: run.has(*filters) and not run.has(unless)


def _on_page(change: Callable[[Page], None]) -> Callable[[Run], None]:
    return lambda run: change(run.page)


TABLE = (
    Row(
        Stage.PARSED,
        lambda run: run.has("scripts") and not run.document.rendered,
        _on_page(remove_refused_styles),
    ),
    Row(Stage.PARSED, lambda run: run.has("scripts") or _reads_no_styles(run), _on_page(restore_content)),
    Row(Stage.PARSED, _reads_no_styles, _on_page(unfold_markup)),
    Row(Stage.ADS, _with("ads"), _remove_ads),
    Row(Stage.CONTENT, _with("scripts"), _replace_policy),
    Row(Stage.CONTENT, _with("scripts"), _on_page(reveal_facades)),
    Row(Stage.CONTENT, lambda run: run.has("reader") and run.fetched.may_wait, Run.await_sheets),
    Row(Stage.CONTENT, _with("reader"), _keep_main_content),
    # The reader judges each list itself, in the light of the whole page.
    Row(Stage.CONTENT, _with("link-lists", unless="reader"), _on_page(remove_link_lists)),
    Row(Stage.CONTENT, _with("scripts", "images"), _on_page(resolve_lazy)),
    Row(Stage.CONTENT, _with("fonts"), _remove_font_links),
    Row(Stage.CONTENT, lambda run: run.page.settings.tags, _on_page(link_named)),
    Row(Stage.CONTENT, _with("media"), lambda run: link_media(run.page, offers_copies=run.fetched.recodes)),
    Row(Stage.CONTENT, _with("scripts", unless="reader"), _on_page(mark_dead_controls)),
    Row(Stage.CONTENT, _with("scripts"), _on_page(remove_scripts)),
    Row(Stage.CONTENT, _with("images"), _on_page(link_images)),
    Row(Stage.CONTENT, _with("empty-tables"), _on_page(remove_empty_tables)),
    Row(Stage.CONTENT, lambda _: plugins(), _run_plugins),
    Row(
        Stage.DELIVERY,
        lambda run: run.inlines_styles or (run.reads_styles and run.fetched.may_wait),
        Run.await_sheets,
    ),
    Row(Stage.DELIVERY, _with("pictures", unless="images"), _fit_pictures),
    Row(Stage.DELIVERY, lambda run: run.inlines_styles, _inline_styles),
    Row(Stage.DELIVERY, lambda run: run.has("pictures") and not run.has("images", "reader"), _size_pictures),
    Row(Stage.DELIVERY, _with("fonts", unless="reader"), _spare_fonts),
    Row(Stage.DELIVERY, _with("ads", unless="scripts"), _on_page(add_stand_ins)),
    Row(Stage.DELIVERY, _with("pictures", unless="scripts"), _on_page(load_hidden_pictures)),
    Row(Stage.DELIVERY, lambda run: not run.has("scripts"), _on_page(reduce_embedded_files)),
    Row(
        Stage.DELIVERY, lambda run: run.has("scripts") and run.inlines_styles, _on_page(remove_unused_markup)
    ),
    Row(Stage.DELIVERY, _with("scripts"), _limit_linked_sheets),
    # A pair sends a page's files ahead instead.
    Row(Stage.DELIVERY, lambda run: run.page.settings.foot and not run.fetched.lists_files, _add_hints),
    Row(Stage.DELIVERY, _with("autoplay", "media"), _wait_for_taps),
    Row(Stage.DELIVERY, lambda run: run.fetched.lists_files, _list_files),
)
