"""What a change of a category would do to what is stored."""

from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone
from typing_extensions import TypedDict

from apps.accounts.actors import Actor, Can
from apps.core import sql
from apps.core.scope import tenant_scope
from apps.policy.models import Action, Category
from apps.policy.verdicts import stricter
from apps.records.lifetimes import AGING
from apps.retention.categories import CategoryChange, as_changed, get_category
from apps.retention.policy_changes import held_under, in_grace_under

HORIZONS_IN_DAYS = (0, 7, 30, 90, 365)


class Horizon(TypedDict):
    days: int
    before: int  # how many will have expired by then as things stand
    after: int


class Preview(TypedDict):
    stored: int
    expire_at_once: int
    expire_sooner: int  # but not at once
    expire_later: int
    last_expiry: datetime | None
    expired_within: list[Horizon]
    purged_at_once: int
    held_withdrawn: int
    held_judged_more_strictly: int


def preview_change(actor: Actor, slug: str, change: CategoryChange) -> Preview:
    actor.require(Can.SET_POLICY)
    now = timezone.now()
    with tenant_scope(actor.tenant_id):
        before = get_category(actor, slug)
        after = as_changed(before, change)
        stored, at_once, sooner, later, last, *by_horizon = _forecast(after, now)
        tightened = stricter(before.action, after.action) != before.action
        held = held_under(before).filter(expires_at__gt=now).count() if tightened else 0
        past_grace = in_grace_under(before).filter(ended_at__lte=now - timedelta(days=after.grace_days))
        # With no grace period, what the change expires is purged as well.
        purged = past_grace.filter(purge_at__gt=now).count() + (0 if after.grace_days else at_once)
    refused = after.action == Action.REFUSE
    return {
        "stored": stored,
        "expire_at_once": at_once,
        "expire_sooner": sooner,
        "expire_later": later,
        "last_expiry": last,
        "expired_within": [
            {"days": days, "before": was, "after": will_be}
            for days, was, will_be in zip(HORIZONS_IN_DAYS, by_horizon[::2], by_horizon[1::2], strict=True)
        ],
        "purged_at_once": at_once if slug == "conversation" else purged,
        "held_withdrawn": held if refused else 0,
        "held_judged_more_strictly": 0 if refused else held,
    }


def _forecast(category: Category, now: datetime) -> list[Any]:
    expiries = " UNION ALL ".join(
        f"""
        SELECT kept.expires_at AS old, {aging.expiry} AS new
        FROM {aging.table} AS kept JOIN accounts_subject AS subject ON subject.id = kept.subject_id,
            (SELECT %(days)s::int AS lifetime_days) AS category
        WHERE kept.tenant_id = %(tenant)s AND {aging.category} = %(slug)s AND {aging.unexpired}
        """
        for aging in AGING
    )
    horizons = ", ".join(
        f"count(*) FILTER (WHERE {column} <= %(now)s + interval '{days} days')"
        for days in HORIZONS_IN_DAYS
        for column in ("old", "new")
    )
    statement = f"""
        SELECT count(*), count(*) FILTER (WHERE new <= %(now)s),
            count(*) FILTER (WHERE new > %(now)s AND new < old), count(*) FILTER (WHERE new > old),
            max(new), {horizons}
        FROM ({expiries}) AS expiries
    """
    parameters = {"tenant": category.tenant_id, "slug": category.slug, "days": category.lifetime_days}
    return list(sql.row(statement, parameters | {"now": now}))
