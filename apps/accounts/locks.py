"""Locks that last until the transaction ends. One subject's is taken by `subjects.changing_subject`."""

from collections.abc import Collection
from uuid import UUID

from apps.accounts.actors import Actor
from apps.accounts.models import Subject, Tenant


def lock_tenant(actor: Actor) -> Tenant:
    """Changes to what a whole tenant shares take turns. Gives its row as it is now."""
    return Tenant.objects.select_for_update(no_key=True).get(id=actor.tenant_id)


def lock_subjects(subject_ids: Collection[UUID]) -> None:
    """In the order of their ids, so that two callers cannot deadlock."""
    list(Subject.objects.filter(id__in=subject_ids).order_by("id").select_for_update(no_key=True))
