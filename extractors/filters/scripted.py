"""Changing a page that keeps its scripts.

A framework compares the elements that it finds with those that it rendered, and starts over or fails if they
differ. It overlooks attributes. So such a page keeps every element, and gets none among its own.
"""

from turbohtml import Element

from extractors.dom.page import Page

SCRIPTS = "script:not([type*=json i], [type='text/plain' i])"
"""The elements that may run."""
_SOURCES = ("src", "href", "srcset", "srcdoc", "imagesrcset", "data-src", "data-srcset")


def runs_scripts(page: Page) -> bool:
    """Whether a script or an event handler of the page's own will run in the browser."""
    if "scripts" in page.settings.filters:
        return False
    return page.tree.select_one(SCRIPTS) is not None or has_handlers(page)


def has_handlers(page: Page) -> bool:
    return bool(page.tree.xpath("//@*[starts-with(name(), 'on')]"))


def withdraw(page: Page, elements: list[Element]) -> None:
    """Keeps elements from loading anything. They leave the tree only if no script will look at it."""
    for element in elements:
        disarm(element)
    if elements and not runs_scripts(page):
        for element in elements:
            element.extract()


def disarm(element: Element) -> None:
    for name in [name for name in element.attrs if name in _SOURCES or name.startswith("on")]:
        del element.attrs[name]
    if element.tag == "script":
        element.attrs["type"] = "text/plain"
    elif element.tag != "link":
        element.attrs["style"] = "display:none!important"
