"""The empty-table remover: tables that only held something which has gone."""

from extractors.page import Page

_SUBSTANCE = "img, svg, canvas, video, audio, iframe, embed, object, input, select, textarea, button, script"


def remove_empty_tables(page: Page) -> None:
    for table in page.tree.select("table"):
        if not any(table.stripped_strings) and table.select_one(_SUBSTANCE) is None:
            table.extract()
