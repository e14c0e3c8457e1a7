"""Whether traffic may cross the counted link now, by the data plan, the allowances and the schedules."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from monitor.rationing import Access
from monitor.units import format_size
from pared.http import notices
from pared.http.notices import Notice
from pared.http.traffic_kinds import Kind, kind_of_server
from pared.portal.caller import HOST
from pared.portal.controls import Controls
from pared.portal.limits import Schedule
from pared_i18n.messages import Message, joined

LARGEST_LIGHT = 300_000
"""The bytes from which any body is bulk, except a page's own text, scripts and styles."""
LARGEST_PAGE = 5_000_000
_BULK = (Kind.VIDEO, Kind.UPDATES, Kind.BACKUP)
_USAGE = (f"http://{HOST}/usage", Message("See what has been used"))


class Refusal(NamedTuple):
    notice: Notice
    detail: str = ""
    link: tuple[str, str] | None = _USAGE


class Admittance:
    def __init__(self, controls: Controls) -> None:
        self._controls, self.governor = controls, controls.governor

    def kind_of_server(self, host: str, headers: Mapping[str, str]) -> Kind:
        return kind_of_server(host, headers.get("user-agent", ""), self._controls.servers)

    def has_limits(self, user: str) -> bool:
        limits = self._controls.limits
        is_scheduled = limits.updates is not Schedule.ALLOW or limits.backup is not Schedule.ALLOW
        return is_scheduled or self.governor.bytes_left(user) is not None

    def of_tunnel(self, user: str, kind: Kind) -> Refusal | None:
        return self._held(kind) or self._rationed(user, Access.ALL if kind in _BULK else Access.LIGHT)

    def of_body(self, user: str, kind: Kind, length: int) -> Refusal | None:
        """For a body that is about to cross. A download that could not end is not begun."""
        is_bulk = _is_bulk(kind, length)
        if refusal := self._held(kind) or self._rationed(user, Access.ALL if is_bulk else Access.PAGES):
            return refusal
        room = self.governor.download_room(user) if is_bulk else None
        if room is None or length <= room or kind is Kind.VIDEO:  # Few videos are watched to their end.
            return None
        sizes = {"size": format_size(length), "room": format_size(room)}
        advice = Message("It is %(size)s, and only %(room)s can be spared.", **sizes)
        return Refusal(replace(notices.TOO_COSTLY, advice=joined(advice, self._hint(), between=" ")))

    def may_go_on(self, user: str, kind: Kind, has_length: bool, size: int) -> bool:
        """For a body of which `size` bytes have crossed. One of known length may borrow from later days."""
        if self._held(kind):
            return False
        access = self.governor.access(user)
        if access is Access.ALL or not _is_bulk(kind, size):
            return access is not Access.NONE or (has_length and self.governor.download_room(user) != 0)
        return has_length and kind is not Kind.VIDEO and self.governor.download_room(user) != 0

    def _held(self, kind: Kind) -> Refusal | None:
        limits = self._controls.limits
        schedule = {Kind.UPDATES: limits.updates, Kind.BACKUP: limits.backup}.get(kind, Schedule.ALLOW)
        if schedule is Schedule.ALLOW or (schedule is Schedule.UNBILLED and self.governor.is_unbilled):
            return None
        notice = notices.UPDATES_HELD if kind is Kind.UPDATES else notices.BACKUP_HELD
        return Refusal(notice if schedule is Schedule.HOLD else replace(notice, advice=self._hint()))

    def _rationed(self, user: str, needed: Access) -> Refusal | None:
        access, reason = self.governor.rationing.ration(user)
        if access >= needed:
            return None
        notice = notices.NO_DATA_LEFT if access is Access.NONE else notices.ONLY_TEXT
        return Refusal(replace(notice, advice=joined(reason, self._hint(), between=" ")))

    def _hint(self) -> str:
        if hours := self._controls.limits.unbilled_hours:
            return Message("Try again in the hours that are not billed: %(hours)s.", hours=hours)
        return Message("The operator can add data.")


def _is_bulk(kind: Kind, size: int) -> bool:
    return kind in _BULK or size > (LARGEST_PAGE if kind is Kind.PAGES else LARGEST_LIGHT)
