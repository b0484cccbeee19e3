"""Tries other ranking weights on the golden cases, and applies them."""

from typing import NamedTuple

from apps.accounts.actors import Actor, Can
from apps.accounts.locks import lock_tenant
from apps.accounts.models import Tenant
from apps.audit.events import record
from apps.core.scope import tenant_scope
from apps.monitoring.golden.cases import list_cases
from apps.monitoring.golden.trials import Trial, try_case
from apps.monitoring.models import GoldenCase
from apps.recall.weights import Weights, weights_of


class Comparison(NamedTuple):
    case: GoldenCase
    before: Trial
    after: Trial

    @property
    def breaks(self) -> bool:
        return self.after.failed and not self.before.failed

    @property
    def mends(self) -> bool:
        return self.before.failed and not self.after.failed


def compare_weights(actor: Actor, wanted: Weights) -> list[Comparison]:
    """It changes nothing. The cases that the weights would break come first."""
    both = [weights_of(actor.tenant), wanted]
    compared = [Comparison(case, *try_case(actor.tenant, case, both)) for case in list_cases(actor)]
    return sorted(compared, key=lambda each: (not each.breaks, not each.mends))


def set_weights(actor: Actor, wanted: Weights) -> None:
    actor.require(Can.MANAGE)
    differences = wanted.model_dump(exclude_defaults=True)
    with tenant_scope(actor.tenant_id):
        before = lock_tenant(actor).ranking
        if before != differences:
            Tenant.objects.filter(id=actor.tenant_id).update(ranking=differences)
            record(actor, "ranking.changed", object_id=actor.tenant_id, before=before, after=differences)
    actor.tenant.ranking = differences
