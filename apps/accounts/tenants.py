"""Finds the tenant that a command names."""

import shlex

from apps.accounts.models import Tenant
from apps.core.errors import NotFound
from apps.core.scope import system_scope

MOST_SUGGESTED = 20


def tenant_named(name: str) -> Tenant:
    """Never creates one: a typo would put people's data where no app or admin looks."""
    with system_scope():
        tenants = Tenant.objects.filter(demo=False)
        if tenant := tenants.filter(name=name).first():
            return tenant
        known = ", ".join(tenants.order_by("name").values_list("name", flat=True)[:MOST_SUGGESTED]) or "none"
    raise NotFound(
        f"There is no tenant of that name. Tenants: {known}. "
        f"To create it, run: memory-console create_key --tenant={shlex.quote(name)}"
    )
