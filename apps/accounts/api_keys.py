from collections.abc import Collection
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can
from apps.accounts.authentication import API_KEY_PREFIX, new_secret, secret_digest
from apps.accounts.models import ApiKey, Permission
from apps.audit.events import record
from apps.core.errors import Invalid, NotFound
from apps.core.scope import tenant_scope

DEFAULT_PERMISSIONS = (Permission.READ, Permission.WRITE, Permission.ERASE)


def create_api_key(
    actor: Actor, name: str = "", permissions: Collection[str] = DEFAULT_PERMISSIONS
) -> tuple[ApiKey, str]:
    """Gives the key and its secret, which is stored nowhere."""
    actor.require(Can.MANAGE)
    if not permissions or not set(permissions) <= set(Permission.values):
        raise Invalid("permissions", f"Choose one or more of {', '.join(Permission.values)}")
    secret = new_secret(API_KEY_PREFIX)
    with tenant_scope(actor.tenant_id):
        key = ApiKey.objects.create(
            tenant=actor.tenant,
            name=name,
            digest=secret_digest(secret),
            prefix=secret[:10],
            permissions=[value for value in Permission.values if value in permissions],
            created_by_id=actor.person,
        )
        record(actor, "api_key.created", object_id=key.id, permissions=key.permissions)
    return key, secret


def revoke_api_key(actor: Actor, key_id: UUID) -> None:
    """The subject tokens and panel links that the key minted stop working with it."""
    actor.require(Can.MANAGE)
    with tenant_scope(actor.tenant_id):
        if not ApiKey.objects.filter(id=key_id, revoked_at=None).update(revoked_at=timezone.now()):
            raise NotFound(_("There is no such API key."))
        record(actor, "api_key.revoked", object_id=key_id)
