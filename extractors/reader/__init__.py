"""The reader level: a page's main content, and nothing that needs another request."""

from turbohtml import Element

from extractors.page import Page


def main_text(page: Page) -> str:
    return page.tree.main_text() or page.body.to_text()


def read(page: Page) -> None:
    page.tree.remove("script, style, link, svg, template")
    content = page.tree.main_content()
    if content is not None and content != page.body and page.settings.part != "menu":
        content.extract()
        page.body.clear()
        page.body.append(content)
    for element in page.tree.iter_elements():
        for name in [name for name in element.attrs if name.startswith("on") or name in ("style", "class")]:
            del element.attrs[name]
    page.head.append(Element("link", {"rel": "icon", "href": "data:,"}))
