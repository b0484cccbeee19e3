"""A reviewer's changes to a held write. They pass the gate like any other write."""

from uuid import UUID

from django.utils.translation import gettext as _
from pydantic import Field

from apps.accounts.actors import Actor
from apps.core.errors import Invalid
from apps.core.inputs import Input, Name
from apps.gate.admission import Admission
from apps.gate.decisions.rereading import Reading
from apps.gate.drafts import set_content
from apps.gate.proposals import Content
from apps.gate.screened import candidate, screen_candidates
from apps.policy.models import Action
from apps.policy.reasons import explain, explain_all
from apps.policy.screening import Screened
from apps.policy.verdicts import Policy
from apps.review.access import Held, open_case
from apps.review.cases import approvals_for, deadline_of

# A memory cannot move between facts, summaries and turns.
NOT_FOR_FACTS = ("summary", "conversation")


class Amendment(Input):
    """A field that is left out stays as it is."""

    content: Content | None = None
    category: Name | None = None
    lifetime_days: int | None = Field(default=None, ge=1, description="At most the category's lifetime.")


def screen_amendment(actor: Actor, case_id: UUID, amendment: Amendment) -> Screened | None:
    """The slow part, before any lock. If the case changes meanwhile, so does its version."""
    if not (amendment.content or amendment.category or amendment.lifetime_days):
        return None
    with open_case(actor, case_id) as held:
        memory = held.memory
    content = amendment.content or memory.content
    return screen_candidates(
        [candidate(content, memory.key, memory.scope, memory.source_id, memory.metadata)]
    )[0]


def amend(held: Held, before: Reading, amendment: Amendment, screened: Screened) -> Reading | None:
    """Makes a new version of the case, which nobody has approved yet. None if nothing would change."""
    case, memory, actor = held.case, held.memory, before.admission.actor
    stored = {"content": memory.content, "category": memory.category, "lifetime_days": case.lifetime_days}
    changed = [name for name, value in stored.items() if getattr(amendment, name) not in (None, value)]
    if not changed:
        return None
    if "content" not in changed and before.verdict.action == Action.REFUSE:
        raise before.refused_by_policy()
    if "category" in changed:
        memory.category = _chosen_category(before.admission.policy, str(amendment.category), screened)
    set_content(actor, held.subject, memory, amendment.content or memory.content)

    admission = Admission(actor, held.subject, [memory], [screened.vector])
    after = Reading.of(admission, memory, screened.findings)
    if after.verdict.action == Action.REFUSE or after.contest.lost:
        reasons = after.verdict.reasons if after.verdict.action == Action.REFUSE else ["outdated"]
        why = explain_all(reasons)
        raise Invalid("content", _("This cannot be kept. %(why)s") % {"why": why}, code="refused")
    if "content" in changed:
        memory.reasons = after.verdict.reasons
        if "category" not in changed:
            memory.category = after.verdict.category
    else:
        memory.reasons = list(dict.fromkeys([*memory.reasons, *after.verdict.reasons]))
    if "lifetime_days" in changed:
        case.lifetime_days = _shorter_lifetime(
            admission.policy, memory.category, amendment.lifetime_days or 0
        )

    admission.start_lifetime(memory)
    admission.changes.reworded(memory)
    case.version, case.approvers, case.skipped_by = case.version + 1, [], []
    case.category, case.deadline = memory.category, deadline_of(memory)
    case.reasons = list(dict.fromkeys([*case.reasons, *memory.reasons]))
    case.approvals_needed = max(case.approvals_needed, approvals_for(after.verdict.action))
    admission.changes.note("case.edited", case.id, memory=memory.id, changed=changed, version=case.version)
    return after


def _chosen_category(policy: Policy, wanted: str, screened: Screened) -> str:
    """A reviewer may overrule what screening suspects, but not what it is sure of."""
    verdict = policy.judge(wanted, [finding for finding in screened.findings if finding.certain])
    if wanted in NOT_FOR_FACTS or policy.rules[wanted].action == Action.REFUSE:
        raise Invalid("category", _("Choose a category in which facts are kept"))
    if policy.rules[verdict.category].action != policy.rules[wanted].action:
        raise Invalid(
            "category",
            _("%(why)s Edit that out to file it here.") % {"why": explain(verdict.category)},
            code="screened",
        )
    return wanted


def _shorter_lifetime(policy: Policy, category: str, days: int) -> int:
    if days > (longest := policy.rules[category].lifetime_days or 0):
        raise Invalid("lifetime_days", _("This category allows at most %(days)s days") % {"days": longest})
    return days
