"""First guesses about a field, from its words. They save requests; the site's answers overrule them."""

import re

from pared.services.scraping.forms import Field, Option

_ANY = re.compile(
    r"\W*(all|any|either|both|every\w*|anywhere|anytime|no (preference|limit|filter|m(in|ax)\w*)|unlimited"
    r"|don.t care|alle[sn]?|beliebig|egal|tou(s|tes?)|indiff[ée]rent|tod[oa]s|cualquier\w*|qualquer|tutt[ie]"
    r"|qualsiasi|alla|kaikki|wszystk\w+|dowoln\w+|vše\w*|все|любо[йе]|любая|tümü|hepsi|semua|الكل)\b"
    r"|\W*(全部|所有|不限|すべて|全て|指定なし|전체)",
    re.I,
)
_ORDER = re.compile(
    r"\b(sort\w*|order(ing|by)?|ordenar|orden|ordina\w*|tri|trier|reihenfolge|asc|desc|(a|de)scending"
    r"|reversed?|сортиров\w+)\b|排序|並び",
    re.I,
)
_LAYOUT = re.compile(r"\b(layout|group(ed)? (\w+ )?by|groupby|view as|display as)\b", re.I)
_LOOK = re.compile(
    r"(list|grid|table|tiles?|cards?|compact|detail(s|ed)?|gallery|thumbnails?|brief|full|short)( view)?",
    re.I,
)
_PAGE_SIZE = re.compile(
    r"\b(per ?page|page ?(size|length|len)|(max|num|number of) ?(results|rows|hits|items|records)|limit"
    r"|pro seite|par page|por p[aá]gina|per pagina|rpp|hits)\b",
    re.I,
)
_WIDENS = re.compile(r"\b(includ\w*|incl|inkl|also|too|show all|archived?|inactive|hidden)\b", re.I)
_UP_TO = re.compile(r"\b(max\w*|within|radius|distance|up to|under|to|last|past)\b", re.I)
_FROM = re.compile(r"\b(min\w*|from|since|at least|over)\b", re.I)
_KEYWORDS = re.compile(
    r"\b(q|s|query|search\w*|key ?words?|terms?|text|such\w*|recherche|busca\w*|find)\b", re.I
)
_NO_WORDS = re.compile(
    r"\b(zip|post(al)? ?code|plz|date|year|from|to|since|until|min|max|price|number|no|id|code|isbn|e ?mail"
    r"|phone|captcha|page)\b",
    re.I,
)
LARGE_PAGE = 1000


def _words(field: Field) -> str:
    return re.sub(r"[\W_\d]+|(?<=[a-z])(?=[A-Z])", " ", f"{field.name} {field.label}")


def presents(field: Field) -> bool:
    """Whether it seems only to sort or format."""
    filters = any(_ANY.match(option.label) for option in field.options)  # "Order status: all".
    return is_page_size(field) or (not filters and bool(_ORDER.search(_words(field)) or formats(field)))


def formats(field: Field) -> bool:
    """Whether it seems to change how a record is shown."""
    looks = sum(bool(_LOOK.fullmatch(option.label)) for option in field.options)
    columns = field.multiple and re.search(r"\b(cols?|columns?)\b", _words(field), re.I)
    return bool(columns or _LAYOUT.search(_words(field))) or (
        looks > 1 and bool(re.search(r"view|display|mode|format|style|show", _words(field), re.I))
    )


def is_page_size(field: Field) -> bool:
    values = [option.value for option in field.options] or field.default
    return bool(_PAGE_SIZE.search(_words(field))) and any(map(_is_count, values))


def is_preset(field: Field) -> bool:
    """Whether it is an optional box that comes filled in, say with last month's date."""
    is_box = field.type in ("text", "search", "number", "date", "month", "datetime-local")
    return is_box and any(field.default) and not (field.required or field.multiple or is_page_size(field))


def takes_words(box: Field) -> bool:
    """Whether a box seems to take words, rather than a code, a date or an amount."""
    is_named = bool(_KEYWORDS.fullmatch(box.name))
    return box.type in ("text", "search", "textarea") and (is_named or not _NO_WORDS.search(_words(box)))


def is_for_keywords(box: Field) -> bool:
    return box.type == "search" or bool(_KEYWORDS.search(_words(box)))


def largest_page(field: Field) -> str:
    """The value of a page-size field that should need the fewest requests."""
    if not field.options:
        return str(max(LARGE_PAGE, *(int(value) for value in field.default if _is_count(value))))
    counts = [option.value for option in field.options if _is_count(option.value)]
    return next((each.value for each in field.options if _ANY.match(each.label)), max(counts, key=int))


def wide_options(field: Field) -> list[Option]:
    """Those that seem to restrict nothing, the likeliest first."""
    named = [each for each in field.options if _ANY.match(each.label) or _ANY.fullmatch(each.value)]
    # "All categories" heads its list; "All Saints" is somewhere inside it.
    named = [
        each
        for each in named
        if _ANY.fullmatch(each.label) or each in (*field.options[:2], field.options[-1])
    ]
    return list(dict.fromkeys([*named, *(each for each in field.options if not each.value.strip())]))


def widens(box: Field) -> bool:
    """Whether ticking a lone checkbox seems to let more records in."""
    words = f"{_words(box)} {box.options[0].label}"
    return bool(_WIDENS.search(words)) and not re.search(r"\b(only|hide|exclude)\b", words, re.I)


def loosest_bound(field: Field) -> Option | None:
    """Of a list of numbers such as "within 10, 50 or 100 miles", the one that should admit the most."""
    if not all(_is_count(option.value) for option in field.options):
        return None
    pick = max if _UP_TO.search(_words(field)) else min if _FROM.search(_words(field)) else None
    return pick(field.options, key=lambda option: int(option.value)) if pick else None


def _is_count(value: str) -> bool:
    return value.isdecimal() and len(value) < 12
