"""The labelled values on a record's own page, such as those of a definition list or a table of facts."""

from typing import Any

from extractors.dom.page import Page
from pared.services.scraping.records.boilerplate import is_margin, visible_body
from pared.services.scraping.records.labels import apply_labels, label_in
from pared.services.scraping.records.pieces import Role, pieces_of

_LONGEST_LABEL = 4
"""In words."""


def labelled_fields(page: Page) -> dict[str, Any]:
    """Each label's value, or its list of values. Microdata counts as a label."""
    if isinstance(page.data, dict):
        return {name: value for name, value in page.data.items() if value is not None}
    body = visible_body(page)
    main = body.select_one("main, [role=main]") or body
    for element in [each for each in main.iter_elements() if is_margin(each) and not each.select_one("h1")]:
        element.decompose()
    pieces = pieces_of([main], page)
    labels = {
        label
        for piece in pieces
        if (label := label_in(piece)[0])
        and len(label.split()) <= _LONGEST_LABEL
        and piece.role is not Role.HEADING
    }
    found: dict[str, list[str]] = {}
    for piece in apply_labels(pieces, labels):
        if piece.name and piece.text not in found.setdefault(piece.name, []):
            found[piece.name].append(piece.text)
    return {name: values if len(values) > 1 else values[0] for name, values in found.items()}
