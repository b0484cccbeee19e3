"""Brings stored expiry dates in line with the policy and with subjects' own limits."""

from collections.abc import Collection
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone

from apps.core import sql

_LIFETIME = "make_interval(days => least(category.lifetime_days, subject.max_lifetime_days))"


class Aging(NamedTuple):
    """A table whose rows expire, as SQL in which the row is called `kept`."""

    table: str
    category: str
    unexpired: str
    expiry: str  # never in the past: the grace period runs from the expiry, and must not be used up already


AGING = (
    Aging(
        "records_memory",
        "kept.category",
        "kept.expires_at > %(now)s AND kept.purge_at IS NULL",
        f"greatest(%(now)s, least(kept.requested_expiry, kept.renewed_at + {_LIFETIME}))",
    ),
    Aging(
        "records_turn",
        "'conversation'",
        "kept.expires_at > %(now)s",
        f"greatest(%(now)s, kept.created_at + {_LIFETIME})",
    ),
)


def apply_lifetimes(subject_ids: Collection[UUID]) -> int:
    """Counts the rows that change. What has expired stays expired. The caller holds the subjects' locks."""
    return sum(
        sql.run(
            f"""
            UPDATE {aging.table} AS kept SET expires_at = {aging.expiry}
            FROM accounts_subject AS subject JOIN policy_category AS category USING (tenant_id)
            WHERE kept.subject_id = ANY(%(ids)s) AND subject.id = kept.subject_id
              AND category.slug = {aging.category} AND {aging.unexpired} AND kept.expires_at <> {aging.expiry}
            """,
            {"ids": list(subject_ids), "now": timezone.now()},
        )
        for aging in AGING
    )
