"""Reads totals: the buckets, and from the logs a bounded number of rows that are not rolled up yet."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from apps.accounts.models import Tenant
from apps.core import sql
from apps.core.scope import tenant_scope
from apps.monitoring.figures.measures import COLUMNS, MEASURES, SUMS, counted

MOST_READ_LIVE = 20_000

type Totals = dict[str, float]

_ROLLED_UP_UNTIL = "(SELECT until FROM monitoring_rollupprogress WHERE tenant_id = %(tenant)s)"
_NOT_ROLLED_UP = f"at >= greatest({_ROLLED_UP_UNTIL}, %(since)s)"


class Reading(NamedTuple):
    slots: list[Totals]
    complete: bool  # False if more was waiting to be rolled up than may be read live


def read_totals(tenant: Tenant, starts: Sequence[datetime], *, latest_first: bool = True) -> Reading:
    """Totals from each start, which lies on a quarter of an hour, to the next; the last has no end.

    With a backlog, `latest_first` keeps fresh requests in sight; without it, no count ever falls.
    """
    live = counted(f"{_NOT_ROLLED_UP} ORDER BY at {'DESC' if latest_first else 'ASC'} LIMIT {MOST_READ_LIVE}")
    # One statement, so that a rollup that commits meanwhile is seen either wholly or not at all.
    statement = f"""
        SELECT width_bucket(start, %(starts)s::timestamptz[]), sum(requests) FILTER (WHERE live), {SUMS}
        FROM (
            SELECT false AS live, start, {COLUMNS} FROM monitoring_bucket
            WHERE tenant_id = %(tenant)s AND start >= %(since)s
            UNION ALL SELECT true, * FROM ({live}) AS counted
        ) AS parts GROUP BY 1
    """
    parameters = {"tenant": tenant.id, "starts": list(starts), "since": starts[0]}
    with tenant_scope(tenant.id):
        found = sql.rows(statement, parameters)
    slots = [dict.fromkeys(MEASURES, 0.0) for _ in starts]
    for number, _, *values in found:
        slots[number - 1] = dict(zip(MEASURES, values, strict=True))
    return Reading(slots, sum(row[1] or 0 for row in found) < MOST_READ_LIVE)


def added(slots: Iterable[Totals]) -> Totals:
    slots = list(slots)
    return {name: sum(slot[name] for slot in slots) for name in MEASURES}


def writes(totals: Totals) -> float:
    return totals["saved"] + totals["held"] + totals["rejected"]
