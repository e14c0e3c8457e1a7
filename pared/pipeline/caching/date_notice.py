"""Writes on a stored page that it is one, and from when. This runs in a worker process."""

from datetime import datetime
from html import escape

import webencodings

from extractors.dom.page import parse_tree
from pared.http import codings
from pared.http.bodies import Body
from pared_i18n.languages import Language
from pared_i18n.messages import Message, format_day, translate

# A dialog shows above the page even where a security policy refuses its style, and closes without a script.
# Its size follows the screen's height, since a phone shrinks a page that was made for a desktop.
_NOTICE = (
    '<dialog open lang={language} dir=auto role=status style="position:fixed;inset:auto 0 0;'
    "z-index:2147483647;box-sizing:border-box;width:100%;max-width:none;height:auto;margin:0;"
    "padding:8px 12px;border:0;border-top:1px solid #a80;background:#fe9;color:#000;"
    'font:max(15px,1.6vh)/1.4 sans-serif;text-align:start">'
    '<form method=dialog style="all:revert;float:inline-end;margin:0 4px">'
    '<button style="all:revert;font:inherit;min-width:3em;min-height:2.7em">{close}</button></form>'
    "<b>{what}</b> {why}</dialog>"
)


def with_date(page: Body, stored_at: float, language: Language, coding: str) -> Body:
    """The page keeps its encoding, which its scripts, styles and forms may depend on."""
    tree = parse_tree(codings.decode(page.data, page.coding), page.charset, scripting=True)
    if (body := tree.select_one("body")) is None:
        return page
    moment = datetime.fromtimestamp(stored_at).astimezone()
    when = {"day": format_day(moment), "year": moment.year, "time": f"{moment:%H:%M %Z}"}
    words = {
        "what": Message("Stored copy of %(day)s %(year)s, %(time)s.", **when),
        "why": Message("A newer one cannot be fetched now."),
        "close": Message("OK"),
    }
    said = {name: escape(translate(text, language)) for name, text in words.items()}
    body.insert_adjacent_html("afterbegin", _NOTICE.format(language=language, **said))
    encoding = webencodings.lookup(tree.encoding or "") or webencodings.UTF8
    data, _ = encoding.codec_info.encode(tree.serialize(), "xmlcharrefreplace")
    return Body(codings.encode(data, coding), page.media_type, coding, encoding.name)
