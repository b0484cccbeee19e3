"""Turns a presented secret into an actor. Each request asks the database, so revoking acts at once."""

import hashlib
import secrets

from django.db import connection

from apps.accounts.actors import Actor, as_api_key, as_subject_token
from apps.accounts.models import ApiKey, Credential, SubjectToken, Tenant
from apps.accounts.rate_limits import count_request
from apps.audit.models import Request
from apps.core import sql
from apps.core.errors import Unauthenticated
from apps.core.scope import ACROSS_TENANTS, tenant_scope

API_KEY_PREFIX = "mck_"
SUBJECT_TOKEN_PREFIX = "mct_"


def new_secret(prefix: str = "") -> str:
    return prefix + secrets.token_urlsafe(32)


def secret_digest(secret: str) -> bytes:
    """A plain hash is enough: the secrets are 256 random bits."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def authenticate(secret: str) -> Actor:
    """Call it outside any transaction."""
    assert not connection.in_atomic_block
    find = _subject_token if secret.startswith(SUBJECT_TOKEN_PREFIX) else _api_key
    actor, chain = find(secret_digest(secret))
    if not all(credential.usable for credential in chain):
        with tenant_scope(actor.tenant_id):
            log_denial(actor, "revoked_credential")
        raise Unauthenticated("This API key or subject token has been revoked or has expired.")
    count_request(chain[0])
    return actor


def log_denial(actor: Actor, code: str) -> None:
    denial = Request(
        tenant_id=actor.tenant_id, api_key_id=actor.api_key_id, kind=Request.Kind.DENIED, trace={"code": code}
    )
    sql.insert([denial])


def _api_key(digest: bytes) -> tuple[Actor, list[Credential]]:
    found = sql.select_joined(
        (Tenant, ApiKey),
        f"""FROM accounts_apikey AS apikey JOIN accounts_tenant AS tenant ON tenant.id = apikey.tenant_id
        WHERE {ACROSS_TENANTS} AND apikey.digest = %s""",
        [digest],
    )
    if found is None:
        raise _unknown()
    tenant, key = found
    return as_api_key(tenant, key), [key]


def _subject_token(digest: bytes) -> tuple[Actor, list[Credential]]:
    found = sql.select_joined(
        (Tenant, SubjectToken, ApiKey),
        f"""FROM accounts_subjecttoken AS subjecttoken
        JOIN accounts_tenant AS tenant ON tenant.id = subjecttoken.tenant_id
        LEFT JOIN accounts_apikey AS apikey ON apikey.id = subjecttoken.api_key_id
        WHERE {ACROSS_TENANTS} AND subjecttoken.digest = %s AND purpose = 'api'""",
        [digest],
    )
    if found is None:
        raise _unknown()
    tenant, token, key = found
    return as_subject_token(tenant, token, key), [token, key] if key else [token]


def _unknown() -> Unauthenticated:
    return Unauthenticated("Send a valid API key or subject token as `Authorization: Bearer <secret>`.")
