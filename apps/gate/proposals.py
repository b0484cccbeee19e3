"""What goes into the gate, and what comes out."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import Enum, StrEnum
from typing import Annotated
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import AfterValidator, Discriminator, Field, Tag

from apps.core.errors import Problem
from apps.core.inputs import IS_PROSE, Input, Moment, Name, OutsideId, Share, SmallJson
from apps.policy.reasons import explain_all
from apps.records.models import Memory, SourceKind

MAX_CONTENT = 2_000
MAX_BATCH = 1_000
CLOCK_TOLERANCE = timedelta(days=1)


def not_after_now(moment: datetime) -> datetime:
    # Later beats earlier, so a value dated ahead could not be replaced until then.
    now = timezone.now()
    if moment > now + CLOCK_TOLERANCE:
        raise ValueError("Input should not be in the future")
    return min(moment, now)


def _still_ahead(moment: datetime) -> datetime:
    if moment <= timezone.now():
        raise ValueError("Input should be in the future")
    return moment


Content = Annotated[str, Field(min_length=1, max_length=MAX_CONTENT), IS_PROSE]
Observed = Annotated[Moment, AfterValidator(not_after_now)]
Expiry = Annotated[Moment, AfterValidator(_still_ahead)]
# Told apart first, or a list that is too long would be refused for not being an id.
OneOrMoreIds = Annotated[
    Annotated[UUID, Tag("id")] | Annotated[list[UUID], Field(max_length=20), Tag("list")],
    Discriminator(lambda value: "list" if isinstance(value, list) else "id"),
]


class Source(Input):
    kind: SourceKind
    id: OutsideId


class Proposal(Input):
    subject: OutsideId | None = Field(None, description="Required, except with a subject token.")
    content: Content
    category: Name
    source: Source
    key: Name | None = Field(
        None, description="Names a single-valued attribute: one live value in each scope."
    )
    scope: Name | None = None
    confidence: Share | None = None
    importance: Share | None = None
    confirmed: bool | None = Field(None, description="True by default for the sources `user` and `app`.")
    observed_at: Observed | None = None
    expires_at: Expiry | None = None
    supersedes: OneOrMoreIds | None = None
    metadata: SmallJson | None = None


class ImportedProposal(Proposal):
    paused: bool = False  # It arrives paused, so that it is not in use even for a moment.


class Origin(Enum):
    DIRECT = "direct"
    DERIVED = "derived"  # extraction, summaries and reflection
    IMPORT = "import"
    BULK_IMPORT = "bulk_import"  # its held rows lie dormant until their subject is next active


class Outcome(StrEnum):
    SAVED = "saved"
    DUPLICATE = "duplicate"
    QUEUED = "queued"
    NEEDS_CONFIRMATION = "needs_confirmation"
    REJECTED = "rejected"
    INVALID = "invalid"


@dataclass(slots=True)
class Answer:
    outcome: Outcome
    memory: Memory | None = None
    reasons: list[str] = field(default_factory=list)
    superseded: list[UUID] = field(default_factory=list)
    conflicts: list[UUID] = field(default_factory=list)
    problem: Problem | None = None  # what made it invalid

    @property
    def message(self) -> str:
        """A sentence that an assistant can repeat."""
        if self.problem:
            return self.problem.detail
        opening = {
            Outcome.SAVED: _("Remembered."),
            Outcome.DUPLICATE: _("That was already remembered."),
            Outcome.QUEUED: _("Not remembered yet: a reviewer has to approve it first."),
            Outcome.NEEDS_CONFIRMATION: _("Not remembered yet: please confirm that it should be kept."),
            Outcome.REJECTED: _("Not remembered."),
        }[self.outcome]
        sentences = [opening, explain_all(self.reasons)]
        if self.superseded:
            sentences.append(_("It replaces what was remembered before."))
        elif self.conflicts and self.outcome is Outcome.SAVED:
            sentences.append(_("It may conflict with something remembered before."))
        return " ".join(filter(None, sentences))


def invalid(problem: Problem) -> Answer:
    return Answer(Outcome.INVALID, reasons=[problem.code], problem=problem)
