"""Turns a presented secret into an actor. Every request asks the database, so revoking takes effect at once."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from apps.accounts.actors import Actor, as_api_key, as_subject_token
from apps.accounts.models import ApiKey, Credential, SubjectToken, Tenant
from apps.audit.models import Request
from apps.core import sql
from apps.core.errors import Unauthenticated
from apps.core.scope import system_scope

API_KEY_PREFIX = "mck_"
SUBJECT_TOKEN_PREFIX = "mct_"
LAST_USE_PRECISION = timedelta(minutes=1)


def new_secret(prefix: str = "") -> str:
    return prefix + secrets.token_urlsafe(32)


def secret_digest(secret: str) -> bytes:
    """A plain hash is enough: the secrets are 256 random bits."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def authenticate(secret: str) -> Actor:
    with system_scope():
        find = _subject_token if secret.startswith(SUBJECT_TOKEN_PREFIX) else _api_key
        actor, chain = find(secret_digest(secret))
        if all(credential.usable for credential in chain):
            _note_use(chain[0])
            return actor
        log_denial(actor, "revoked_credential")
    raise Unauthenticated("This API key or subject token has been revoked or has expired.")


def log_denial(actor: Actor, code: str) -> None:
    denial = Request(
        tenant_id=actor.tenant_id, api_key_id=actor.api_key_id, kind=Request.Kind.DENIED, trace={"code": code}
    )
    sql.insert([denial])


def _api_key(digest: bytes) -> tuple[Actor, list[Credential]]:
    for key in sql.select(ApiKey, "WHERE digest = %s", [digest]):
        return as_api_key(_tenant_of(key), key), [key]
    raise _unknown()


def _subject_token(digest: bytes) -> tuple[Actor, list[Credential]]:
    for token in sql.select(SubjectToken, "WHERE digest = %s AND purpose = 'api'", [digest]):
        keys = sql.select(ApiKey, "WHERE id = %s", [token.api_key_id])
        return as_subject_token(_tenant_of(token), token, keys[0] if keys else None), [token, *keys]
    raise _unknown()


def _tenant_of(credential: Credential) -> Tenant:
    return sql.select(Tenant, "WHERE id = %s", [credential.tenant_id])[0]


def _unknown() -> Unauthenticated:
    return Unauthenticated("Send a valid API key or subject token as `Authorization: Bearer <secret>`.")


def _note_use(credential: Credential) -> None:
    now = timezone.now()
    if credential.last_used_at is None or now - credential.last_used_at > LAST_USE_PRECISION:
        credential.last_used_at = now
        sql.update([credential], ("last_used_at",))
