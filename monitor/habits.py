"""Tells a user who is loading one page from one who keeps the link busy.

On a slow link a single page can fill it for many seconds, so neither rate nor time alone tells them apart.
"""

from dataclasses import dataclass

GAP = 3  # idle seconds that end a run
BRIEF = 5  # seconds: a shorter run is a burst, whatever it holds
PAGELESS = 14  # seconds after which a run with no page in it is a download or a stream
LONGEST_PAGE = 60  # seconds
LARGEST_PAGE = 12_000_000  # bytes


@dataclass(slots=True)
class Habit:
    """One user's latest run of busy seconds. Times are the controller's."""

    seen: int = 0
    began: int = 0
    busy: int = -GAP - 1
    size: float = 0.0
    pages: int = 0
    last_page: int = -LONGEST_PAGE
    page_rank: int = 0  # what was imposed when that page came, and so on its subresources

    def note(self, now: int, size: float, *, busy: bool, page: bool) -> None:
        self.seen = now
        if page:
            self.last_page = now
        if not busy:
            return
        if now - self.busy > GAP:
            # A page's document is small, and may have come just before the link got busy.
            just_before = not page and now - self.last_page <= GAP
            self.began, self.size, self.pages = now, 0.0, int(just_before)
        self.busy = now
        self.size += size
        self.pages += page

    def persistent(self, now: int) -> bool:
        """Whether this is more than one page load."""
        lasted = self.busy - self.began + 1
        if now - self.busy > GAP or lasted < BRIEF:
            return False
        if self.pages == 0:
            return lasted >= PAGELESS
        return self.pages > 1 or lasted > LONGEST_PAGE or self.size > LARGEST_PAGE
