"""The link-list remover."""

from extractors.page import Page


def remove_link_lists(page: Page) -> None:
    page.body.remove("nav")
