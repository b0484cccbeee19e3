"""Brings stored expiry dates in line with the policy and with subjects' own limits."""

from collections.abc import Collection
from uuid import UUID

from django.utils import timezone

from apps.core import sql

_LIFETIME = "make_interval(days => least(category.lifetime_days, subject.max_lifetime_days))"


def apply_lifetimes(subject_ids: Collection[UUID]) -> None:
    """What has already expired stays expired. The caller holds the subjects' locks."""
    for table, category, expiry in (
        ("records_memory", "kept.category", f"least(kept.requested_expiry, kept.renewed_at + {_LIFETIME})"),
        ("records_turn", "'conversation'", f"kept.created_at + {_LIFETIME}"),
    ):
        sql.run(
            f"""
            UPDATE {table} AS kept SET expires_at = {expiry}
            FROM accounts_subject AS subject JOIN policy_category AS category USING (tenant_id)
            WHERE kept.subject_id = ANY(%s) AND subject.id = kept.subject_id AND category.slug = {category}
              AND kept.expires_at > %s AND kept.expires_at <> {expiry}
            """,
            [list(subject_ids), timezone.now()],
        )
