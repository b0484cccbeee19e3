from django.db import IntegrityError

from apps.accounts.actors import as_system
from apps.accounts.models import Tenant
from apps.accounts.tenant_settings import name_taken
from apps.audit.events import record
from apps.core.inputs import Input, Name, checked
from apps.core.scope import tenant_scope
from apps.policy.defaults import DEFAULT_CATEGORIES
from apps.policy.models import Category


class _Naming(Input):
    name: Name


def create_tenant(name: str, *, personal: bool = False, demo: bool = False) -> Tenant:
    """A new tenant with the default policy."""
    tenant = Tenant(name=checked(_Naming, {"name": name}).name, personal=personal, demo=demo)
    try:
        with tenant_scope(tenant.id):
            tenant.save(force_insert=True)
            add_default_policy(tenant)
            record(as_system(tenant), "tenant.created", object_id=tenant.id)
    except IntegrityError:
        raise name_taken() from None
    return tenant


def add_default_policy(tenant: Tenant) -> None:
    Category.objects.bulk_create(
        Category(tenant=tenant, **default._asdict()) for default in DEFAULT_CATEGORIES
    )
