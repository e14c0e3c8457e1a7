"""A state as a plain page. It is written afresh from known tags and attributes, so nothing in it can run."""

from collections.abc import Iterator
from html import escape

from extractors.dom.visibility import KEEP
from pared.services.ajax.snapshot import BODY, Node, Snapshot

ANCHOR = "found"
_INLINE = (
    "a abbr b bdi cite code del dfn em i ins kbd mark q rp rt ruby s samp small strong sub sup time u var"
)
_BLOCKS = (
    "address article aside blockquote caption dd dl dt figcaption figure footer h1 h2 h3 h4 h5 h6 header li"
    " main nav ol p pre section table tbody td tfoot th thead tr ul"
)
_EMPTY = ("br", "hr", "img")
_TAGS = frozenset((*_INLINE.split(), *_BLOCKS.split(), *_EMPTY))
_STYLE = (
    "body{font:16px/1.5 system-ui,sans-serif;margin:0 auto;padding:0 14px;max-width:46em;"
    "overflow-wrap:break-word}"
    "img{max-width:100%}pre,table{display:block;overflow-x:auto}td,th{padding:2px 8px 2px 0;text-align:start}"
    f"#{ANCHOR}{{background:#fd05;scroll-margin:30vh}}"
)


def page_of(snapshot: Snapshot, marked: str = "") -> str:
    """The element at the place `marked` is highlighted, and has the id `ANCHOR`. The reader keeps it."""
    return (
        '<!DOCTYPE html><meta charset=utf-8><meta name=viewport content="width=device-width">'
        f"<title>{escape(snapshot.title or snapshot.url)}</title><style>{_STYLE}</style><body>"
        + "".join(_written(snapshot.tree, BODY, marked))
    )


def _written(node: Node, place: str, marked: str) -> Iterator[str]:
    name, _, breaks, given, children = node
    tag = name if name in _TAGS else "div" if breaks else "span"
    kept: dict[str, str] = {
        key: given[key] for key in ("alt", "colspan", "rowspan", "lang", "dir", "role") if key in given
    }
    kept |= {
        key: given[key] for key in ("href", "src") if given.get(key, "").startswith(("http://", "https://"))
    }
    if place == marked:
        kept |= {"id": ANCHOR, KEEP: ""}
    inner = "".join(
        escape(child, quote=False)
        if isinstance(child, str)
        else "".join(_written(child, f"{place}/{child[0]}[{child[1]}]", marked))
        for child in children
    )
    if inner.strip() or tag in (*_EMPTY, "td", "th"):
        yield f"<{tag}{''.join(f' {key}="{escape(value)}"' for key, value in kept.items())}>"
        yield "" if tag in _EMPTY else f"{inner}</{tag}>"
    else:
        yield inner[:1]
