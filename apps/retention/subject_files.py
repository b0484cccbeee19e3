"""What staff may see of one subject. Call these in the tenant's scope."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can
from apps.accounts.models import Subject
from apps.accounts.subjects import Who, reading_subject
from apps.core.errors import NotFound
from apps.records.models import Memory


def find_subject(actor: Actor, who: Who) -> Subject:
    actor.require(Can.EXPORT)
    with reading_subject(actor, who) as subject:
        if subject is None or not subject.external_id:
            raise NotFound(_("Nothing is held about this subject. They may have been erased."))
        return subject


def stored_memories(reader: Actor, subject: Subject) -> QuerySet[Memory]:
    """In any status, the latest first. `reader` comes from `staff_looks`."""
    reader.require(Can.READ)
    return Memory.objects.filter(subject=find_subject(reader, subject.id)).order_by("-created_at", "-id")
