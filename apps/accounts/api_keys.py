from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can
from apps.accounts.authentication import API_KEY_PREFIX, new_secret, secret_digest
from apps.accounts.models import ApiKey, Permission, SubjectToken
from apps.audit.events import record
from apps.core.errors import Forbidden, Invalid, NotFound, Stale
from apps.core.scope import tenant_scope

DEFAULT_PERMISSIONS = (Permission.READ, Permission.WRITE, Permission.ERASE)
MAX_OVERLAP = timedelta(days=7)


def working_keys(tenant_id: UUID) -> QuerySet[ApiKey]:
    unexpired = Q(expires_at=None) | Q(expires_at__gt=timezone.now())
    return ApiKey.objects.filter(unexpired, tenant=tenant_id, revoked_at=None)


def get_working_key(actor: Actor, key_id: UUID) -> ApiKey:
    """Locks the key. Call it inside a scope."""
    actor.require(Can.MANAGE)
    key = working_keys(actor.tenant_id).select_for_update(no_key=True).filter(id=key_id).first()
    if key is None:
        raise NotFound(_("There is no such API key, or it no longer works."))
    return key


def create_api_key(
    actor: Actor, name: str = "", permissions: Collection[str] = DEFAULT_PERMISSIONS
) -> tuple[ApiKey, str]:
    """Gives the key and its secret, which is stored nowhere."""
    actor.require(Can.MANAGE)
    if not permissions or not set(permissions) <= set(Permission.values):
        raise Invalid("permissions", f"Choose one or more of {', '.join(Permission.values)}")
    granted = [value for value in Permission.values if value in permissions]
    key = ApiKey(tenant=actor.tenant, name=name, permissions=granted, created_by_id=actor.person)
    with tenant_scope(actor.tenant_id):
        secret = _issue(key)
        record(actor, "api_key.created", object_id=key.id, permissions=key.permissions)
    return key, secret


def revoke_api_key(actor: Actor, key_id: UUID) -> None:
    """The subject tokens and panel links that the key minted stop working with it."""
    actor.require(Can.MANAGE)
    with tenant_scope(actor.tenant_id):
        if not ApiKey.objects.filter(id=key_id, revoked_at=None).update(revoked_at=timezone.now()):
            raise NotFound(_("There is no such API key."))
        record(actor, "api_key.revoked", object_id=key_id)


def rotate_api_key(actor: Actor, key_id: UUID, overlap: timedelta = timedelta()) -> tuple[ApiKey, str]:
    """A new secret for the same permissions and person. The old one works until the overlap ends."""
    if not timedelta() <= overlap <= MAX_OVERLAP:
        raise Invalid("overlap", _("Choose at most %(days)d days") % {"days": MAX_OVERLAP.days})
    with tenant_scope(actor.tenant_id):
        old = get_working_key(actor, key_id)
        check_rotation(actor, old)
        new = ApiKey(
            tenant=actor.tenant,
            name=old.name,
            permissions=old.permissions,
            created_by_id=old.created_by_id,
            original_id=old.original_id or old.id,
        )
        secret = _issue(new)
        SubjectToken.objects.filter(api_key=old).update(api_key=new)
        old.expires_at = timezone.now() + overlap
        old.save(update_fields=["expires_at"])
        record(
            actor,
            "api_key.rotated",
            object_id=old.id,
            successor=new.id,
            expires_at=old.expires_at.isoformat(),
        )
    return new, secret


def check_rotation(actor: Actor, key: ApiKey) -> None:
    if key.expires_at:
        raise Stale(_("This API key has been rotated already. Rotate its successor instead."))
    if Permission.REVIEW in key.permissions and key.created_by_id not in (None, actor.person):
        raise Forbidden(
            _("This API key reviews in its maker's name, so only they can rotate it. You can revoke it.")
        )


def _issue(key: ApiKey) -> str:
    secret = new_secret(API_KEY_PREFIX)
    key.digest, key.prefix = secret_digest(secret), secret[:10]
    key.save(force_insert=True)
    return secret
