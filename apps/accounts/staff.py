"""Who belongs to a tenant, and in which role."""

from uuid import UUID

from allauth.usersessions.models import UserSession
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can, as_system
from apps.accounts.api_keys import revoke_api_key, working_keys
from apps.accounts.locks import lock_tenant
from apps.accounts.models import ApiKey, Invitation, Membership, Permission, Role, User
from apps.audit.events import record
from apps.core.errors import Forbidden, Invalid, NotFound, Stale
from apps.core.scope import system_scope, tenant_scope


def memberships_of(user: User) -> list[Membership]:
    with system_scope():
        mine = Membership.objects.filter(user=user).select_related("tenant")
        return list(mine.order_by("tenant__demo", "tenant__name"))


def get_member(actor: Actor, membership_id: UUID) -> Membership:
    actor.require(Can.MANAGE)
    member = Membership.objects.select_related("user").filter(tenant=actor.tenant, id=membership_id).first()
    if member is None:
        raise NotFound(_("There is no such staff member."))
    return member


def keys_made_by(member: Membership) -> QuerySet[ApiKey]:
    return working_keys(member.tenant_id).filter(created_by=member.user_id).order_by("created_at")


def add_member(actor: Actor, user: User, role: str, *, is_subject: bool = False) -> Membership:
    actor.require(Can.MANAGE)
    with tenant_scope(actor.tenant_id):
        member = Membership.objects.create(tenant=actor.tenant, user=user, role=role, is_subject=is_subject)
        record(actor, "staff.added", object_id=user.id, role=role)
    return member


def change_role(actor: Actor, membership_id: UUID, role: str) -> None:
    check_role(role)
    with tenant_scope(actor.tenant_id):
        lock_staff(actor)
        member = get_member(actor, membership_id)
        if member.role == role:
            return
        _refuse_last_admin(member)
        record(actor, "staff.role_changed", object_id=member.user_id, role=role, previous=member.role)
        member.role = role
        member.save(update_fields=["role"])
        if role == Role.PRIVACY_OFFICER:
            _revoke_keys(actor, member, every_key=False)
        _end_admin_privileges(member)


def remove_member(actor: Actor, membership_id: UUID, *, revoke_keys: bool) -> None:
    """API keys that review in the member's name always go. Their other keys go with `revoke_keys`."""
    with tenant_scope(actor.tenant_id):
        lock_staff(actor)
        member = get_member(actor, membership_id)
        _refuse_last_admin(member)
        _remove(actor, member, every_key=revoke_keys)
        _end_admin_privileges(member)


def sign_out(actor: Actor, membership_id: UUID) -> None:
    """Ends every sign-in of the member's account, which also serves their other tenants."""
    with tenant_scope(actor.tenant_id):
        member = get_member(actor, membership_id)
        sessions = list(UserSession.objects.filter(user=member.user_id))
        for session in sessions:
            session.end()
        record(actor, "staff.signed_out_by_admin", object_id=member.user_id, sessions=len(sessions))


def check_role(role: str) -> None:
    if role not in Role.values:
        raise Invalid("role", _("Choose one of %(roles)s") % {"roles": ", ".join(Role.values)})


def lock_staff(actor: Actor) -> None:
    """Changes to one tenant's staff take turns, and an admin who lost the role meanwhile changes nothing."""
    actor.require(Can.MANAGE)
    lock_tenant(actor)
    if actor.person and not _admins(actor.tenant_id).filter(user=actor.person).exists():
        raise Forbidden(_("You are no longer an admin here."))


def _admins(tenant_id: UUID) -> QuerySet[Membership]:
    return Membership.objects.filter(tenant=tenant_id, role=Role.ADMIN, user__is_active=True)


def _refuse_last_admin(member: Membership) -> None:
    if member.role == Role.ADMIN and not _admins(member.tenant_id).exclude(id=member.id).exists():
        raise Stale(_("A tenant needs an admin. Make somebody else an admin first."), code="last_admin")


def _remove(actor: Actor, member: Membership, *, every_key: bool) -> None:
    _revoke_keys(actor, member, every_key=every_key)
    record(actor, "staff.removed", object_id=member.user_id, role=member.role)
    member.delete()


def _revoke_keys(actor: Actor, member: Membership, *, every_key: bool) -> None:
    for key in keys_made_by(member):
        if every_key or Permission.REVIEW in key.permissions:
            revoke_api_key(actor, key.id)


def _end_admin_privileges(member: Membership) -> None:
    """A former admin could otherwise return through a link of their own, or stay an admin in their demo."""
    if _admins(member.tenant_id).filter(user=member.user_id).exists():
        return
    Invitation.objects.filter(tenant=member.tenant_id, invited_by=member.user_id).delete()
    remaining = memberships_of(member.user)
    if not any(each.role == Role.ADMIN and not each.tenant.demo for each in remaining):
        for demo in (each for each in remaining if each.tenant.demo):
            with tenant_scope(demo.tenant_id):
                _remove(as_system(demo.tenant), demo, every_key=True)
