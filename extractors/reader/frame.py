"""What pared puts around the content: a head that asks for nothing, the title and byline, and ways onward."""

import re
from dataclasses import dataclass
from unicodedata import bidirectional

from turbohtml import Element, Node, Text

from extractors.dom.addresses import is_web
from extractors.dom.page import Page
from extractors.dom.text import collapse_spaces
from pared_i18n.messages import Message

STYLE = (
    ":root{color-scheme:light dark}"
    "body{max-width:40em;margin:auto;padding:0 14px;font:18px/1.5 system-ui,sans-serif;"
    "overflow-wrap:break-word}"
    "h1,h2,h3{line-height:1.2}h1{font-size:1.4em}h2{font-size:1.2em}h3{font-size:1.1em}"
    "a{color:light-dark(#05b,#8bf);text-decoration:none}p a{text-decoration:underline}"
    "nav{display:flex;flex-wrap:wrap;gap:0 1em;align-items:center}nav a{padding:.6em 0}"
    "nav form{display:flex;flex:1 8em;margin:0}[type=search]{width:100%}"
    "nav,small,figcaption,.pared{font-size:.85em}"
    "input,select,textarea,button{font:inherit;max-width:100%}"
    "main div,li{margin:.4em 0}ul,ol,dd,figure,blockquote{margin-inline:0}"
    "ul,ol,dd,blockquote{padding-inline:1.3em 0}"
    "blockquote{border-inline-start:3px solid #8886}pre,table{display:block;overflow:auto;font-size:.85em}"
    "pre{padding:.5em;background:#8882}table{border-collapse:collapse}"
    "td,th{border:1px solid #8886;padding:.3em}"
    "img,video,iframe{max-width:100%}"
)
_STYLES_IF_USED = {
    ".item": ".item{border-top:1px solid #8885;padding:.3em 0;list-style:none}"
    "ul:has(>.item){padding:0;list-style:none}"
    ".item :is(h2,h3,h4,p){font-size:1em;margin:.3em 0}.item a:has(h2,h3,h4) p{color:CanvasText}",
    "svg": "svg{max-width:100%;height:auto;background:#fff;color:#000;vertical-align:middle}",
}
_KEPT_META = "meta:is([name=referrer i], [name=robots i])"
_SEPARATOR = re.compile(r"\s+[-|–—·•»:]+\s+")
_CREDIT = "article :is([rel=author], [itemprop=author], .byline)"
_LONGEST_BYLINE = 80
_OPENING, _KICKER, _EARLY_LINES = 400, 200, 8
"""The characters of the first screen; those that may come before a headline; and the lines."""
_MOST_ITEMS_OF_STORY = 8
"""A page with more cards or posts is a list, and has no one author or date."""
_AMOUNT = re.compile(r"(?=.*[1-9])[0-9]{1,12}(\.[0-9]{1,2})?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True, slots=True)
class About:
    title: str
    byline: str
    date: str
    price: str
    """Of the product that the page is about, as its metadata states it."""
    leads_to: str
    """Where the page sends its visitors by itself, if it does."""

    @classmethod
    def of(cls, page: Page) -> "About":
        """Ask before the page is pruned."""
        author = _meta(page, "[name=author i], [property='article:author']")
        date = _meta(page, "[property='article:published_time'], [itemprop=datePublished], [name=date i]")
        for record in _records(page, "datePublished", "headline")[:1]:
            author, date = _names(record.get("author")) or author, date or str(record.get("datePublished"))
        if not author and len(credits := page.body.select(_CREDIT)) in (1, 2):
            author = credits[0].text
        if not _DATE.match(date) and len(times := page.body.select("article time[datetime]")) in (1, 2):
            date = times[0].attr("datetime") or ""
        # Without a date, the author is as a rule the company that owns the site.
        author = collapse_spaces(author) if _DATE.match(date) or page.body.select_one("article") else ""
        refresh = page.tree.meta_refresh(page.url)
        return cls(
            page.title or _meta(page, "[property='og:title']"),
            author if len(author) <= _LONGEST_BYLINE and "://" not in author else "",
            found[0] if (found := _DATE.match(date)) else "",
            _price(page),
            refresh[1] if refresh and refresh[1] != page.url and is_web(refresh[1]) else "",
        )


def _meta(page: Page, selector: str) -> str:
    found = page.tree.select_one(f"meta[content]:is({selector})")
    return (found.attr("content") or "").strip() if found else ""


def _records(page: Page, *keys: str) -> list[dict[str, object]]:
    """The JSON-LD records that have all these keys."""
    pending: list[object] = list(page.tree.json_ld())
    for record in pending:
        if isinstance(record, list):
            pending += record
        elif isinstance(record, dict):
            pending.append(record.get("@graph"))
    return [record for record in pending if isinstance(record, dict) and all(key in record for key in keys)]


def _price(page: Page) -> str:
    """The price, or the range of prices, of a page that is about one product."""
    products = [record for record in _records(page, "offers") if "Product" in str(record.get("@type"))]
    if len({str(product.get("name")) for product in products}) > 1:
        return ""
    stated = [
        (str(offer.get(key)), str(offer.get("priceCurrency") or ""))
        for some in (product["offers"] for product in products)
        for offer in (some if isinstance(some, list) else [some])
        for key in ("price", "lowPrice", "highPrice")
        if isinstance(offer, dict)
    ]
    if not stated and len(page.tree.select("[itemprop=price]")) < 2:
        amount = _meta(page, "[property$=':price:amount'], [itemprop=price]")
        stated = [(amount, _meta(page, "[property$=':price:currency'], [itemprop=priceCurrency]"))]
    amounts = sorted({float(amount) for amount, _ in stated if _AMOUNT.fullmatch(amount)})
    currencies = {currency for _, currency in stated if currency}
    if not amounts or len(currencies) != 1:
        return ""
    ends = dict.fromkeys(f"{amount:.2f}".removesuffix(".00") for amount in (amounts[0], amounts[-1]))
    return f"{'–'.join(ends)} {currencies.pop()[:3]}"


def _names(author: object) -> str:
    people = author if isinstance(author, list) else [author]
    names = (person.get("name") if isinstance(person, dict) else person for person in people)
    return ", ".join(name for name in names if isinstance(name, str))


def add_title(content: Element, about: About) -> None:
    """Open the content with its one headline. Under that go author, date and price, unless they are near."""
    opening = collapse_spaces(content.text[: _OPENING * 2])[:_OPENING]
    headline = _headline(content, about, opening)
    for other in content.select("h1"):
        other.tag = "h1" if other == headline else "h2"
    if headline is None:
        return
    whole = headline.closest("a") or headline
    if collapse_spaces(whole.text) == collapse_spaces(headline.text):
        content.insert(0, whole)
    credits = [credit for credit in (about.byline, about.date) if credit and credit not in opening]
    if credits and not about.price and not content.select(".item")[_MOST_ITEMS_OF_STORY:]:
        whole.insert_after(
            Element("p", None, [Element("small", {"dir": "auto"}, [Text(" · ".join(credits))])])
        )
    units = re.split("[.– ]", about.price)[0]
    if units and not re.search(rf"(?<!\d){units}(?!\d)", _digits(opening)):
        whole.insert_after(Element("p", None, [Element("b", None, [Text(about.price)])]))


def _digits(text: str) -> str:
    """The text without the marks that part thousands."""
    return re.sub(r"(?<=\d)[.,' ](?=\d{3}(?!\d))", "", text)


def _headline(content: Element, about: About, opening: str) -> Element | None:
    """An early line that says what the title says, or an `h1` that comes first, or else a new one."""
    title = about.title.casefold()
    pieces = _SEPARATOR.split(about.title)
    for line in content.select("h1, h2, h3, p, div:not(:has(div, p))")[:_EARLY_LINES]:
        words = collapse_spaces(line.text)
        if not words or words[:40] not in opening:
            continue
        if line.tag == "h1" and (opening.startswith(words[:40]) or words.casefold()[:40] in title):
            return line
        if words.casefold() in map(str.casefold, (about.title, *pieces)) and not line.closest(".item, td"):
            line.tag = "h1"
            return line
    first = content.select_one("h1")
    if first and collapse_spaces(first.text)[:40] in opening[:_KICKER] and len(content.select("h1")) == 1:
        return first
    words = pieces[0] if len(pieces[0].split()) > 2 else max(pieces, key=len)
    if not words:
        return None
    content.insert(0, headline := Element("h1", None, [Text(words)]))
    return headline


def link(page: Page, target: str, words: Message) -> Element:
    return Element("a", {"href": target}, [Text(page.settings.say(words))])


def frame(page: Page, about: About, content: Element, above: list[Element], below: list[Element]) -> None:
    """Make `content` the whole page, between two rows of links."""
    root, body = page.tree.root, page.body
    assert root is not None
    head: list[Node] = [Element("meta", {"name": "viewport", "content": "width=device-width"})]
    head += [Element("title", None, [Text(about.title)]), *page.head.select(_KEPT_META)]
    if page.tree.select_one("base[href]") and is_web(page.base):
        head.append(Element("base", {"href": page.base}))
    if "images" not in page.settings.filters:  # Otherwise that filter says so.
        head.append(Element("link", {"rel": "icon", "href": "data:,"}))
    used = (style for selector, style in _STYLES_IF_USED.items() if content.select_one(selector))
    head.append(Element("style", None, [Text("".join((STYLE, *used)))]))
    language = root.attr("lang") or root.attr("xml:lang") or body.attr("lang")
    direction = body.attr("dir") or root.attr("dir") or ("rtl" if _runs_leftwards(content.text) else None)

    root.clear()
    root.attrs.clear()
    root.attrs.update({name: value for name, value in (("lang", language), ("dir", direction)) if value})
    rows = [[Element("nav", None, _spaced(row))] if row else [] for row in (above, below)]
    root.extend([Element("head", None, head), Element("body", None, [*rows[0], content, *rows[1]])])


def _spaced(row: list[Element]) -> list[Node]:
    """Browsers without styles need the spaces."""
    return [node for element in row for node in (element, Text(" "))]


def _runs_leftwards(text: str) -> bool:
    classes = [] if text.isascii() else [bidirectional(letter) for letter in text[:: len(text) // 200 + 1]]
    return classes.count("R") + classes.count("AL") > classes.count("L")
