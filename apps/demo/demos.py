"""An admin's own demo tenant, in which they may take any role."""

from django.db import transaction
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can, as_system
from apps.accounts.api_keys import revoke_api_key, working_keys
from apps.accounts.locks import lock_tenant
from apps.accounts.models import Membership, Subject, Tenant, User
from apps.accounts.staff import check_role, memberships_of
from apps.accounts.subject_tokens import panel_entry
from apps.audit.events import record
from apps.audit.models import Request
from apps.core import sql
from apps.core.errors import NotFound
from apps.core.inventory import holdings
from apps.core.scope import tenant_scope
from apps.demo.seeding import seed
from apps.demo.story import MAYA
from apps.policy.founding import found_tenant
from apps.policy.tenants import add_default_policy
from apps.retention.erasure import erase_subject
from apps.retention.models import Receipt

NAME = "Wayfarer (demo)"


@transaction.atomic
def open_demo(actor: Actor, user: User) -> Tenant:
    """Creates it the first time."""
    actor.require(Can.MANAGE)
    User.objects.select_for_update(no_key=True).get(id=user.id)  # a double click makes one demo
    for membership in memberships_of(user):
        if membership.tenant.demo:
            return membership.tenant
    tenant = found_tenant(actor, user, NAME, demo=True)
    seed(tenant)
    return tenant


def take_role(actor: Actor, role: str) -> None:
    _require_demo(actor)
    check_role(role)
    with tenant_scope(actor.tenant_id):
        Membership.objects.filter(user=actor.id).update(role=role)
        record(actor, "demo.role_taken", object_id=actor.id, role=role)


def link_to_demo_subject(actor: Actor) -> str:
    _require_demo(actor)
    return panel_entry(actor.tenant, MAYA)


def reset_demo(actor: Actor) -> None:
    """Everything goes but the staff, the audit log and the receipts, and the story is played again."""
    _require_demo(actor)
    with tenant_scope(actor.tenant_id):
        tenant = lock_tenant(actor)
        # Erase and revoke first, so that a restore knows of it: somebody may have tried their own words.
        for subject_id in list(Subject.objects.exclude(external_id="").values_list("id", flat=True)):
            erase_subject(as_system(tenant), subject_id)
        for key in working_keys(tenant.id):
            revoke_api_key(as_system(tenant), key.id)
        for table in _tables_to_empty():
            sql.run(f"DELETE FROM {table} WHERE tenant_id = %s", [tenant.id])
        Tenant.objects.filter(id=tenant.id).update(name=NAME, app_url="", ranking={})
        add_default_policy(tenant)
        record(actor, "demo.reset", object_id=tenant.id)
        tenant.refresh_from_db()
        seed(tenant)


def _tables_to_empty() -> set[str]:
    models = {holding.model for holding in holdings() if holding.model._meta.app_label != "audit"}
    return {
        model._meta.db_table
        for model in models - {Membership, Receipt} | {Request}
        if any(field.column == "tenant_id" for field in model._meta.fields)
    }


def _require_demo(actor: Actor) -> None:
    if not actor.tenant.demo:
        raise NotFound(_("This tenant is not a demo."))
