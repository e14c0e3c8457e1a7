"""Writes on a stored page that it is one, and how old it is. This runs in a worker process."""

from datetime import datetime

import webencodings

from extractors.dom.page import parse_tree
from pared.http import codings
from pared.http.bodies import Body

_UNITS = ((86400, "day"), (3600, "hour"), (60, "minute"))
# A dialog shows above the page even where a security policy refuses its style, and closes without a script.
_NOTICE = (
    '<dialog open lang=en dir=ltr role=status id=pared-stored style="position:fixed;inset:auto 0 0;'
    "z-index:2147483647;box-sizing:border-box;width:100%;max-width:none;height:auto;margin:0;"
    "padding:8px 12px;"
    "border:0;border-top:1px solid #a80;background:#fe9;color:#000;"
    'font:max(15px,1.6vh)/1.4 sans-serif;text-align:left">'
    '<form method=dialog style="all:revert;float:right;margin:0 0 0 8px">'
    '<button style="all:revert;font:inherit;min-width:3em;min-height:2.7em">OK</button></form>'
    "<b>Stored copy of {when}</b> ({ago}). A newer one cannot be fetched now.</dialog>"
)


def with_date(page: Body, stored_at: float, now: float, coding: str) -> Body:
    """The page keeps its encoding, which its scripts, styles and forms may depend on."""
    tree = parse_tree(codings.decode(page.data, page.coding), page.charset, scripting=True)
    if (body := tree.select_one("body")) is None:
        return page
    moment = datetime.fromtimestamp(stored_at).astimezone()
    when = f"{moment.day} {moment:%B %Y, %H:%M %Z}"
    body.insert_adjacent_html("afterbegin", _NOTICE.format(when=when, ago=_ago(now - stored_at)))
    encoding = webencodings.lookup(tree.encoding or "") or webencodings.UTF8
    data, _ = encoding.codec_info.encode(tree.serialize(), "xmlcharrefreplace")
    return Body(codings.encode(data, coding), page.media_type, coding, encoding.name)


def _ago(seconds: float) -> str:
    for size, unit in _UNITS:
        if (count := int(seconds // size)) > 0:
            return f"{count} {unit}{'s' if count > 1 else ''} ago"
    return "just now"
