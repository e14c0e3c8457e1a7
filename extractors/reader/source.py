"""The blocks that the reader chooses from: the page's own, and those of its data if it is an empty shell."""

from turbohtml import Element

from extractors.dom.blocks import Layout
from extractors.dom.page import Page
from extractors.dom.text import collapse_spaces
from extractors.reader.embedded import embedded_content
from extractors.reader.icons import name_icons
from extractors.reader.looks import Looks, looks_of, mark_hidden
from extractors.reader.marks import mark_struck, set_notes_apart, spell_out_struck
from extractors.reader.panels import label_panels
from extractors.reader.white_space import keep_white_space
from extractors.settings import View

_SHELL = 600
"""A page with less text than this outside its links may be waiting for scripts to fill it."""


def layout_of(page: Page, looks: Looks | None = None) -> Layout:
    """It changes the tree, so that the markup alone says what styles and icons said."""
    _reveal(page)
    looks = looks_of(page, None) if looks is None else looks
    keep_white_space(page.body, looks)
    mark_struck(page.body, looks)
    if page.settings.view is View.TEXT:
        spell_out_struck(page.body)
    set_notes_apart(page.body, looks)
    name_icons(page.body)
    label_panels(page.body)
    mark_hidden(looks)
    layout = Layout(page.body)
    whole = layout.boxes[0]
    prose = layout.size(whole) - layout.linked(whole)
    if prose < _SHELL and layout.size(whole) < 5 * _SHELL:
        article = embedded_content(page)
        shown = " ".join(block.text for block in layout.blocks)
        for passage in article.select(":scope > div"):
            if collapse_spaces(passage.text)[:60] in shown:
                passage.extract()
        if len(article.text) > max(prose, _SHELL / 6):
            headline = page.body.select_one("h1")
            headline.insert_after(article) if headline else page.body.insert(0, article)
            layout = Layout(page.body)
    return layout


def _reveal(page: Page) -> None:
    """Do to the tree what a browser, or the page's first script, would have done to show it."""
    body = page.body
    if body.select_one("frame, template, math") is None and body.tag == "body":
        return
    for frame in body.select("frame[src]"):
        frame.replace_with(Element("iframe", {"src": frame.attr("src"), "title": frame.attr("name")}))
    if body.tag == "frameset":
        body.tag = "body"
    for template in body.select("template[shadowrootmode]"):
        template.insert_adjacent_html("beforebegin", template.inner_html)
    # Typesetters hide a formula's MathML behind a drawing of it, which needs their styles.
    for drawing in body.select("math") and body.select(":has(> math) + [aria-hidden=true]"):
        holder = next(node for node in drawing.previous_siblings if isinstance(node, Element))
        holder.attrs.clear()
        drawing.extract()
