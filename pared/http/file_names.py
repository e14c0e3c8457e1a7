"""The name under which a browser would save a response."""

from collections.abc import Mapping
from email.message import Message
from email.utils import collapse_rfc2231_value
from urllib.parse import unquote, urlsplit


def saved_name(url: str, headers: Mapping[str, str]) -> str:
    message = Message()
    message["content-disposition"] = headers.get("content-disposition", "").encode(errors="replace").decode()
    # Where a header has both `filename` and `filename*`, the second is the one to use, and is sorted last.
    stated = dict(message.get_params([], "content-disposition")).get("filename", "")
    name = collapse_rfc2231_value(stated) or unquote(urlsplit(url).path)
    name = "".join(filter(str.isprintable, name.replace("\\", "/").rstrip("/").rpartition("/")[2]))
    return name.strip()[-150:] or "download"
