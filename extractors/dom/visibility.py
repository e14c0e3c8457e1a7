"""How a browser shows each element, as far as the markup alone tells: in a line, as a box, or not at all."""

from turbohtml import Element

_INLINE = """a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr output
picture q rb rt ruby s samp small span strike strong sub sup time tt u var wbr math mfrac mi mn mo mover
mpadded mroot mrow ms mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover
semantics"""
_BOXES = """address article aside blockquote body button caption center dd details dialog dir div dl dt
fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav
noscript ol p pre search section summary table tbody td tfoot th thead tr ul xmp"""
_TEXTLESS = """annotation annotation-xml audio canvas datalist embed head iframe img input link meta noembed
noframes object rp script select source style svg template textarea title video"""
INLINE = frozenset(_INLINE.split())
BOXES = frozenset(_BOXES.split())
TEXTLESS = frozenset(_TEXTLESS.split())
"""Elements whose content is not text of the page."""
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
PREFORMATTED = frozenset({"pre", "listing", "xmp"})
CONTROLS = frozenset({"input", "select", "textarea"})
PLAYERS = frozenset({"video", "audio", "iframe", "embed", "object"})
REPLACED = CONTROLS | PLAYERS | {"img"}
"""Elements that take up room in a line although they have no text."""
HIDDEN = (
    '[hidden], [style*="display:none" i], [style*="display: none" i], dialog:not([open]),'
    " span.hidden:not([class*=':'])"
)
"""Selects what the markup hides. A class such as `md:inline` shows a `hidden` span again on some screens."""
INVISIBLE = f'{HIDDEN}, [style*="visibility:hidden" i], [style*="visibility: hidden" i]'
"""Also selects what keeps its room but is not painted. Its descendants can make themselves visible again."""
KEEP = "data-pared-keep"
"""The reader shows the first element with this attribute, whether or not it is main content."""


def is_textless(element: Element) -> bool:
    return element.tag in TEXTLESS


def is_unseen(element: Element) -> bool:
    """Whether a reader sees none of the text in it."""
    return element.tag in TEXTLESS or element.matches(HIDDEN)
