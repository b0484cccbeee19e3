"""How a held write stands now: the policy, the subject's wishes and their other memories may have changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.accounts.actors import Actor
from apps.core.errors import Stale
from apps.gate.admission import Admission
from apps.gate.rivals import Contest
from apps.gate.waiting import earlier_findings
from apps.policy.models import Action
from apps.policy.screening import Finding
from apps.policy.verdicts import Verdict
from apps.records.models import Memory, Standing
from apps.review.access import Held

_OBSTACLES = {
    "memory_off": gettext_lazy("The subject has switched memory off. The case waits until it is back on."),
    "topic_off": gettext_lazy("The subject has switched this topic off. The case waits until it is back on."),
    "blocked_topic": gettext_lazy("The subject has since asked that this topic is never kept."),
    "deleted_before": gettext_lazy("The subject has since deleted the same fact."),
    "outdated": gettext_lazy("The subject has since corrected this: a newer value is remembered."),
}
_REVERSIBLE = ("memory_off", "topic_off")


@dataclass(frozen=True, slots=True)
class Reading:
    admission: Admission
    verdict: Verdict
    contest: Contest

    @classmethod
    def of(cls, admission: Admission, memory: Memory, findings: Sequence[Finding]) -> Reading:
        # A deletion that still stands came after the write, so it wins whoever the writer was.
        verdict = admission.judge(memory, findings, Standing.REPLAYED)
        return cls(admission, verdict, admission.rivals.contest(memory))

    def obstacle(self) -> Stale | None:
        """What the subject has done since that rules out any decision."""
        if self.verdict.action == Action.REFUSE and self.verdict.reasons[0] in _OBSTACLES:
            code = self.verdict.reasons[0]
        elif self.contest.lost:
            code = "outdated"
        else:
            return None
        return Stale(str(_OBSTACLES[code]), code=code)

    @property
    def is_moot(self) -> bool:
        obstacle = self.obstacle()
        return obstacle is not None and obstacle.code not in _REVERSIBLE

    @staticmethod
    def refused_by_policy() -> Stale:
        return Stale(
            _("The policy now refuses this kind of information. Reject it, or edit that part out."),
            code="refused_by_policy",
        )


def read_again(actor: Actor, held: Held) -> Reading:
    admission = Admission.of_stored(actor, held.subject, [held.memory])
    return Reading.of(admission, held.memory, earlier_findings(held.memory, admission.policy))
