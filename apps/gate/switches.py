"""A subject's own settings."""

from typing import Annotated, Any

from pydantic import Field

from apps.accounts.actors import Actor, ActorKind, Can
from apps.accounts.models import Subject
from apps.accounts.subjects import Who, changing_subject, reading_subject
from apps.audit.events import record
from apps.core.errors import Invalid
from apps.core.inputs import IS_PROSE, Input, Name
from apps.policy.verdicts import Policy
from apps.records.access import memories_of
from apps.records.deletion import remove_derived
from apps.records.forgetting import resting_on
from apps.records.lifetimes import apply_lifetimes
from apps.records.quotes import Ended

MAX_BLOCKED_TOPICS = 50

Topic = Annotated[str, Field(min_length=1, max_length=100), IS_PROSE]


class Switches(Input):
    """In a change, a field that is left out stays as it is."""

    memory_enabled: bool = Field(
        True, description="When off, nothing is used or learned, and nothing is lost."
    )
    paused_categories: list[Name] = Field([], max_length=200, description="Categories that are switched off.")
    blocked_topics: list[Topic] = Field(
        [], max_length=MAX_BLOCKED_TOPICS, description="Topics never to keep, in plain words."
    )
    max_lifetime_days: int | None = Field(
        None, ge=1, le=36_500, description="Shortens every category's lifetime."
    )


def switches_of(subject: Subject | None) -> Switches:
    values = {name: getattr(subject, name) for name in Switches.model_fields} if subject else {}
    return Switches.model_construct(**values)


def read_switches(actor: Actor, who: Who) -> Switches:
    actor.require(Can.READ)
    with reading_subject(actor, who) as subject:
        return _shown_to(actor, subject)


def change_switches(actor: Actor, who: Who, change: Switches) -> Switches:
    actor.require(Can.SWITCH)
    wanted: dict[str, Any] = {
        name: list(dict.fromkeys(value)) if isinstance(value, list) else value
        for name, value in change.model_dump(exclude_unset=True).items()
    }
    with changing_subject(actor, who, create=True) as subject:
        if not set(change.paused_categories) <= Policy(actor.tenant).rules.keys():
            raise Invalid("paused_categories", "Use the slugs of the tenant's categories")
        changed = [name for name, value in wanted.items() if getattr(subject, name) != value]
        for name in changed:
            setattr(subject, name, wanted[name])
        if changed:
            subject.save(update_fields=changed)
            codes = switches_of(subject).model_dump(exclude={"blocked_topics"})
            record(actor, "subject.switched", subject.id, changed=changed, **codes)
        if "paused_categories" in changed:
            switched_off = memories_of(subject).filter(category__in=subject.paused_categories)
            remove_derived(actor, resting_on([Ended.of(memory) for memory in switched_off]))
        if "max_lifetime_days" in changed:
            apply_lifetimes([subject.id])
        return _shown_to(actor, subject)


def _shown_to(actor: Actor, subject: Subject | None) -> Switches:
    """What somebody never wants remembered is itself personal: it is not for a model, or a write-only key."""
    switches = switches_of(subject)
    if Can.READ not in actor.rights or actor.kind is ActorKind.SUBJECT_TOKEN:
        switches.blocked_topics = []
    return switches
