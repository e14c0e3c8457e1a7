"""One document in, one out: parse once, run the table of filters on that tree, write once.

A rewrite does no I/O. It is a generator that pauses to say what it is `Missing`, and goes on with the same
tree once its caller has put that into `fetched`.
"""

from collections.abc import Generator, Sequence
from dataclasses import replace
from pathlib import Path

import webencodings

from extractors.charsets import UNDECLARED, UTF8, UnwritableError, original_encoding
from extractors.csp import read_policies
from extractors.document import HTML, TEXT, XHTML, Document, Missing, Rewritten, Subresources
from extractors.dom.addresses import INLINE
from extractors.dom.page import Page
from extractors.dom.superscripts import spell_out_shifts
from extractors.filters.image_links import inline_picture
from extractors.filters.lazy_loading import resolve_lazy
from extractors.filters.table import Run, Stage
from extractors.images.markup import may_show_pictures
from extractors.page_traits import is_shell, is_transaction, passes_on_encoding
from extractors.serialize import MARK, write_page
from extractors.settings import Settings, View
from extractors.tasks import is_application, may_be_application
from extractors.views.maps.entry import is_hollow, overview_settings, show_overview
from extractors.views.maps.geometry import Rect
from extractors.views.text import page_text

type Steps[T] = Generator[Missing, None, T]

SHORTEST_STORY = 500
_REQUESTS = "[src]:not([loading=lazy]), [srcset], link[href]:not([href^=data]), script, style, [style*=url]"


def rewrite(
    document: Document,
    settings: Settings,
    fetched: Subresources,
    ads: Path | None = None,
    unimposed: Settings | None = None,
) -> Steps[Rewritten | None]:
    """None means that the original is the right answer.

    `ads` is a compiled filter list. An application, a login or a payment gets any `unimposed` settings.
    """
    if settings.wrapper:
        from extractors.wrappers.table_view import show_table

        table, settings = show_table(document, settings), replace(settings, wrapper="")
        if table or not settings.changes_pages:
            return table
    if document.media_type not in (HTML, XHTML):
        return (yield from _rewrite_xml(document, settings))

    def start(page: Page) -> Run:
        return Run(page, document, fetched, ads, Rewritten(b"", document.media_type, page.settings))

    overview = overview_settings(settings)
    page = _parse(document, overview or settings)
    if overview and not is_hollow(page):
        return (yield from _as_overview(start(page)))
    page = _switch(page, document, _without_overview(settings))
    if page.tree.select_one(MARK) is not None and page.settings.view is View.PAGE:
        return None
    if settings.part.startswith(INLINE):
        resolve_lazy(page)
        picture = inline_picture(page, settings.part)
        return Rewritten(*picture, page.settings, policy="sandbox", needed=True) if picture else None
    if settings.view is View.TEXT:
        return (yield from _as_text(start(page)))
    transaction = is_transaction(page)
    load_strips = unimposed is not None and not page.settings.filters.isdisjoint(
        ("media", "scripts", "images")
    )
    application = is_application(page, document, imposed=load_strips)
    if application and document.rendered:
        return None
    if unimposed and (transaction or application or (load_strips and may_be_application(page))):
        page = _switch(page, document, _without_overview(replace(unimposed, wrapper="")))
    if _needs_its_scripts(page):
        page = _switch(page, document, page.settings.with_scripts())
    run = start(page)
    run.result.transaction, run.result.application = transaction, application
    if (transaction or unimposed) and not page.settings.changes_pages:
        return run.result
    yield from run.apply(Stage.PARSED)
    try:
        return (yield from _as_page(run, Stage.ADS | Stage.CONTENT | Stage.DELIVERY))
    except UnwritableError:
        return None


def _parse(document: Document, settings: Settings) -> Page:
    charset = document.charset if document.charset and webencodings.lookup(document.charset) else None
    if document.media_type == XHTML and isinstance(document.data, bytes):
        from extractors.filters.xml import xhtml_as_html

        page = Page.parse(xhtml_as_html(document.data, charset), document.url, settings)
    else:
        page = Page.parse(document.data, document.url, settings, charset)
    page.policies = read_policies(page.tree, document.policies)
    return page


def _switch(page: Page, document: Document, settings: Settings) -> Page:
    """The unchanged page under other settings. Only `<noscript>` parses differently when scripts stay."""
    scripts_differ = ("scripts" in settings.filters) != ("scripts" in page.settings.filters)
    if scripts_differ and page.tree.select_one("noscript") is not None:
        return _parse(document, settings)
    page.settings = settings
    return page


def _without_overview(settings: Settings) -> Settings:
    return replace(settings, view=View.PAGE) if settings.view in (View.MAP, View.OUTLINE) else settings


def _needs_its_scripts(page: Page) -> bool:
    """An empty shell does, unless the reader finds its content in the data that it carries."""
    filters = page.settings.filters
    if "scripts" not in filters or page.settings.old or not is_shell(page):
        return False
    if "reader" not in filters:
        return True
    from extractors.reader import main_text

    copy = Page.parse(page.tree.html, page.url, page.settings)  # The reader changes the tree that it reads.
    return len(main_text(copy)) <= SHORTEST_STORY


def _as_text(run: Run) -> Steps[Rewritten]:
    yield from run.apply(Stage.PARSED)
    spell_out_shifts(run.page.body)
    if run.has("reader"):
        from extractors.reader import main_text

        text = main_text(run.page)
    else:
        yield from run.apply(Stage.ADS | Stage.CONTENT)
        run.page.tree.remove("details.pared")
        text = page_text(run.page)
    return Rewritten(text.encode(errors="replace"), TEXT, run.page.settings, needed=True)


def _as_overview(run: Run, regions: Sequence[Rect] = (), screen: Rect | None = None) -> Steps[Rewritten]:
    shown = yield from show_overview(run, regions, screen)
    result = yield from _as_page(shown, Stage.CONTENT | Stage.DELIVERY)
    result.needed = True
    return result


def _as_page(run: Run, stages: Stage) -> Steps[Rewritten]:
    page, document, result, settings = run.page, run.document, run.result, run.page.settings
    before = _footprint(page)
    yield from run.apply(stages)
    spared = any(now < then for now, then in zip(_footprint(page), before, strict=True))
    result.needed |= spared or page.links > 0 or bool(settings.part or settings.switched_on)
    # The link at its foot is the way to the originals of its pictures.
    result.needed |= bool(settings.foot) and run.has("pictures") and may_show_pictures(page)
    result.needed |= bool(result.spared)
    result.settings, result.embeds = settings, frozenset(page.embeds)
    result.media_type = HTML if settings.old else document.media_type
    is_rebuilt = run.inlines_styles or settings.old or run.has("scripts")
    encoding = original_encoding(page, document) if not is_rebuilt and passes_on_encoding(page) else UTF8
    result.charset = None if encoding == UNDECLARED else encoding
    result.data = write_page(page, xhtml=document.media_type == XHTML, encoding=encoding)
    return result


def _footprint(page: Page) -> tuple[int, int]:
    """How much the page loads and how much it says."""
    return len(page.tree.select(_REQUESTS)), len(page.body.text)


def _rewrite_xml(document: Document, settings: Settings) -> Steps[Rewritten | None]:
    from lxml import etree

    from extractors.filters.xml import link_xml, parse_xml
    from extractors.views.maps.displays import read_display

    overview = overview_settings(settings)
    if overview and (display := read_display(document, settings.vocabularies)):
        overview = replace(overview, switched_on=overview.switched_on | {"media"})
        page = Page.parse(display.markup, document.url, overview)
        run = Run(page, document, Subresources(), None, Rewritten(b"", HTML, overview))
        return (yield from _as_overview(run, display.boxes, display.screen))
    settings = _without_overview(settings)
    data = document.data if isinstance(document.data, bytes) else document.data.encode()
    tree = parse_xml(data, document.charset if isinstance(document.data, bytes) else "utf-8")
    made = link_xml(tree, document.url, settings)
    if settings.view is View.TEXT:
        lines = (" ".join(text.split()) for text in tree.getroot().itertext())
        return Rewritten("\n".join(filter(None, lines)).encode(), TEXT, settings, needed=True)
    if not made:
        return None
    written = etree.tostring(tree, encoding="utf-8", xml_declaration=True)
    return Rewritten(written, document.media_type, settings, needed=True)
