"""Where showing a PDF as text spares the slow link."""

from extractors.extras import missing_extra
from monitor.policy import Side
from pared.link.near_end import State
from pared.portal.components import Components


def text_saves(proxy: Components) -> bool:
    """A proxy that is alone before the slow link must fetch the whole file to read it."""
    if proxy.link:
        return proxy.link.status.state is not State.DIRECT
    return proxy.governor.policy.side is Side.CLIENT and not missing_extra("pdf")
