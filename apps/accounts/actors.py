"""Who is acting, and what they may do."""

from dataclasses import dataclass
from enum import Enum, StrEnum
from functools import cache
from uuid import UUID

from apps.accounts.models import ApiKey, Membership, Permission, Role, Subject, SubjectToken, Tenant
from apps.core.errors import Forbidden


class Can(Enum):
    READ = "read memories"
    CLAIM = "claim groups or state"
    EXPORT = "export a subject's data"
    WRITE = "write memories"
    CONFIRM = "confirm memories"
    SWITCH = "change a subject's settings"
    DELETE = "delete memories"
    ERASE = "erase a subject"
    REVIEW = "review held writes"
    SET_POLICY = "change categories or documents"
    SCRAPE = "read metrics"
    AUDIT = "read the audit log"
    MANAGE = "manage the tenant"


class ActorKind(StrEnum):
    API_KEY = "api_key"
    SUBJECT_TOKEN = "subject_token"
    SUBJECT = "subject"
    STAFF = "staff"
    SYSTEM = "system"


_BY_PERMISSION: dict[str, set[Can]] = {
    Permission.READ: {Can.READ, Can.CLAIM, Can.EXPORT},
    Permission.WRITE: {Can.WRITE, Can.CONFIRM, Can.SWITCH},
    Permission.ERASE: {Can.DELETE, Can.ERASE},
    Permission.REVIEW: {Can.REVIEW},
    Permission.METRICS: {Can.SCRAPE},
    Permission.ADMIN: {Can.SET_POLICY, Can.SCRAPE},
}
_PRIVACY_WORK = frozenset({Can.AUDIT, Can.EXPORT, Can.ERASE})
_BY_ROLE: dict[str, frozenset[Can]] = {
    Role.REVIEWER: frozenset({Can.REVIEW}),
    Role.PRIVACY_OFFICER: _PRIVACY_WORK,
    # No READ: `staff_looks.look_at` grants it for one subject, against a reason.
    Role.ADMIN: _PRIVACY_WORK | {Can.REVIEW, Can.SET_POLICY, Can.MANAGE, Can.WRITE, Can.DELETE},
}
SUBJECT_RIGHTS = frozenset({Can.READ, Can.EXPORT, Can.WRITE, Can.CONFIRM, Can.SWITCH, Can.DELETE, Can.ERASE})
TOKEN_RIGHTS = frozenset({Can.READ, Can.WRITE, Can.DELETE})


@dataclass(frozen=True, slots=True)
class Actor:
    tenant: Tenant
    kind: ActorKind
    id: UUID | None
    rights: frozenset[Can]
    subject_id: UUID | None = None  # the one subject that the actor is confined to
    api_key_id: UUID | None = None  # the API key in use, or the one that minted the token in use
    person: UUID | None = None  # whom the actor counts as in a review

    @property
    def tenant_id(self) -> UUID:
        return self.tenant.id

    @property
    def has_webhooks(self) -> bool:
        return self.tenant.has_webhooks

    def require_any(self, first: Can, *others: Can) -> None:
        if self.rights.isdisjoint(others):
            self.require(first)

    def require(self, *rights: Can) -> None:
        for right in rights:
            if right in self.rights:
                continue
            if self.kind is ActorKind.API_KEY:
                needed = [name for name, granted in _BY_PERMISSION.items() if right in granted]
                hint = f" It needs the `{needed[0]}` permission." if needed else ""
                raise Forbidden(f"This API key may not {right.value}.{hint}")
            who = "A subject token" if self.kind is ActorKind.SUBJECT_TOKEN else "You"
            raise Forbidden(f"{who} may not {right.value}.")


def as_api_key(tenant: Tenant, key: ApiKey) -> Actor:
    person = key.created_by_id or key.original_id or key.id
    return Actor(
        tenant, ActorKind.API_KEY, key.id, _granted(*key.permissions), api_key_id=key.id, person=person
    )


def as_subject_token(tenant: Tenant, token: SubjectToken, minted_by: ApiKey | None) -> Actor:
    rights = TOKEN_RIGHTS & _granted(*minted_by.permissions) if minted_by else TOKEN_RIGHTS
    person = as_api_key(tenant, minted_by).person if minted_by else None
    return Actor(
        tenant, ActorKind.SUBJECT_TOKEN, token.id, rights, token.subject_id, token.api_key_id, person
    )


def as_subject(tenant: Tenant, subject: Subject) -> Actor:
    return Actor(tenant, ActorKind.SUBJECT, subject.id, SUBJECT_RIGHTS, subject_id=subject.id)


def as_staff(tenant: Tenant, membership: Membership) -> Actor:
    return Actor(
        tenant, ActorKind.STAFF, membership.user_id, _BY_ROLE[membership.role], person=membership.user_id
    )


def as_system(tenant: Tenant) -> Actor:
    return Actor(tenant, ActorKind.SYSTEM, None, frozenset(Can))


@cache
def _granted(*permissions: str) -> frozenset[Can]:
    return frozenset(right for permission in permissions for right in _BY_PERMISSION[permission])
