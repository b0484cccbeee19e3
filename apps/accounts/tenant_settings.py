from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import IntegrityError
from django.utils.translation import gettext as _
from pydantic import Field

from apps.accounts.actors import Actor, Can
from apps.accounts.models import Tenant
from apps.audit.events import record
from apps.core.errors import Invalid
from apps.core.inputs import Input, Name
from apps.core.scope import tenant_scope


class TenantSettings(Input):
    name: Name
    app_url: str = Field(max_length=200)
    requires_mfa: bool


def change_settings(actor: Actor, wanted: TenantSettings) -> None:
    actor.require(Can.MANAGE)
    if wanted.app_url:
        _check_link(wanted.app_url)
    changed = {name: value for name, value in wanted if getattr(actor.tenant, name) != value}
    if not changed:
        return
    try:
        with tenant_scope(actor.tenant_id):
            Tenant.objects.filter(id=actor.tenant_id).update(**changed)
            record(
                actor,
                "tenant.changed",
                object_id=actor.tenant_id,
                fields=sorted(changed),
                requires_mfa=wanted.requires_mfa,
            )
    except IntegrityError:
        raise name_taken() from None


def name_taken() -> Invalid:
    return Invalid("name", _("Another tenant has this name"), code="name_taken")


def _check_link(url: str) -> None:
    try:
        URLValidator(schemes=["http", "https"])(url)
    except ValidationError:
        raise Invalid("app_url", _("Enter an address that starts with https:// or http://")) from None
