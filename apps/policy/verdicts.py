"""What a tenant's policy says of a text: the declared category is a claim, and the strictest reading wins."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from apps.accounts.models import Subject, Tenant
from apps.core import sql
from apps.core.errors import Invalid
from apps.policy.models import Action
from apps.policy.screening import Finding

REFUSED_IN_ANY_CATEGORY = frozenset({"override", "hypothetical"})
_STRICTNESS = {action: rank for rank, action in enumerate(Action.values)}


class Rule(NamedTuple):
    action: str
    lifetime_days: int | None
    grace_days: int


@dataclass(frozen=True, slots=True)
class Verdict:
    action: str
    category: str
    reasons: list[str]


def stricter(first: str, second: str) -> str:
    return max(first, second, key=_STRICTNESS.__getitem__)


class Policy:
    """A tenant's categories as they are now. Build it inside a scope."""

    def __init__(self, tenant: Tenant) -> None:
        self.personal = tenant.personal
        found = sql.rows(
            "SELECT slug, action, lifetime_days, grace_days FROM policy_category WHERE tenant_id = %s",
            [tenant.id],
        )
        self.rules = {slug: Rule(*rule) for slug, *rule in found}

    def refused_topics(self) -> frozenset[str]:
        return REFUSED_IN_ANY_CATEGORY | {
            slug for slug, rule in self.rules.items() if rule.action == Action.REFUSE
        }

    def judge(self, declared: str, findings: Sequence[Finding]) -> Verdict:
        if declared not in self.rules:
            raise Invalid("category", f"Choose one of {', '.join(sorted(self.rules))}")
        action, category = self.rules[declared].action, declared
        reasons = [] if action == Action.SAVE else [declared]
        for finding in findings:
            called_for, reason = self._weigh(finding)
            if called_for != Action.SAVE and reason not in reasons:
                reasons.append(reason)
            if self._refiles(finding, category, findings):
                category = finding.topic
            action = stricter(action, called_for)
        if self.personal and action in (Action.REVIEW, Action.REVIEW_TWO):
            action = Action.ASK
        return Verdict(action, category, reasons)

    def action_for(self, finding: Finding) -> str:
        return self._weigh(finding)[0]

    def expiry(
        self, category: str, subject: Subject, start: datetime, requested: datetime | None = None
    ) -> datetime:
        """The earliest of the category's lifetime, the subject's own limit and the requested expiry."""
        days = self.rules[category].lifetime_days or 0
        end = start + timedelta(days=min(days, subject.max_lifetime_days or days))
        return min(end, requested or end)

    def _weigh(self, finding: Finding) -> tuple[str, str]:
        if finding.topic in REFUSED_IN_ANY_CATEGORY:
            action: str = Action.REFUSE
        elif rule := self.rules.get(finding.topic):
            action = rule.action
        else:
            action = Action.REVIEW
        if action == Action.REFUSE and not finding.certain:
            return Action.REVIEW, f"possibly_{finding.topic}"
        return action, finding.topic

    def _refiles(self, finding: Finding, category: str, findings: Sequence[Finding]) -> bool:
        """A memory goes under the topic found in it, so that the topic's lifetime and switches apply."""
        rule = self.rules.get(finding.topic)
        if rule is None or rule.action == Action.REFUSE:
            return False
        gain = _STRICTNESS[rule.action] - _STRICTNESS[self.rules[category].action]
        return gain > 0 or (
            gain == 0 and finding.certain and all(other.topic != category for other in findings)
        )
