"""Replays what concerns a whole tenant: staff, API keys, endpoints, policy and documents."""

from datetime import datetime

from allauth.mfa.models import Authenticator

from apps.accounts import staff
from apps.accounts.api_keys import revoke_api_key
from apps.accounts.models import ApiKey, Invitation, Membership, User
from apps.audit.events import record
from apps.audit.outbox.models import Endpoint
from apps.core.errors import Stale
from apps.core.inventory import holdings
from apps.documents.library import delete_document
from apps.documents.models import Document
from apps.retention.backup.entries import Entry, Handler
from apps.retention.categories import CategoryChange, change_category
from apps.webhooks.endpoints import remove_endpoint, rotate_secret

NO_ADMIN = "tenant(s) lost their last admin, whose successor is not in the backup: run `invite`"
NO_PASSWORD = "staff password(s) had been changed and no longer work: run `changepassword EMAIL`"


def _revoke_key(entry: Entry) -> None:
    revoke_api_key(entry.actor, entry.object_id)


def _retire_key(entry: Entry) -> None:
    ends = entry.details["expires_at"]
    if ApiKey.objects.filter(id=entry.object_id, expires_at=None).update(
        expires_at=datetime.fromisoformat(ends)
    ):
        record(entry.actor, "api_key.rotated", object_id=entry.object_id, expires_at=ends)
        entry.notes["API key(s) had been rotated, and their successors are lost: create new ones"] += 1


def _remove_member(entry: Entry) -> None:
    if member := Membership.objects.filter(user=entry.object_id).first():
        try:
            staff.remove_member(entry.actor, member.id, revoke_keys=False)
        except Stale:
            record(entry.actor, "staff.removed", object_id=member.user_id, role=member.role)
            member.delete()
            entry.notes[NO_ADMIN] += 1


def _change_role(entry: Entry) -> None:
    if member := Membership.objects.filter(user=entry.object_id).first():
        role = entry.details["role"]
        try:
            staff.change_role(entry.actor, member.id, role)
        except Stale:
            record(
                entry.actor, "staff.role_changed", object_id=member.user_id, role=role, previous=member.role
            )
            Membership.objects.filter(id=member.id).update(role=role)
            entry.notes[NO_ADMIN] += 1


def _drop_invitation(entry: Entry) -> None:
    if Invitation.objects.filter(id=entry.object_id).delete()[0]:
        record(entry.actor, "invitation.withdrawn", object_id=entry.object_id)


def _void_password(entry: Entry) -> None:
    user = User.objects.filter(id=entry.object_id).first()
    if user and user.has_usable_password():
        user.set_unusable_password()
        user.save(update_fields=["password"])
        record(entry.actor, "staff.password_changed", object_id=user.id)
        entry.notes[NO_PASSWORD] += 1


def _drop_second_factors(entry: Entry) -> None:
    if Authenticator.objects.filter(user=entry.object_id).delete()[0]:
        record(entry.actor, "staff.mfa_removed", object_id=entry.object_id)
        entry.notes["staff member(s) had removed a second factor, and must set one up again"] += 1


def _drop_recovery_codes(entry: Entry) -> None:
    codes = Authenticator.objects.filter(user=entry.object_id, type=Authenticator.Type.RECOVERY_CODES)
    if codes.delete()[0]:
        record(entry.actor, "staff.recovery_codes_renewed", object_id=entry.object_id)
        entry.notes["staff member(s) had renewed their recovery codes, and must do so again"] += 1


def _remove_endpoint(entry: Entry) -> None:
    remove_endpoint(entry.actor, entry.object_id)


def _void_secret(entry: Entry) -> None:
    rotate_secret(entry.actor, entry.object_id)
    Endpoint.objects.filter(id=entry.object_id).update(old_secret="", old_secret_until=None, enabled=False)
    entry.notes["webhook secret(s) had been rotated: rotate them again, and resume their endpoints"] += 1


def _change_category(entry: Entry) -> None:
    """What a shorter lifetime ended must not live again."""
    change_category(entry.actor, entry.details["category"], CategoryChange(**entry.details["after"]))


def _delete_document(entry: Entry) -> None:
    if version := Document.objects.filter(id__in=entry.details["versions"]).first():
        delete_document(entry.actor, version.name)


def _delete_row(store: str, row_id: object) -> bool:
    """For the apps above this one, whose tables it knows only from the inventory."""
    (holding,) = (each for each in holdings() if each.store == store)
    return bool(holding.model._base_manager.filter(pk=row_id).delete()[0])


def _delete_note(entry: Entry) -> None:
    if _delete_row("incident_notes", entry.details["note"]):
        record(entry.actor, "incident.note_deleted", None, entry.object_id, **entry.details)


def _delete_golden_case(entry: Entry) -> None:
    if _delete_row("golden_cases", entry.object_id):
        record(entry.actor, "golden_case.deleted", None, entry.object_id)


HANDLERS: dict[str, Handler] = {
    "api_key.revoked": _revoke_key,
    "api_key.rotated": _retire_key,
    "staff.removed": _remove_member,
    "staff.role_changed": _change_role,
    "staff.password_changed": _void_password,
    "staff.password_reset": _void_password,
    "staff.mfa_removed": _drop_second_factors,
    "staff.recovery_codes_renewed": _drop_recovery_codes,
    "invitation.withdrawn": _drop_invitation,
    "invitation.accepted": _drop_invitation,
    "webhook.removed": _remove_endpoint,
    "webhook.rotated": _void_secret,
    "document.deleted": _delete_document,
    "incident.note_deleted": _delete_note,
    "golden_case.deleted": _delete_golden_case,
    "category.changed": _change_category,
}
