"""The cookies that pared sets on other sites. No origin is to receive them."""

import re

from proxy_addons.flow import Flow


def take_cookie(flow: Flow, name: str) -> None:
    """Move the cookie from the request to `flow.metadata`."""
    sent = flow.sent_headers.get("cookie", "")
    own = re.compile(rf"(?:^|(?<=;))\s*{name}=([^;]*);?\s*")
    if found := own.search(sent):
        flow.metadata[name] = found[1]
        if others := own.sub("", sent).strip("; "):
            flow.request.headers["cookie"] = flow.sent_headers["cookie"] = others
        else:
            del flow.request.headers["cookie"], flow.sent_headers["cookie"]
