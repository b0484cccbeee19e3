"""Raises an alert when its condition holds, and resolves it when it no longer does."""

from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.actors import Actor, Can, as_system
from apps.accounts.models import Tenant
from apps.audit.events import record
from apps.core.charts import format_number
from apps.core.scope import tenant_scope
from apps.monitoring.figures.measures import bucket_start
from apps.monitoring.figures.totals import Totals, added, read_totals, writes
from apps.monitoring.models import Alert, GoldenCase
from apps.records.reembedding import is_unfinished
from apps.retention.sweep.status import sweep_is_overdue

Kind = Alert.Kind
type Raised = dict[Kind, dict[str, float]]

HOUR = timedelta(hours=1)
BASELINE_HOURS = 7 * 24
SPIKE_FACTOR = 5  # for a volume
SPIKE_ODDS, SPIKE_POINTS = 3, 0.1  # for a rate, which has to rise in both senses
# Below these, a change is more likely chance than news.
MIN_WRITES, MIN_BUSY_HOURS, MIN_BASELINE, MIN_CASES = 100, 6, 100, 10

_OF_TRAFFIC = (Kind.WRITE_SPIKE, Kind.REJECTION_SPIKE, Kind.REJECTION_COLLAPSE, Kind.STALE_SPIKE)
_SENTENCES = {
    Kind.WRITE_SPIKE: _(
        "%(recent)s writes in about an hour, against %(usual)s in a usual hour with writes. "
        "Look for a loop, an import or a leaked API key."
    ),
    Kind.REJECTION_SPIKE: _(
        "%(recent)s%% of writes were rejected, against %(usual)s%% usually. "
        "The app may be sending something new, or a category may have been tightened."
    ),
    Kind.REJECTION_COLLAPSE: _(
        "%(recent)s%% of writes were rejected, against %(usual)s%% usually. "
        "Check that no category has been loosened by mistake."
    ),
    Kind.STALE_SPIKE: _(
        "%(recent)s%% of recalls met a stale memory, against %(usual)s%% usually. "
        "The app may have stopped sending changes."
    ),
    Kind.SWEEP_OVERDUE: _("No sweep has finished lately. Check that the background workers are running."),
    Kind.GOLDEN_FAILING: _("Cases that failed their last run: %(failing)s."),
    Kind.REEMBEDDING: _(
        "The embedding model has changed. Until a text's turn comes, only its words find it."
    ),
}


def check_alerts(tenant: Tenant) -> None:
    start = bucket_start(timezone.now() - HOUR)
    (*baseline, recent), complete = read_totals(
        tenant, [start - HOUR * back for back in range(BASELINE_HOURS, -1, -1)]
    )
    if complete:
        _settle(tenant, _OF_TRAFFIC, traffic_alerts(recent, baseline))
    _settle(tenant, [Kind.REEMBEDDING], {Kind.REEMBEDDING: {}} if is_unfinished() else {})
    check_golden_cases(tenant)
    _check_sweep(tenant)


def check_golden_cases(tenant: Tenant) -> None:
    with tenant_scope(tenant.id):
        failing = GoldenCase.objects.filter(tenant=tenant, verdict=GoldenCase.Verdict.FAILED).count()
        _settle(tenant, [Kind.GOLDEN_FAILING], {Kind.GOLDEN_FAILING: {"failing": failing}} if failing else {})


def open_alerts(tenant: Tenant) -> list[Alert]:
    # Whatever stops the sweep usually stops the monitor too, so the reader has to look for itself.
    with tenant_scope(tenant.id):
        _check_sweep(tenant)
        return list(Alert.objects.filter(tenant=tenant, resolved_at=None).order_by("-raised_at"))


def past_alerts(actor: Actor, limit: int) -> list[Alert]:
    actor.require(Can.AUDIT)
    with tenant_scope(actor.tenant_id):
        resolved = Alert.objects.filter(tenant=actor.tenant, resolved_at__isnull=False)
        return list(resolved.order_by("-raised_at")[:limit])


def explain(alert: Alert) -> str:
    return _SENTENCES[Kind(alert.kind)] % {name: format_number(each) for name, each in alert.figures.items()}


def traffic_alerts(recent: Totals, baseline_hours: Sequence[Totals]) -> Raised:
    raised: Raised = {}
    baseline = added(baseline_hours)
    # Hours without writes are left out, or each morning would be a spike.
    busy_hours = sum(writes(hour) > 0 for hour in baseline_hours)
    if busy_hours >= MIN_BUSY_HOURS:
        usual = writes(baseline) / busy_hours
        if writes(recent) >= max(MIN_WRITES, SPIKE_FACTOR * usual):
            raised[Kind.WRITE_SPIKE] = {"recent": writes(recent), "usual": usual}
    if writes(recent) and writes(baseline) >= MIN_BASELINE:
        rate, usual = recent["rejected"] / writes(recent), baseline["rejected"] / writes(baseline)
        if recent["rejected"] >= MIN_CASES and _is_spike(rate, usual):
            raised[Kind.REJECTION_SPIKE] = _in_percent(rate, usual)
        if usual * writes(recent) >= MIN_CASES and rate <= usual / SPIKE_FACTOR:
            raised[Kind.REJECTION_COLLAPSE] = _in_percent(rate, usual)
    if recent["stale"] >= MIN_CASES and baseline["recalls"] >= MIN_BASELINE:
        rate, usual = recent["stale"] / recent["recalls"], baseline["stale"] / baseline["recalls"]
        if _is_spike(rate, usual):
            raised[Kind.STALE_SPIKE] = _in_percent(rate, usual)
    return raised


def _is_spike(rate: float, usual: float) -> bool:
    return rate >= usual + SPIKE_POINTS and rate * (1 - usual) >= SPIKE_ODDS * usual * (1 - rate)


def _in_percent(rate: float, usual: float) -> dict[str, float]:
    return {"recent": 100 * rate, "usual": 100 * usual}


def _check_sweep(tenant: Tenant) -> None:
    _settle(tenant, [Kind.SWEEP_OVERDUE], {Kind.SWEEP_OVERDUE: {}} if sweep_is_overdue(tenant) else {})


def _settle(tenant: Tenant, checked: Collection[Kind], raised: Mapping[Kind, dict[str, float]]) -> None:
    system = as_system(tenant)
    with tenant_scope(tenant.id):
        still_open = Alert.objects.filter(tenant=tenant, resolved_at=None)
        for alert in still_open.filter(kind__in=set(checked) - set(raised)).select_for_update():
            still_open.filter(id=alert.id).update(resolved_at=timezone.now())
            record(system, "alert.resolved", object_id=alert.id, kind=alert.kind)
        for kind, figures in raised.items():
            alert, is_new = still_open.get_or_create(tenant=tenant, kind=kind, defaults={"figures": figures})
            if is_new:
                record(system, "alert.raised", object_id=alert.id, kind=kind.value)
            elif alert.figures != figures:
                still_open.filter(id=alert.id).update(figures=figures)
