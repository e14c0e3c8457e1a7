"""For monitoring systems. No Prometheus label names a user or a site, so the series stay few."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from fastapi import APIRouter, Response
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from pydantic import BaseModel, Field
from sqlalchemy.exc import SQLAlchemyError

from extractors.levels import Ladder
from monitor.governor import Governor
from pared.link.near_end import State
from pared.portal.admin.access import OPERATOR_API
from pared.portal.pair_status import PairStatus
from pared.portal.plan_status import plan_status
from pared.portal.usage import Usage, usage_of
from pared.portal.web import RunningProxy

router = APIRouter(tags=["monitoring"])


class Health(BaseModel):
    status: Literal["ok", "degraded"]
    failing: list[str] = Field(description="`database`, `source`, `link`, or the name of a background task.")


@router.get("/healthz")
async def health(proxy: RunningProxy) -> Health:
    """Always 200: users can still browse without these, so a balancer should keep sending them here."""
    failing = sorted(proxy.tasks.failing)
    if proxy.controls.failing:
        failing.append("database")
    if proxy.governor.status().problem:
        failing.append("source")
    if (link := proxy.pair_status.link) and link.state is not State.UP and "link" not in failing:
        failing.append("link")
    return Health(status="degraded" if failing else "ok", failing=failing)


@router.get("/metrics", dependencies=OPERATOR_API, response_class=Response)
async def metrics(proxy: RunningProxy) -> Response:
    usage = None
    with suppress(SQLAlchemyError):  # The other series matter most while the database is away.
        usage = await usage_of(proxy.controls)
    text = generate_latest(Metrics(proxy.governor, proxy.ladder, proxy.pair_status, usage))
    return Response(text, media_type="text/plain; version=0.0.4")


class Metrics(Collector):
    def __init__(self, governor: Governor, ladder: Ladder, pair: PairStatus, usage: Usage | None) -> None:
        self._governor, self._levels, self._pair, self._usage = governor, ladder.levels, pair, usage

    def collect(self) -> Iterator[Metric]:
        governor, status = self._governor, self._governor.status()
        for name, meaning, value in (
            ("rate_bits_per_second", "Ten-second mean on the capped link", status.rate_bps),
            ("cap_bits_per_second", "The cap; absent if there is none", status.cap_bps),
            ("packets_per_second", "Ten-second mean on the capped link", status.packets_per_second),
            ("level", "Highest level imposed on anyone, from 0 (off) to 5 (reader)", status.rank),
            ("common_level", "Level in force for everyone", status.common_rank),
            ("users", "Users seen in the last minute", status.users),
            ("processes", "Proxy processes that share the cap", status.processes),
            ("source_healthy", "Whether the traffic source's last reading was complete", not status.problem),
        ):
            if value is not None:
                yield GaugeMetricFamily(f"pared_{name}", meaning, value)
        yield CounterMetricFamily("pared_dropped_packets", "Missed by packet capture", status.dropped_packets)

        for name, meaning in ("bytes", "Wire bytes, both ways"), ("connections", "Connections opened"):
            family = CounterMetricFamily(f"pared_{name}", meaning, labels=["side"])
            for side, traffic in governor.totals.items():
                family.add_metric([side], getattr(traffic, name))
            yield family
        for name, meaning, counts in (
            ("responses", "Finished responses", governor.responses),
            ("original_bytes", "Their bodies as origins sent them", governor.original),
            ("sent_bytes", "Their bodies as pared sent them", governor.sent),
        ):
            family = CounterMetricFamily(f"pared_{name}", meaning, labels=["type", "level"])
            for (kind, rank), count in counts.items():
                family.add_metric([kind, self._levels[rank]], count)
            yield family
        yield from self._of_the_period()
        yield from self._of_the_pair()

    def _of_the_period(self) -> Iterator[Metric]:
        if self._usage:
            family = GaugeMetricFamily("pared_usage_bytes", "The counted link this period", labels=["kind"])
            for kind, size in self._usage.by_kind.items():
                family.add_metric([kind], size)
            yield family
        if plan := plan_status(self._governor):
            for name, meaning, value in (
                ("size", "The data plan, with its top-ups", plan.size),
                ("used", "Billed in this period", plan.used),
                ("left", "Left in this period", plan.left),
                ("forecast", "The period's total at its pace so far", plan.forecast),
            ):
                yield GaugeMetricFamily(f"pared_plan_{name}_bytes", meaning, value)

    def _of_the_pair(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("pared_near_ends", "Near ends that are connected", len(self._pair.near_ends))
        if (link := self._pair.link) is None:
            return
        states = GaugeMetricFamily("pared_link_state", "1 for the link's present state", labels=["state"])
        for state in State:
            states.add_metric([state], state is link.state)
        yield states
        for kind, name, meaning, value in (
            (GaugeMetricFamily, "round_trip_seconds", "As last measured", link.round_trip_ms / 1000),
            (CounterMetricFamily, "received_bytes", "From the far end", link.bytes_received),
            (CounterMetricFamily, "sent_bytes", "To the far end", link.bytes_sent),
            (CounterMetricFamily, "ahead_bytes", "Files that the far end sent ahead", link.bytes_ahead),
            (GaugeMetricFamily, "ahead_unused_bytes", "Those not yet asked for", link.bytes_ahead_unused),
            (CounterMetricFamily, "reconnections", "Connections that were lost", link.reconnections),
        ):
            yield kind(f"pared_link_{name}", meaning, value)
