"""Runs golden cases and keeps their results."""

import hashlib
import math
import time
from collections.abc import Iterable
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from apps.accounts.actors import Actor, Can
from apps.accounts.models import Tenant
from apps.core.scope import tenant_scope
from apps.monitoring.alerts import check_golden_cases
from apps.monitoring.golden.trials import try_case
from apps.monitoring.models import GoldenCase
from apps.policy.models import Category
from apps.recall.weights import weights_of
from apps.records.search_data import model_number

RERUN_AFTER = timedelta(hours=1)


def run_cases(actor: Actor, cases: Iterable[GoldenCase], deadline: float = math.inf) -> None:
    """Stops once the monotonic clock passes `deadline`."""
    actor.require(Can.MANAGE)
    conditions = _conditions(actor.tenant)
    for case in cases:
        (trial,) = try_case(actor.tenant, case, [weights_of(actor.tenant)])
        with tenant_scope(actor.tenant_id):
            # If the case was edited meanwhile, this result is of something else.
            GoldenCase.objects.filter(id=case.id, ran_at=case.ran_at).update(
                verdict=trial.verdict, placings=trial.placings, ran_at=timezone.now(), ran_under=conditions
            )
        if time.monotonic() > deadline:
            break
    check_golden_cases(actor.tenant)


def run_due_cases(actor: Actor, deadline: float) -> None:
    """Those that last ran an hour ago, or under another policy, other weights or another model."""
    with tenant_scope(actor.tenant_id):
        due = GoldenCase.objects.filter(tenant=actor.tenant).exclude(
            ran_under=_conditions(actor.tenant), ran_at__gt=timezone.now() - RERUN_AFTER
        )
        cases = list(due.order_by(F("ran_at").asc(nulls_first=True)))
    run_cases(actor, cases, deadline)


def _conditions(tenant: Tenant) -> str:
    with tenant_scope(tenant.id):
        categories = Category.objects.filter(tenant=tenant).order_by("slug")
        policy = list(categories.values_list("slug", "action", "lifetime_days"))
    weights = weights_of(tenant).model_dump_json()
    return hashlib.sha256(repr((policy, weights, model_number())).encode()).hexdigest()[:16]
