"""Staff read a subject's text only after giving a reason, which the subject then sees."""

from dataclasses import replace
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can
from apps.accounts.models import StaffLook, Subject
from apps.accounts.subjects import Who, changing_subject, reading_subject
from apps.audit.events import record
from apps.core.errors import Invalid

LOOK_LIFETIME = timedelta(minutes=30)


def look_at(actor: Actor, who: Who, reason: str) -> Actor:
    """Records the reason, and gives the actor that may read this one subject."""
    actor.require(Can.EXPORT)
    if not reason.strip():
        raise Invalid("reason", _("Say why you need to look"))
    assert actor.id is not None
    with changing_subject(actor, who) as subject:
        look = StaffLook.objects.create(tenant=actor.tenant, subject=subject, user_id=actor.id, reason=reason)
        record(actor, "subject.looked_at", subject.id, look.id)
    return _reader_of(actor, subject)


def continue_look(actor: Actor, who: Who) -> Actor | None:
    """The same actor again, for as long as a reason given earlier holds."""
    actor.require(Can.EXPORT)
    with reading_subject(actor, who) as subject:
        recent = StaffLook.objects.filter(user=actor.id, at__gt=timezone.now() - LOOK_LIFETIME)
        return _reader_of(actor, subject) if subject and recent.filter(subject=subject).exists() else None


def _reader_of(actor: Actor, subject: Subject) -> Actor:
    # A privacy officer's reason covers an export; only an admin's covers browsing.
    rights = actor.rights | {Can.READ} if Can.MANAGE in actor.rights else actor.rights
    return replace(actor, rights=rights, subject_id=subject.id)
