"""Counts each credential's requests a minute in its own row, so that all processes and nodes share the limit.

A process draws its allowance in small lots, and so seldom writes.
"""

import threading
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from apps.accounts.models import ApiKey, Credential
from apps.core import sql
from apps.core.errors import TooMany
from apps.core.scope import tenant_scope

LOTS_A_MINUTE = 500


class _Allowances:
    """What this process has drawn and not yet spent, in the current minute."""

    def __init__(self) -> None:
        self._minute: datetime | None = None
        self._left: dict[UUID, int] = {}
        self._lock = threading.Lock()

    def spend(self, credential_id: UUID, minute: datetime, drawn: int = 0) -> bool:
        with self._lock:
            if minute != self._minute:
                self._minute, self._left = minute, {}
            left = self._left.get(credential_id, 0) + drawn
            if left:
                self._left[credential_id] = left - 1
            return left > 0


_allowances = _Allowances()


def count_request(credential: Credential) -> None:
    """Also keeps `last_used_at`, to the minute."""
    now = timezone.now()
    minute = now.replace(second=0, microsecond=0)
    if _allowances.spend(credential.id, minute):
        return
    limit = settings.API_KEY_RATE if isinstance(credential, ApiKey) else settings.SUBJECT_TOKEN_RATE
    used_up = credential.last_used_at and credential.last_used_at >= minute and credential.drawn >= limit
    if used_up or not _allowances.spend(credential.id, minute, _draw(credential, limit, now, minute)):
        detail = f"This credential may make {limit:,} requests a minute."
        raise TooMany(detail, retry_after=60 - now.second)


def _draw(credential: Credential, limit: int, now: datetime, minute: datetime) -> int:
    lot = max(1, limit // LOTS_A_MINUTE)
    with tenant_scope(credential.tenant_id):
        found = sql.row(
            f"""UPDATE {credential._meta.db_table}
            SET drawn = CASE WHEN last_used_at >= %s THEN drawn ELSE 0 END + %s,
                last_used_at = greatest(last_used_at, %s)
            WHERE id = %s RETURNING drawn""",
            [minute, lot, now, credential.id],
        )
    drawn_before: int = found[0] - lot if found else 0
    return max(0, min(lot, limit - drawn_before))
