"""The dashboard's figures: how each is worked out from the totals, and what it means."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.actors import Actor, Can
from apps.core.charts import Chart, Label, Series
from apps.monitoring.figures.totals import Totals, added, read_totals, writes

HOUR, DAY = timedelta(hours=1), timedelta(days=1)

type Formula = Callable[[Totals], float | None]


@dataclass(frozen=True)
class Period:
    label: Label
    step: timedelta
    steps: int
    step_label: Label

    def starts(self) -> list[datetime]:
        """On the reader's clock. Days follow it over a change to summer time; hours stay an hour long."""
        hour = timezone.localtime().replace(minute=0, second=0, microsecond=0)
        if self.step == HOUR:
            last = hour.astimezone(UTC)
        elif self.step < DAY:
            last = hour.replace(hour=hour.hour - hour.hour % (self.step // HOUR))
        else:
            last = hour.replace(hour=0) - (self.step - DAY)
        return [(last - self.step * back).astimezone(UTC) for back in reversed(range(self.steps))]


PERIODS = {
    "24h": Period(_("24 hours"), HOUR, 24, _("Each point covers an hour.")),
    "7d": Period(_("7 days"), 6 * HOUR, 28, _("Each point covers six hours.")),
    "30d": Period(_("30 days"), DAY, 30, _("Each point covers a day.")),
    "90d": Period(_("90 days"), 3 * DAY, 30, _("Each point covers three days.")),
}


def _per(part: str, whole: str, scale: float = 1) -> Formula:
    return lambda totals: scale * totals[part] / totals[whole] if totals[whole] else None


def _share_of_writes(outcome: str) -> Formula:
    return lambda totals: 100 * totals[outcome] / writes(totals) if writes(totals) else None


def _number_of(name: str) -> Formula:
    return lambda totals: totals[name] if any(totals.values()) else None


_COUNTS = ("recalls", "corrections", "deletions", "erasures", "conflicts", "dropped", "denied")
FIGURES: dict[str, Formula] = {
    "stale_rate": _per("stale", "recalls", 100),
    "hit_rate": _per("hits", "recalls", 100),
    "abstention_rate": _per("abstentions", "recalls", 100),
    "use_rate": _per("uses", "use_reports", 100),
    "accept_rate": _share_of_writes("saved"),
    "hold_rate": _share_of_writes("held"),
    "reject_rate": _share_of_writes("rejected"),
    "uncited_claims": _per("uncited_claims", "claim_reports"),
    "citations": _per("citations", "citation_reports"),
    "cache_hit_rate": _per("cache_hits", "cache_reports", 100),
    "memory_tokens": _per("memory_tokens", "recalls"),
    "document_tokens": _per("document_tokens", "recalls"),
    "success_rate": _per("successes", "tasks", 100),
    "cost": lambda totals: _per("cost", "successes")(totals) if totals["cost_reports"] else None,
    "latency": _per("success_ms", "timed_successes"),
    "writes": lambda totals: writes(totals) or None,
    **{name: _number_of(name) for name in _COUNTS},
}


class Line(NamedTuple):
    label: Label
    figure: str
    tone: str = ""


class Graph(NamedTuple):
    title: Label
    unit: Label
    lines: list[Line]
    definition: Label
    stacked: bool = False


MEASURED = (
    Graph(
        _("Traffic"),
        _("recalls and writes"),
        [Line(_("Recalls"), "recalls"), Line(_("Writes"), "writes")],
        _("Calls to /recall and /context, and proposed memories other than duplicates."),
        stacked=True,
    ),
    Graph(
        _("Stale-memory rate"),
        "%",
        [Line(_("Stale"), "stale_rate", "warning")],
        _("The share of recalls in which a memory lost to the app's live state or was reported outdated."),
    ),
    Graph(
        _("Hit and abstention rates"),
        "%",
        [Line(_("Hit"), "hit_rate"), Line(_("Abstained"), "abstention_rate")],
        _("The shares of recalls that sent something, and that found nothing fitting."),
    ),
    Graph(
        _("Accept, hold and reject rates"),
        "%",
        [
            Line(_("Accepted"), "accept_rate", "success"),
            Line(_("Held"), "hold_rate", "warning"),
            Line(_("Rejected"), "reject_rate", "danger"),
        ],
        _("The gate's first answer to each write. Held writes wait for a reviewer or the subject."),
        stacked=True,
    ),
    Graph(
        _("Memory tokens per request"),
        _("tokens"),
        [Line(_("Memory"), "memory_tokens"), Line(_("Documents"), "document_tokens")],
        _("The mean size of what a recall sent. Memory covers memories, summaries and quoted turns."),
    ),
    Graph(
        _("Corrections and deletions"),
        _("changes"),
        [Line(_("Corrected"), "corrections"), Line(_("Deleted"), "deletions"), Line(_("Erased"), "erasures")],
        _("Memories edited, settled in a conflict or replaced in an incident; memories deleted; erasures."),
        stacked=True,
    ),
    Graph(
        _("Conflicts and dropped blocks"),
        _("in all"),
        [Line(_("Conflicts"), "conflicts"), Line(_("Blocks dropped"), "dropped")],
        _("Conflicts that writes raised or recalls marked, and blocks that were left out of a prompt."),
        stacked=True,
    ),
    Graph(
        _("Denied access"),
        _("requests"),
        [Line(_("Denied"), "denied", "danger")],
        _("Requests with a revoked credential, without the permission, or for another subject."),
        stacked=True,
    ),
)
REPORTED = (
    Graph(
        _("Uncited claims"),
        _("per answer"),
        [Line(_("Uncited claims"), "uncited_claims", "warning"), Line(_("Citations"), "citations")],
        _("The mean number in an answer, among those for which the app reported one."),
    ),
    Graph(
        _("Cache hit rate"),
        "%",
        [Line(_("Cache hits"), "cache_hit_rate")],
        _("The share of hits in the app's own prompt or answer cache."),
    ),
    Graph(
        _("Use of memory"),
        "%",
        [Line(_("Used"), "use_rate")],
        _("The share of answers that drew on something that was recalled."),
    ),
    Graph(
        _("Task success"),
        "%",
        [Line(_("Succeeded"), "success_rate", "success")],
        _("The share of tasks that succeeded, among those with a reported outcome."),
    ),
    Graph(
        _("Cost per successful task"),
        _("in the app's currency"),
        [Line(_("Cost"), "cost")],
        _("All reported cost, that of failures included, divided by the tasks that succeeded."),
    ),
    Graph(
        _("Latency per successful task"),
        _("milliseconds"),
        [Line(_("Latency"), "latency")],
        _("The mean reported latency of the tasks that succeeded."),
    ),
)


@dataclass(frozen=True)
class Dashboard:
    totals: Totals
    figures: dict[str, float | None]
    measured: list[tuple[Chart, Label]]
    reported: list[tuple[Chart, Label]]
    complete: bool

    @property
    def has_reports(self) -> bool:
        return not all(chart.is_empty for chart, _definition in self.reported)


def dashboard(actor: Actor, period: Period) -> Dashboard:
    actor.require(Can.AUDIT)
    starts = period.starts()
    slots, complete = read_totals(actor.tenant, starts)

    def drawn(graph: Graph) -> tuple[Chart, Label]:
        series = [Series(line.label, [*map(FIGURES[line.figure], slots)], line.tone) for line in graph.lines]
        return Chart(graph.title, starts, series, graph.unit, graph.stacked), graph.definition

    totals = added(slots)
    figures = {name: formula(totals) for name, formula in FIGURES.items()}
    return Dashboard(totals, figures, [*map(drawn, MEASURED)], [*map(drawn, REPORTED)], complete)
