"""The limits that are both settings and controls on the dashboard."""

import re
from collections.abc import Callable
from enum import StrEnum
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from extractors.levels import Level
from monitor.hours import Hours
from monitor.units import parse_rate, parse_size
from pared.users.preferences import Listed, Site, Word

UNLIMITED = ("", "none", "off", "unlimited")


def _amount(parse: Callable[[str], int], unit: str) -> BeforeValidator:
    """Text must name its unit. A number comes from a program or the database, and is in `unit`."""

    def read(value: object) -> int | None:
        if value is None or str(value).strip().lower() in UNLIMITED:
            return None
        return parse(f"{value} {unit}" if isinstance(value, int | float) else str(value))

    return BeforeValidator(read, json_schema_input_type=int | str | None)


RATE, SIZE = _amount(parse_rate, "bit/s"), _amount(parse_size, "B")
Rate = Annotated[int | None, RATE]
Size = Annotated[int | None, SIZE]


class Schedule(StrEnum):
    """When a kind of traffic may cross."""

    ALLOW = "allow"
    UNBILLED = "unbilled"
    HOLD = "hold"


def _day(value: object) -> int:
    found = re.fullmatch(r"(?:the )?(\d{1,2})(?:st|nd|rd|th|\.)?", str(value).strip().lower())
    if found is None or not 1 <= int(found[1]) <= 31:
        raise ValueError("takes a day of the month, from 1 to 31")
    return int(found[1])


def _hours(value: object) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value or "")
    return "" if text.strip().lower() in UNLIMITED else str(Hours.parse(text))


def without_month(text: str) -> str:
    """`20 GB a month` is 20 GB."""
    return re.sub(r"(?i)(?:(?:/|per |a |each ) ?mo(?:nth)?\.?|monthly)$", "", text.strip())


MonthlySize = Annotated[Size, BeforeValidator(lambda v: without_month(v) if isinstance(v, str) else v)]
Servers = Annotated[tuple[Site, ...], Listed]


class Limits(BaseModel):
    cap: Rate = Field(None, description="The link's capacity, such as 2mbit. Levels rise to stay under it.")
    floor: Annotated[Level, Word] = Field(Level.OFF, description="The lowest level that anyone gets.")
    ceiling: Annotated[Level, Word] = Field(
        Level.READER, description="The highest level that load, the plan or an allowance imposes."
    )
    daily_allowance: Size = Field(None, description="Each user's data for a day, such as 200MB.")
    monthly_allowance: MonthlySize = Field(
        None, description="Each user's data for a calendar month, such as 3GB."
    )
    data_plan: MonthlySize = Field(None, description="The whole link's data for a month, such as 20GB.")
    billing_day: Annotated[int, BeforeValidator(_day)] = Field(
        1, description="The day of the month on which the data plan renews."
    )
    run_over: bool = Field(False, description="Let text go on when the data plan is spent.")
    unbilled_hours: Annotated[str, BeforeValidator(_hours)] = Field(
        "", description="The hours that the carrier does not bill, such as 02:00-08:00."
    )
    updates: Annotated[Schedule, Word] = Field(Schedule.ALLOW, description="When system updates may cross.")
    backup: Annotated[Schedule, Word] = Field(Schedule.ALLOW, description="When cloud backup may cross.")
    site_totals: bool = Field(False, description="Total the link's traffic by site. Users are told.")
    update_server: Servers = Field((), description="A further host whose traffic counts as updates.")
    backup_server: Servers = Field((), description="A further host whose traffic counts as backup.")
    video_server: Servers = Field((), description="A further host whose traffic counts as video.")
