"""A tree as plain text, for screen readers."""

from extractors.page import Page


def page_text(page: Page) -> str:
    return page.body.to_text()
