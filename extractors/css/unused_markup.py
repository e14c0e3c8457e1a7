"""Remove what neither the browser nor the remaining styles will look at, once scripts are gone."""

import re
from urllib.parse import unquote

from turbohtml import Element, Namespace, Text
from turbohtml.clean import minify_css_inline

from extractors.css.compact import merge_styles
from extractors.css.selectors import NAME
from extractors.css.syntax import unescape
from extractors.dom.page import Page
from extractors.filters.image_links import remove_icon
from extractors.images.svg_paths import decimals_needed, rounded

# fmt: off
STANDARD_ATTRIBUTES = frozenset("""
    abbr accept accept-charset accesskey action align alink allow allowfullscreen alt as autocapitalize
    autocomplete autofocus autoplay background behavior bgcolor border capture cellpadding cellspacing
    charset checked cite class clear closedby color cols colspan command commandfor content contenteditable
    controls coords crossorigin data data-dead data-p datetime default dir direction dirname disabled
    download enctype enterkeyhint face fetchpriority for form formaction formenctype formmethod
    formnovalidate formtarget frame frameborder headers height hidden high href hreflang hspace http-equiv id
    inert inputmode integrity ismap kind label lang leftmargin link list loading loop low marginheight
    marginwidth max maxlength media method min minlength multiple muted name noresize noshade novalidate
    nowrap open optimum pattern placeholder playsinline popover popovertarget popovertargetaction poster
    preload readonly referrerpolicy rel required reversed role rows rowspan rules sandbox scope scrolling
    selected shadowrootmode shape size sizes slot span src srcdoc srclang srcset start step style summary
    tabindex target text title topmargin translate type usemap valign value vlink vspace width wrap
""".split())  # noqa: SIM905
# fmt: on
ARIA_FOR_SCRIPTS = frozenset({"aria-controls", "aria-expanded", "aria-haspopup", "aria-owns", "aria-live"})
UNUSED_IN_SVG = frozenset({"version", "focusable", "xml:space", "enable-background", "tabindex"})
METADATA = (
    "meta:not([charset], [http-equiv], [name=viewport i], [name=referrer i], [name=color-scheme i]),"
    " link:not([rel~=stylesheet i], [rel~=next i], [rel~=prev i]), svg metadata"
)
PICTURE_LINKS = "a[data-p]{font:12px/1.3 sans-serif!important;text-transform:none!important}"
"""A logo's link would otherwise take the size of the heading around it."""
_DEFINITIONS = (
    "svg :is(symbol, linearGradient, radialGradient, clipPath, mask, filter, pattern), svg defs > [id]"
)
SHORTEST_GENERATED = 20
_NO_TARGETS = ":is(input, select, textarea, button, label, img, td, a[href]:not([href^='#']), nav *)[id]"
_REFERRING = (
    *("href", "for", "form", "list", "headers", "popovertarget", "commandfor"),
    *("aria-labelledby", "aria-describedby", "aria-details", "aria-errormessage"),
)
_ID = re.compile(rf"#({NAME})")
_CLASS = re.compile(rf"\.({NAME})")
_ATTRIBUTE = re.compile(r"(?:\[|attr\()\s*([-\w]+)")
_CLASS_TEST = re.compile(r"""\[\s*class\s*([~|^$*]?)=\s*["']?([^\]"']*)""", re.IGNORECASE)


def remove_unused_markup(page: Page) -> None:
    """Classes and unknown attributes stay if a stylesheet is still linked, or a shadow tree is declared."""
    page.tree.remove(METADATA)
    remove_icon(page)
    css = "".join(style.text for style in page.tree.select("style"))
    has_all_css = not page.tree.select_one("link[rel~=stylesheet i], template") and "@import" not in css
    _shrink_inline_svg(page, css, has_all_css)
    if has_all_css:
        _remove_unused_attributes(page, css)
        _remove_generated_ids(page, css)
    if page.body.select_one("a[data-p]"):
        page.head.append(Element("style", None, [Text(PICTURE_LINKS)]))
    if has_all_css:
        merge_styles(page)


def _remove_unused_attributes(page: Page, css: str) -> None:
    classes = {unescape(name).lower() for name in _CLASS.findall(css)} | {"pared"}
    tests = set(_CLASS_TEST.findall(css))
    styled = {name.lower() for name in _ATTRIBUTE.findall(css)}
    shorter: dict[str, str] = {}
    for element in page.tree.iter_elements():
        attributes = element.attrs
        for name in list(attributes):
            if name == "class":
                value = element.attr(name) or ""
                if value not in shorter:
                    shorter[value] = _used_classes(value, classes, tests)
                if not shorter[value] and name not in styled:
                    del attributes[name]
                elif shorter[value] != value:
                    attributes[name] = shorter[value]
            elif name == "style" and name not in styled:
                attributes[name] = minify_css_inline(element.attr(name) or "")
            elif name not in STANDARD_ATTRIBUTES and name not in styled and _is_unused(element, name):
                del attributes[name]


def _remove_generated_ids(page: Page, css: str) -> None:
    """Long ids go from the kinds of element that no other page links to, unless this page names them."""
    long = [one for one in page.body.select(_NO_TARGETS) if len(one.attr("id") or "") >= SHORTEST_GENERATED]
    if not long or re.search(r"\[\s*id\b", css, re.IGNORECASE):
        return
    values = (one.attr(name) or "" for name in _REFERRING for one in page.tree.select(f"[{name}]"))
    named = {word for value in values for word in unquote(value).replace("#", " ").split()}
    named |= {unescape(name) for name in _ID.findall(css)}
    for element in long:
        if element.attr("id") not in named:
            del element.attrs["id"]


def _used_classes(value: str, classes: set[str], tests: set[tuple[str, str]]) -> str:
    """`tests` are selectors such as `[class^=icon-]`, which see the attribute as one string."""
    passed = [(sign, text) for sign, text in tests if text.lower() in value.lower()]
    if any(sign != "*" or " " in text for sign, text in passed):
        return value
    kept = [
        name
        for name in value.split()
        if name.lower() in classes or any(text.lower() in name.lower() for _, text in passed)
    ]
    return " ".join(kept)


def _is_unused(element: Element, name: str) -> bool:
    if name.startswith("aria-"):
        return name in ARIA_FOR_SCRIPTS
    return element.namespace is Namespace.HTML or name.startswith(("data-", "xmlns")) or name in UNUSED_IN_SVG


def _shrink_inline_svg(page: Page, css: str, has_all_css: bool) -> None:
    while has_all_css and (definitions := page.tree.select(_DEFINITIONS)):
        referring = page.tree.select("[style*='#'], svg, svg *")
        values = (value for one in referring for value in one.attrs.values() if isinstance(value, str))
        text = " ".join([css, *(value for value in values if "#" in value)])
        unused = [one for one in definitions if not any(f"#{name}" in text for name in _ids(one))]
        for one in unused:
            one.decompose()
        if len(unused) * 10 <= len(definitions):
            break  # What the removed ones referred to is too little for another round.
    for drawing in page.tree.select("svg[viewBox]:not(:has(symbol)), symbol[viewBox]"):
        if decimals := decimals_needed(drawing.attr("viewBox"), drawing.inner_html):
            for shape in drawing.select("path[d]"):
                shape.attrs["d"] = rounded(shape.attr("d") or "", decimals)


def _ids(element: Element) -> list[str]:
    return [one.attr("id") or "" for one in element.iter_elements(include_self=True) if "id" in one.attrs]
