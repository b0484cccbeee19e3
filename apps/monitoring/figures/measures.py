"""What is counted, as SQL over the request log and the audit log. Each name is a column of `Bucket`."""

from datetime import UTC, datetime, timedelta

# Every time zone is a whole number of these away from UTC, so they add up to anybody's days.
BUCKET = timedelta(minutes=15)
_ORIGIN = datetime(2000, 1, 1, tzinfo=UTC)

_RECALL = "kind IN ('recall', 'context')"
_SUCCEEDED = "report -> 'task_success' = 'true'"


def _count(condition: str) -> str:
    return f"count(*) FILTER (WHERE {condition})"


def _reported(name: str) -> str:
    return f"(report -> '{name}')::float8"


def _tokens(*sources: str) -> str:
    return "sum({})".format(" + ".join(f"coalesce((tokens -> '{each}')::int, 0)" for each in sources))


OF_REQUESTS = {
    "requests": "count(*)",
    "recalls": _count(_RECALL),
    "recall_ms": f"sum(duration_ms) FILTER (WHERE {_RECALL})",
    "hits": _count(f"{_RECALL} AND NOT abstained AND cardinality(returned) > 0"),
    "abstentions": _count("abstained"),
    "stale": _count("stale > 0 OR report ? 'outdated'"),
    "recalled": f"sum(cardinality(returned)) FILTER (WHERE {_RECALL})",
    "dropped": "sum(dropped)",
    "conflicts": "sum(conflicts)",
    "memory_tokens": _tokens("memories", "summaries", "summary", "turns"),
    "document_tokens": _tokens("documents"),
    "saved": "sum(saved)",
    "held": "sum(held)",
    "rejected": "sum(rejected)",
    "denied": _count("kind = 'denied'"),
    "use_reports": _count("report ? 'used'"),
    "uses": _count("report -> 'used' <> '[]'"),
    "citation_reports": _count("report ? 'citations'"),
    "citations": f"sum({_reported('citations')})",
    "claim_reports": _count("report ? 'uncited_claims'"),
    "uncited_claims": f"sum({_reported('uncited_claims')})",
    "cache_reports": _count("report ? 'cache_hit'"),
    "cache_hits": _count("report -> 'cache_hit' = 'true'"),
    "tasks": _count("report ? 'task_success'"),
    "successes": _count(_SUCCEEDED),
    "cost_reports": _count("report ? 'cost'"),
    "cost": f"sum({_reported('cost')})",
    "timed_successes": _count(f"{_SUCCEEDED} AND report ? 'latency_ms'"),
    "success_ms": f"sum({_reported('latency_ms')}) FILTER (WHERE {_SUCCEEDED})",
}
OF_EVENTS = {
    "corrections": _count(
        "action IN ('memory.edited', 'incident.corrected')"
        " OR (action = 'conflict.resolved' AND details ->> 'kept' = 'one')"
    ),
    "deletions": _count("action = 'memory.deleted'"),
    "erasures": _count("action = 'subject.erased'"),
}
MEASURES = (*OF_REQUESTS, *OF_EVENTS)
COLUMNS = ", ".join(MEASURES)
SUMS = ", ".join(f"sum({name})" for name in MEASURES)


def bucket_start(moment: datetime) -> datetime:
    moment = moment.astimezone(UTC)
    return moment - (moment - _ORIGIN) % BUCKET


def counted(which: str) -> str:
    """A query for `start` and the measures, of the tenant's rows that `which` picks from each log.

    It gives a row for each bucket and log, so its reader still has to add them up.
    """
    start = f"date_bin('{BUCKET.seconds} seconds', at, '{_ORIGIN.isoformat()}') AS start"
    parts = []
    for table, own in (("audit_request", OF_REQUESTS), ("audit_event", OF_EVENTS)):
        totals = ", ".join(f"coalesce({own.get(name, 0)}, 0)::float8 AS {name}" for name in MEASURES)
        rows = f"SELECT * FROM {table} WHERE tenant_id = %(tenant)s AND {which}"
        parts.append(f"SELECT {start}, {totals} FROM ({rows}) AS logged GROUP BY 1")
    return " UNION ALL ".join(parts)
