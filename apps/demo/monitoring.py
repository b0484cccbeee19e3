"""Invented figures for the demo's dashboard, and its golden cases."""

import math
from datetime import datetime, timedelta

import numpy as np
from django.utils import timezone

from apps.accounts.actors import Actor
from apps.accounts.models import Tenant
from apps.core import sql
from apps.core.inputs import checked
from apps.core.scope import tenant_scope
from apps.monitoring.figures.measures import BUCKET
from apps.monitoring.figures.rollup import roll_up
from apps.monitoring.golden.cases import add_invented_case
from apps.monitoring.golden.inputs import InventedCase
from apps.monitoring.models import Bucket

HISTORY_HOURS = 90 * 24
PLANS_CHANGED = timedelta(days=3)  # since then, more and more memories have turned out stale

GOLDEN_CASES = (
    {
        "name": "A newer seat preference replaces the old one",
        "query": "Which seat should I book?",
        "memories": [
            {"content": "Prefers an aisle seat", "key": "seat", "age_days": 90, "expect": "unwanted"},
            {"content": "Prefers a window seat", "key": "seat", "expect": "wanted"},
        ],
    },
    {
        "name": "Last year's trip is not brought up",
        "query": "Where is the next trip going?",
        "memories": [
            {
                "content": "Is planning a trip to Rome",
                "category": "project",
                "age_days": 300,
                "expect": "unwanted",
            },
            {"content": "Is planning a trip to Oslo", "category": "project", "expect": "wanted"},
        ],
    },
)


def invent_history(tenant: Tenant) -> None:
    """Totals alone, so that every request in the demo's log is one that really ran."""
    roll_up(tenant)
    now, chance = timezone.now(), np.random.default_rng(7)
    this_hour = now.replace(minute=0, second=0, microsecond=0)
    with tenant_scope(tenant.id):
        taken = set(Bucket.objects.filter(tenant=tenant).values_list("start", flat=True))
        buckets = []
        for back in range(1, HISTORY_HOURS):
            # Real requests may still join the last quarters.
            quarters = {this_hour - timedelta(hours=back) + BUCKET * each for each in range(3)}
            if free := quarters - taken:
                buckets.append(Bucket(tenant=tenant, start=min(free), **_an_hour(min(free), now, chance)))
        sql.insert(buckets)


def add_golden_cases(actor: Actor) -> None:
    for case in GOLDEN_CASES:
        add_invented_case(actor, checked(InventedCase, case))


def _an_hour(start: datetime, now: datetime, chance: np.random.Generator) -> dict[str, float]:
    growth = 1 - (now - start) / timedelta(hours=2 * HISTORY_HOURS)
    busy = growth * (1.4 - math.cos((start.hour - 2) * math.tau / 24))
    recalls, writes = chance.poisson(60 * busy), chance.poisson(16 * busy)
    hits = chance.binomial(recalls, 0.82)
    successes = chance.binomial(recalls, 0.9)
    saved, held, rejected = chance.multinomial(writes, [0.8, 0.14, 0.06]).tolist()
    denied = chance.poisson(0.1)
    reported = ("use_reports", "citation_reports", "claim_reports", "cache_reports", "cost_reports", "tasks")
    return {
        **dict.fromkeys(("recalls", *reported), recalls),
        "requests": recalls + writes + denied,
        "recall_ms": 6 * recalls,
        "hits": hits,
        "abstentions": recalls - hits,
        "stale": chance.binomial(hits, 0.01 + 0.05 * max(0, 1 - (now - start) / PLANS_CHANGED)),
        "recalled": 4 * hits,
        "memory_tokens": round(hits * chance.normal(130, 12)),
        "document_tokens": round(hits * chance.normal(60, 15)),
        "dropped": chance.binomial(hits, 0.03),
        "conflicts": chance.binomial(writes, 0.04),
        "saved": saved,
        "held": held,
        "rejected": rejected,
        "denied": denied,
        "uses": chance.binomial(hits, 0.75),
        "citations": chance.poisson(1.3 * hits),
        "uncited_claims": chance.poisson(0.2 * recalls),
        "cache_hits": chance.binomial(recalls, 0.55),
        "successes": successes,
        "timed_successes": successes,
        "cost": recalls * chance.normal(0.012, 0.001),
        "success_ms": successes * chance.normal(1400, 150),
        "corrections": chance.poisson(0.4 * busy),
        "deletions": chance.poisson(0.25 * busy),
        "erasures": chance.poisson(0.02),
    }
