"""Other extractors, which label the training pages that have snippets in place of a gold text."""

import trafilatura
from readability import Document
from readability.readability import Unparseable

from extractors.dom.page import Page
from extractors.settings import Settings
from extractors.views.text import page_text
from training.reader_data import Sample


def teachers_texts(sample: Sample) -> list[str]:
    texts = [trafilatura.extract(sample.html, url=sample.url or None, include_comments=False) or ""]
    try:
        summary = Document(sample.html).summary()
    except Unparseable:
        return texts
    return [*texts, page_text(Page.parse(summary, sample.url, Settings()))]
