"""One tenant's Prometheus metrics. They come from the database, so every process and node gives the same."""

from collections.abc import Iterator
from datetime import UTC, datetime

from django.db.models import Count
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric, SummaryMetricFamily
from prometheus_client.registry import Collector

from apps.accounts.actors import Actor, Can
from apps.core.scope import tenant_scope
from apps.monitoring.alerts import open_alerts
from apps.monitoring.figures.totals import Totals, read_totals
from apps.monitoring.models import Alert, GoldenCase, Incident
from apps.review.models import Case, CaseStatus

PREFIX = "memory_console_"
EVER = datetime(2000, 1, 1, tzinfo=UTC)

_COUNTERS = {
    "requests": "Logged requests of every kind",
    "recalls": "Calls to /recall and /context",
    "hits": "Recalls that sent something",
    "abstentions": "Recalls that found nothing fitting",
    "stale": "Recalls in which a memory lost to live state or was reported outdated",
    "recalled": "Items sent by recalls",
    "dropped": "Blocks dropped to fit a token budget",
    "conflicts": "Conflicts raised by writes or marked in recalls",
    "denied": "Requests that were denied access",
    "corrections": "Memories corrected",
    "deletions": "Memories deleted on request",
    "erasures": "Erasures of subjects",
}
# Gauges, because an app may correct a report, and Prometheus takes any fall in a counter for a restart.
_REPORTED = {
    "use_reports": "Answers with a list of the memories used",
    "uses": "Answers that used a memory",
    "citation_reports": "Answers with a count of citations",
    "citations": "Citations",
    "claim_reports": "Answers with a count of uncited claims",
    "uncited_claims": "Uncited claims",
    "cache_reports": "Answers known to be a cache hit or miss",
    "cache_hits": "Cache hits",
    "tasks": "Tasks with a known outcome",
    "successes": "Tasks that succeeded",
    "cost": "Cost, in the app's currency",
    "timed_successes": "Successful tasks with a latency",
}


class Snapshot(Collector):
    def __init__(self, actor: Actor) -> None:
        actor.require(Can.SCRAPE)
        (totals,), _ = read_totals(actor.tenant, [EVER], latest_first=False)
        with tenant_scope(actor.tenant_id):
            self._metrics = [*_running_totals(totals), *_states(actor)]

    def collect(self) -> list[Metric]:
        return self._metrics


def _running_totals(totals: Totals) -> Iterator[Metric]:
    for name, meaning in _COUNTERS.items():
        yield CounterMetricFamily(PREFIX + name, meaning, totals[name])
    writes = CounterMetricFamily(f"{PREFIX}writes", "Proposed memories, by outcome", labels=["outcome"])
    for outcome in ("saved", "held", "rejected"):
        writes.add_metric([outcome], totals[outcome])
    yield writes
    tokens = CounterMetricFamily(f"{PREFIX}tokens", "Tokens sent by recalls", labels=["source"])
    for source in ("memory", "document"):
        tokens.add_metric([source], totals[f"{source}_tokens"])
    yield tokens
    yield SummaryMetricFamily(
        f"{PREFIX}recall_duration_seconds",
        "Time taken by recalls",
        int(totals["recalls"]),
        totals["recall_ms"] / 1000,
    )
    for name, meaning in _REPORTED.items():
        yield GaugeMetricFamily(f"{PREFIX}reported_{name}", f"{meaning}: a running total", totals[name])
    yield GaugeMetricFamily(
        f"{PREFIX}reported_success_seconds",
        "Latency of successful tasks: a running total",
        totals["success_ms"] / 1000,
    )


def _states(actor: Actor) -> Iterator[Metric]:
    raised = {alert.kind for alert in open_alerts(actor.tenant)}
    alerts = GaugeMetricFamily(f"{PREFIX}alert", "1 while the alert is open", labels=["kind"])
    for kind in Alert.Kind.values:
        alerts.add_metric([kind], int(kind in raised))
    yield alerts
    counts = dict(GoldenCase.objects.filter(tenant=actor.tenant).values_list("verdict").annotate(Count("id")))
    cases = GaugeMetricFamily(f"{PREFIX}golden_cases", "Golden cases, by last verdict", labels=["verdict"])
    for verdict in GoldenCase.Verdict.values:
        cases.add_metric([verdict], counts.get(verdict, 0))
    yield cases
    incidents = Incident.objects.filter(tenant=actor.tenant, closed_at=None)
    yield GaugeMetricFamily(f"{PREFIX}open_incidents", "Incidents that are not closed", incidents.count())
    held = Case.objects.filter(tenant=actor.tenant, status=CaseStatus.OPEN)
    yield GaugeMetricFamily(f"{PREFIX}open_cases", "Held writes that wait for a reviewer", held.count())
