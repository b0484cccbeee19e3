"""Creates a tenant together with its first admin."""

from django.db import transaction
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can, as_system
from apps.accounts.models import Role, Tenant, User
from apps.accounts.setup import use_setup_token
from apps.accounts.staff import add_member
from apps.audit.events import record
from apps.core.errors import Stale
from apps.core.scope import system_scope
from apps.policy.tenants import create_tenant


def existing_tenants() -> list[Tenant]:
    with system_scope():
        return list(Tenant.objects.filter(demo=False).order_by("name"))


def create_first_admin(
    token: str, email: str, password: str, name: str, *, personal: bool
) -> tuple[User, Tenant]:
    """The admin also gets every tenant made by command so far. `name` may be one of those."""
    with system_scope():
        if not use_setup_token(token):
            raise Stale(_("This link has been used."))
        user = User.objects.create_user(email, password)
        tenants = {tenant.name: tenant for tenant in existing_tenants()}
        chosen = tenants.pop(name, None) or create_tenant(name, personal=personal)
        if chosen.personal != personal:
            chosen.personal = personal
            chosen.save(update_fields=["personal"])
            record(as_system(chosen), "tenant.changed", object_id=chosen.id, fields=["personal"])
        add_member(as_system(chosen), user, Role.ADMIN, is_subject=personal)
        for tenant in tenants.values():
            add_member(as_system(tenant), user, Role.ADMIN)
    return user, chosen


@transaction.atomic
def found_tenant(
    actor: Actor, user: User, name: str, *, personal: bool = False, demo: bool = False
) -> Tenant:
    """An admin of one tenant may start another."""
    actor.require(Can.MANAGE)
    tenant = create_tenant(name, personal=personal, demo=demo)
    add_member(as_system(tenant), user, Role.ADMIN, is_subject=personal)
    return tenant
