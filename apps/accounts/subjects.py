"""The one way to a subject's data."""

import hmac
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor
from apps.accounts.models import Subject, Tenant
from apps.core import sql
from apps.core.errors import Invalid, NotFound
from apps.core.scope import select_and_narrow, subject_scope, tenant_scope

# The app's own id for a subject; ours; or None for the subject that the actor is confined to.
type Who = str | UUID | None


def keyed_digest(tenant: Tenant, *parts: str | bytes) -> bytes:
    """Lets a text be recognised again without keeping it."""
    encoded = [part.encode() if isinstance(part, str) else part for part in parts]
    message = b"".join(len(part).to_bytes(4) + part for part in encoded)
    return hmac.digest(bytes(tenant.digest_key), message, "sha256")[:16]


@contextmanager
def reading_subject(actor: Actor, who: Who) -> Iterator[Subject | None]:
    """A transaction that sees only this subject's rows.

    For an unknown subject it gives None, and stays the tenant's: the request's own row is about nobody.
    """
    with _scope_of(actor):
        yield _find(actor, who, lock=False)


@contextmanager
def changing_subject(actor: Actor, who: Who, *, create: bool = False) -> Iterator[Subject]:
    """The same, holding the subject's lock: changes to a subject take turns. Take it before any other."""
    with _scope_of(actor):
        subject = _find(actor, who, lock=True)
        # A loop, because an erasure can remove the row that we were waiting for.
        while subject is None and create and isinstance(who, str):
            Subject.objects.bulk_create([new_subject(actor.tenant, who)], ignore_conflicts=True)
            subject = _find(actor, who, lock=True)
        if subject is None:
            raise not_found()
        if create and isinstance(who, str) and not subject.external_id:
            subject.external_id, subject.created_at = who, timezone.now()
            subject.save(update_fields=["external_id", "created_at"])
        yield subject


def lock_subject(subject: Subject) -> bool:
    """For a reader that turns out to have something to write. False if the subject has been erased since."""
    return bool(sql.rows("SELECT 1 FROM accounts_subject WHERE id = %s FOR NO KEY UPDATE", [subject.id]))


def not_found() -> NotFound:
    """One answer for what does not exist and for what is somebody else's."""
    return NotFound(_("There is no such memory or subject."))


def new_subject(tenant: Tenant, external_id: str) -> Subject:
    return Subject(tenant=tenant, external_id=external_id, digest=keyed_digest(tenant, external_id))


def _scope_of(actor: Actor) -> AbstractContextManager[None]:
    return (
        subject_scope(actor.tenant_id, actor.subject_id)
        if actor.subject_id
        else tenant_scope(actor.tenant_id)
    )


def _find(actor: Actor, who: Who, *, lock: bool) -> Subject | None:
    who = actor.subject_id if who is None else who
    if who is None:
        raise Invalid("subject", "Field required")
    column, value = ("digest", keyed_digest(actor.tenant, who)) if isinstance(who, str) else ("id", who)
    locking = "FOR NO KEY UPDATE" if lock else ""
    found = select_and_narrow(
        Subject, f"WHERE tenant_id = %s AND {column} = %s {locking}", [actor.tenant_id, value]
    )
    if found is None and actor.subject_id:
        raise NotFound(_("This credential is for another subject."), code="other_subject")
    return found
