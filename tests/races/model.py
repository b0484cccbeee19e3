"""What one subject's memory should be, as plainly as the rules can be written."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.utils import timezone

from tests.review.desk import ASTHMA

LIFETIMES = {"preference": timedelta(365), "interest": timedelta(180), "health": timedelta(365)}
TIME_TO_ANSWER = timedelta(14)
LIVE, HELD = ("active", "paused"), ("queued", "needs_confirmation")


@dataclass(eq=False)
class Fact:
    text: str
    category: str
    key: str | None
    id: str = ""
    state: str = "ended"
    resumes_as: str = "active"
    observed: datetime = field(default_factory=timezone.now)
    expires: datetime = field(default_factory=timezone.now)
    lapses: datetime = field(default_factory=timezone.now)

    def now_in(self, *states):
        return self.state in states and self.expires > timezone.now()

    def renew(self):
        self.expires = timezone.now() + LIFETIMES[self.category]

    def hold(self, outcome):
        self.state, self.lapses = outcome, timezone.now() + TIME_TO_ANSWER
        return outcome


class Person:
    """Each step gives the outcome that the API should answer with, or the status of its refusal."""

    def __init__(self, name):
        self.name, self.on, self.facts = name, True, []

    def having(self, *states):
        return [fact for fact in self.facts if fact.now_in(*states)]

    def usable(self):
        return self.having("active") if self.on else []

    def propose(self, new, *, by_a_tool):
        """Also gives the facts that the answer may name."""
        if not self.on:
            return "rejected", []
        if twins := self._twins(new, *LIVE):
            if not by_a_tool:
                twins[0].observed = new.observed
                twins[0].renew()
            return "duplicate", twins
        if twins := self._twins(new, *HELD):
            return None, twins  # whichever of them is named repeats its outcome
        self.facts.append(new)
        return self._admit(new, ask=by_a_tool), [new]

    def edit(self, fact, text):
        if not fact.now_in(*LIVE, *HELD):
            return 409
        if text == fact.text:
            return fact.state if fact.state in HELD else "duplicate"
        if not self.on:
            return "rejected"
        fact.text, fact.observed = text, timezone.now()
        if self._merges(fact):
            return "duplicate"
        if fact.state in LIVE:
            fact.resumes_as = fact.state
        return self._admit(fact, ask=False)

    def confirm(self, fact):
        if not fact.now_in(*LIVE, "needs_confirmation"):
            return 409
        if fact.state in LIVE:
            fact.renew()
            return "saved"
        if not self.on:
            return "rejected"
        return "duplicate" if self._merges(fact) else self._use(fact)

    def decide(self, fact, *, approve):
        if not (self.on and fact.now_in("queued") and fact.lapses > timezone.now()):
            return 409
        outdone = any(holder.observed > fact.observed for holder in self._holders(fact))
        if outdone or not approve:
            fact.state = "ended"
            return 409 if outdone else "rejected"
        if not self._merges(fact):
            self._use(fact)
        return "approved"

    def sweep(self):
        for fact in self.having(*HELD):
            if fact.lapses <= timezone.now():
                fact.state = "ended"

    def _admit(self, fact, *, ask):
        if fact.text == ASTHMA:
            fact.category = "health"
        fact.renew()
        if fact.category == "health":
            return fact.hold("queued")
        return fact.hold("needs_confirmation") if ask else self._use(fact)

    def _use(self, fact):
        for holder in self._holders(fact):
            holder.state = "ended"
        fact.state = fact.resumes_as
        fact.renew()
        return "saved"

    def _merges(self, fact):
        if self._twins(fact, *LIVE):
            fact.state = "ended"
        return fact.state == "ended"

    def _twins(self, fact, *states):
        same = (fact.text, fact.key)
        return [each for each in self.having(*states) if each is not fact and (each.text, each.key) == same]

    def _holders(self, fact):
        return [each for each in self.having(*LIVE) if each is not fact and fact.key and each.key == fact.key]
