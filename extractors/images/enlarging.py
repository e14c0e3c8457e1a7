"""Pictures that may come to show larger than a page first shows them, and those that scripts may read."""

import math
import re
from dataclasses import replace
from itertools import islice

from turbohtml import Element

from extractors.css.media_queries import Screen
from extractors.dom.page import Page
from extractors.filters.scripted import SCRIPTS, runs_scripts
from extractors.images.options import DisplaySize

LARGEST_ICON = 48
"""A picture in a box of at most this many pixels is an icon or an avatar, which nobody taps to see better."""
_VIEWER = re.compile(r"zoom|light-?box|fancybox|magnif|enlarge|panorama|cropper", re.IGNORECASE)
_HANDLERS = ("onclick", "ondblclick", "onmouseover", "onmouseenter", "ontouchstart", "onpointerdown")
_READS_PIXELS = re.compile(r"getImageData|readPixels")
_DRAWS_PICTURES = re.compile(r"drawImage|texImage2D")
_UNSEEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)


class ScriptedPictures:
    """What a page's scripts may do with its pictures, as far as the markup tells."""

    def __init__(self, page: Page, screen: Screen) -> None:
        self._page, self._screen_width = page, math.ceil(screen.width * screen.zoom)
        self.has_scripts = runs_scripts(page)
        self._reads_pixels = self.has_scripts and any(
            _READS_PIXELS.search(script.text) and _DRAWS_PICTURES.search(script.text)
            for script in page.tree.select(SCRIPTS)
        )

    def may_be_read(self, image: Element) -> bool:
        """Whether it seems to be there as data for a canvas."""
        is_unseen = "hidden" in image.attrs or _UNSEEN.search(image.attr("style") or "") is not None
        return self._reads_pixels or (self.has_scripts and (is_unseen or "crossorigin" in image.attrs))

    def opens_in_viewer(self, image: Element) -> bool:
        """Whether a tap seems to show the same file at any size."""
        if not self.has_scripts:
            return False
        if target := self._link_target(image):
            return target == self._page.absolute(image.attr("src") or "")
        around = (one for one in islice(image.ancestors, 2) if isinstance(one, Element) and one.tag != "body")
        return any(
            _VIEWER.search(
                " ".join([*one.attrs, *map(str, map(one.attr, ("class", "data-action", "style")))])
            )
            or any(name in one.attrs for name in _HANDLERS)
            for one in (image, *around)
        )

    def allowing_for_scripts(self, element: Element, box: DisplaySize) -> DisplaySize:
        """Any script may widen a box. One may also fill the screen with a picture that leads nowhere else."""
        if not self.has_scripts or not box.width:
            return box
        if self.opens_in_viewer(element):
            return DisplaySize()
        if LARGEST_ICON < box.width < self._screen_width and not self._link_target(element):
            return replace(box, width=self._screen_width)
        return replace(box, least=max(box.least, self._screen_width))

    def _link_target(self, element: Element) -> str:
        link = element.closest("a[href]:not([href^='#'], [href^='javascript:' i])")
        return self._page.absolute(link.attr("href") or "") if link is not None else ""
