"""Fetches filter lists into the data folder, and asks again only for those that are old and have changed.

Beside each `NAME.txt`, a `NAME.json` says where it came from. Deleting the list ends its refreshing.
"""

import asyncio
import logging
import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from pared.http.conditions import conditions_for
from pared.net.client import FETCH_ERRORS, describe_failure, fetch, open_client
from pared.net.route import Route
from pared.pipeline.filter_lists import FOLDER, ListError, rules_in
from pared.storage.files import write_whole

EASYLIST = ("https://easylist.to/easylist/easylist.txt", "https://easylist.to/easylist/easyprivacy.txt")
FRESH_SECONDS = 7 * 86_400
RETRY_SECONDS = 86_400
DOWNLOAD_SECONDS = 900
log = logging.getLogger("pared")


class Source(BaseModel):
    url: str
    conditions: dict[str, str] = {}
    """The request headers to which the server answers 304 while the stored list is current."""
    due: float = 0
    """When to ask again, in seconds since 1970."""

    def is_due(self, now: float) -> bool:
        """A date further off than any that is ever set was written under a wrong clock."""
        return not now < self.due <= now + FRESH_SECONDS


class ListDownloads:
    def __init__(self, data_dir: Path, route: Route, meter: Callable[[int], None] | None = None) -> None:
        self._folder, self._route, self._meter = data_dir / FOLDER, route, meter

    def subscribe(self, urls: Iterable[str]) -> None:
        """Makes an empty list for each new address, which `refresh` will fill."""
        for url in urls:
            if not self._file(url).exists():
                self._note(Source(url=url))
                write_whole(self._file(url), b"")

    async def update(self, url: str) -> int | None:
        """Returns the number of rules, or None if the list has not changed. A failure keeps the old list."""
        file = self._file(url)
        try:
            source = self._source_of(file) or Source(url=url)
            async with open_client(self._route.allowing(url), meter=self._meter) as client:
                got = await fetch(client, url, headers=source.conditions, seconds=DOWNLOAD_SECONDS)
            due = time.time() + FRESH_SECONDS
            if got.status == 304 and source.conditions:
                self._note(source.model_copy(update={"due": due}))
                return None
            if got.status != 200:
                raise ListError(f"the server answered {got.status}")
            rules = await asyncio.to_thread(rules_in, url, got.body)
            if not rules:
                raise ListError("it holds no rule")
            await asyncio.to_thread(write_whole, file, got.body)
            self._note(Source(url=url, conditions=conditions_for(got.headers), due=due))
        except (*FETCH_ERRORS, ListError, ValueError) as error:
            raise ListError(f"cannot update {url}: {describe_failure(error)}") from None
        return len(rules)

    async def refresh(self) -> None:
        """Updates the lists that are due. A data folder that has none gets EasyList and EasyPrivacy."""
        if not any(self._folder.glob("*.txt")):
            self.subscribe(EASYLIST)
        for file in sorted(self._folder.glob("*.txt")):
            source = self._source_of(file)
            if source and source.is_due(time.time()):
                # Noted first, so that neither failures nor restarts make a download repeat.
                self._note(source.model_copy(update={"due": time.time() + RETRY_SECONDS}))
                try:
                    await self.update(source.url)
                except ListError as error:
                    log.warning("A filter list could not be refreshed, and will be tried again in a day")
                    log.debug("in detail: %s", error)

    def _file(self, url: str) -> Path:
        return self._folder / (re.sub(r"\W+", "-", url.partition("//")[2])[-120:] + ".txt")

    def _note(self, source: Source) -> None:
        write_whole(self._file(source.url).with_suffix(".json"), source.model_dump_json().encode())

    def _source_of(self, file: Path) -> Source | None:
        """EasyList and EasyPrivacy are known by their names, even without a note."""
        if not file.exists():
            return None
        with suppress(OSError, ValueError):
            return Source.model_validate_json(file.with_suffix(".json").read_bytes())
        return next((Source(url=url) for url in EASYLIST if self._file(url) == file), None)
