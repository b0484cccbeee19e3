"""Single-use links that let one email address join a tenant."""

from datetime import timedelta
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can, as_staff
from apps.accounts.authentication import new_secret, secret_digest
from apps.accounts.models import Invitation, Membership, User
from apps.accounts.staff import check_role, lock_staff
from apps.audit.events import record
from apps.core.errors import Forbidden, Invalid, NotFound, Stale
from apps.core.scope import system_scope, tenant_scope

INVITATION_LIFETIME = timedelta(days=7)


def invite(actor: Actor, email: str, role: str) -> tuple[Invitation, str]:
    """Gives the invitation and the secret of its link. An earlier link for the same address stops working."""
    check_role(role)
    email = _checked_email(email)
    secret = new_secret()
    with tenant_scope(actor.tenant_id):
        lock_staff(actor)
        if actor.tenant.demo:
            raise Forbidden(_("A demo is yours alone. Invite people to one of your own tenants."))
        if Membership.objects.filter(user__email=email).exists():
            raise Invalid("email", _("This person is on the staff already"))
        Invitation.objects.filter(email=email).delete()
        invitation = Invitation.objects.create(
            tenant=actor.tenant,
            digest=secret_digest(secret),
            email=email,
            role=role,
            invited_by_id=actor.person,
            expires_at=timezone.now() + INVITATION_LIFETIME,
        )
        record(actor, "invitation.created", object_id=invitation.id, role=role)
    return invitation, secret


def withdraw_invitation(actor: Actor, invitation_id: UUID) -> None:
    actor.require(Can.MANAGE)
    with tenant_scope(actor.tenant_id):
        if not Invitation.objects.filter(id=invitation_id).delete()[0]:
            raise NotFound(_("There is no such invitation. It may have been accepted."))
        record(actor, "invitation.withdrawn", object_id=invitation_id)


def find_invitation(secret: str) -> Invitation | None:
    with system_scope():
        return _open_invitations().filter(digest=secret_digest(secret)).first()


def invitations_for(email: str) -> list[Invitation]:
    with system_scope():
        return list(_open_invitations().filter(email=email))


def accept_invitation(invitation: Invitation, user: User) -> None:
    if user.email != invitation.email:
        raise Forbidden(_("This invitation is for another email address."))
    with tenant_scope(invitation.tenant_id):
        if not _open_invitations().filter(id=invitation.id).delete()[0]:
            raise Stale(_("This invitation no longer works."))
        member, _new = Membership.objects.get_or_create(
            tenant=invitation.tenant, user=user, defaults={"role": invitation.role}
        )
        record(
            as_staff(invitation.tenant, member),
            "invitation.accepted",
            object_id=invitation.id,
            role=member.role,
        )


def accept_as_new_user(invitation: Invitation, password: str | None) -> User:
    """A link never sets the password of an account that exists: any tenant's admin can make one."""
    try:
        with tenant_scope(invitation.tenant_id):
            user = User.objects.create_user(invitation.email, password)
            accept_invitation(invitation, user)
    except IntegrityError:
        raise Stale(_("This email address has an account. Sign in to accept the invitation.")) from None
    return user


def _open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now()).select_related("tenant")


def _checked_email(email: str) -> str:
    try:
        return str(Invitation._meta.get_field("email").clean(email.strip().lower(), None))
    except ValidationError:
        raise Invalid("email", _("Enter a valid email address")) from None
