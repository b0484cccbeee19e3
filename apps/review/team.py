"""How the review team is doing. It counts cases and decisions, and reads nobody's text."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median
from uuid import UUID

from django.db.models import Count, Min, Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.accounts.actors import Actor, Can, as_api_key
from apps.accounts.models import ApiKey, Membership, Permission, Role, Tenant
from apps.audit.models import Event
from apps.core.scope import tenant_scope
from apps.policy.models import Action
from apps.policy.verdicts import Policy
from apps.review.queue import DUE_SOON, Only, condition_for, waiting

PERIOD = timedelta(days=30)
MAX_DECISIONS = 2_000


@dataclass(frozen=True, slots=True)
class Backlog:
    category: str
    cases: int
    oldest: datetime
    due_soon: int
    appeals: int
    escalations: int
    for_two_admins: int


@dataclass(frozen=True, slots=True)
class Reviewer:
    name: str
    role: str
    person: UUID | None
    approved: int
    rejected: int


@dataclass(frozen=True, slots=True)
class TeamView:
    backlog: list[Backlog]
    reviewers: list[Reviewer]
    decisions: int
    median_wait: timedelta | None
    appeals_decided: int
    overturned: int
    warnings: list[str]

    @property
    def open_cases(self) -> int:
        return sum(each.cases for each in self.backlog)

    @property
    def oldest(self) -> datetime | None:
        return min((each.oldest for each in self.backlog), default=None)

    @property
    def overturn_percent(self) -> int | None:
        return round(100 * self.overturned / self.appeals_decided) if self.appeals_decided else None


def team_view(actor: Actor) -> TeamView:
    actor.require(Can.REVIEW)
    with tenant_scope(actor.tenant_id):
        backlog = _backlog(actor.tenant)
        # From the audit log: a rejected case is gone once its text is, which would flatter every figure.
        recent = Event.objects.filter(
            tenant_id=actor.tenant_id,
            action__in=["case.approved", "case.rejected"],
            at__gt=timezone.now() - PERIOD,
        )
        decisions = list(
            recent.order_by("-at").values_list("actor_id", "action", "details__waited", "details__appeal")[
                :MAX_DECISIONS
            ]
        )
        reviewers = _reviewers(actor.tenant, Counter((who, action) for who, action, *_rest in decisions))
        warnings = _warnings(Policy(actor.tenant), backlog, reviewers)
    waits = [waited for _who, _action, waited, _appeal in decisions]
    appeals = [action for _who, action, _waited, appeal in decisions if appeal]
    return TeamView(
        backlog=backlog,
        reviewers=reviewers,
        decisions=len(decisions),
        median_wait=timedelta(seconds=median(waits)) if waits else None,
        appeals_decided=len(appeals),
        overturned=appeals.count("case.approved"),
        warnings=warnings,
    )


def _backlog(tenant: Tenant) -> list[Backlog]:
    by_category = (
        waiting(tenant.id)
        .values("category")
        .annotate(
            cases=Count("*"),
            oldest=Min("opened_at"),
            due_soon=Count("id", filter=condition_for(Only.DUE_SOON)),
            appeals=Count("id", filter=condition_for(Only.APPEALS)),
            escalations=Count("id", filter=condition_for(Only.ESCALATED)),
            for_two_admins=Count("id", filter=Q(escalated=True, approvals_needed=2)),
        )
    )
    return [Backlog(**row) for row in by_category.order_by("-cases", "category")]


def _reviewers(tenant: Tenant, tally: Counter[tuple[UUID | None, str]]) -> list[Reviewer]:
    def reviewer(name: str, role: str, actor_id: UUID, person: UUID | None) -> Reviewer:
        return Reviewer(
            name, role, person, tally[actor_id, "case.approved"], tally[actor_id, "case.rejected"]
        )

    members = Membership.objects.filter(
        tenant=tenant, role__in=[Role.ADMIN, Role.REVIEWER], user__is_active=True
    )
    keys = ApiKey.objects.filter(tenant=tenant, permissions__contains=[Permission.REVIEW])
    return [
        *(
            reviewer(each.user.name or each.user.email, each.role, each.user_id, each.user_id)
            for each in members.select_related("user").order_by("user__email")
        ),
        *(
            reviewer(key.name or key.prefix, "api_key", key.id, as_api_key(tenant, key).person)
            for key in keys.order_by("name")
            if key.usable
        ),
    ]


def _warnings(policy: Policy, backlog: list[Backlog], reviewers: list[Reviewer]) -> list[str]:
    people = len({each.person for each in reviewers})
    needed = 2 if any(rule.action == Action.REVIEW_TWO for rule in policy.rules.values()) else 1
    warnings = []
    if people < needed:
        warnings.append(
            _("Too few reviewers: the policy asks for two people on some cases, and only one can review.")
        )
    elif people == needed:
        warnings.append(
            _("One more reviewer is needed for appeals, which never go to the person who rejected the write.")
        )
    if any(each.for_two_admins for each in backlog) and sum(r.role == Role.ADMIN for r in reviewers) < 2:
        warnings.append(_("An escalated case needs two approvals, and there are not two admins."))
    if due := sum(each.due_soon for each in backlog):
        sentence = ngettext(
            "%(count)s case will lapse within %(days)s days unless it is decided.",
            "%(count)s cases will lapse within %(days)s days unless they are decided.",
            due,
        )
        warnings.append(sentence % {"count": f"{due:,}", "days": DUE_SOON.days})
    return warnings
