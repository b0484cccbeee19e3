"""What the logs can tell a subject: when their memories were used and why, and when staff looked.

Call these inside the subject's scope.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import F, QuerySet, TextField, Value

from apps.accounts.models import StaffLook, Subject
from apps.audit.models import Event, Request
from apps.core import sql
from apps.core.paging import page_of
from apps.records.models import Layer

# No index on an array serves under row-level security, so the search for a last use has to end somewhere.
REQUESTS_SEARCHED = 2_000
_MATCHES = ("meaning", "words", "date")


class LastUses(NamedTuple):
    times: dict[UUID, datetime]
    searched_back_to: datetime | None  # None when the whole log was searched


class UsedItem(NamedTuple):
    id: UUID
    layer: str
    signals: list[str]  # "lookup", "exact", or those of meaning, words and date that counted, most first


@dataclass(frozen=True, slots=True)
class Use:
    at: datetime
    items: list[UsedItem]


def last_uses(subject: Subject, memory_ids: Collection[UUID]) -> LastUses:
    found = sql.rows(
        """
        WITH recent AS (
            SELECT at, returned FROM audit_request WHERE subject_id = %(subject)s
            ORDER BY at DESC LIMIT %(limit)s
        )
        SELECT id, max(at) FROM (SELECT at, unnest(returned) AS id FROM recent) AS used
        WHERE id IN (SELECT unnest(%(ids)s::uuid[])) GROUP BY id
        UNION ALL SELECT NULL, min(at) FROM recent HAVING count(*) = %(limit)s
        """,
        {"subject": subject.id, "ids": list(memory_ids), "limit": REQUESTS_SEARCHED},
    )
    times = dict(found)
    searched_back_to = times.pop(None, None)
    return LastUses(times, searched_back_to)


def uses(subject: Subject, before: datetime | None, limit: int) -> tuple[list[Use], datetime | None]:
    """The latest requests that were given something of the subject's, and the `before` of the next page."""
    requests = Request.objects.filter(subject_id=subject.id).exclude(returned=[]).order_by("-at")
    if before:
        requests = requests.filter(at__lt=before)
    found, last = page_of(requests.values_list("at", "returned", "trace__ranked"), limit, lambda row: row[0])
    page = [Use(at, _own_items(returned, ranked or [])) for at, returned, ranked in found]
    return [use for use in page if use.items], last


def staff_looks(subject: Subject) -> QuerySet[Any]:
    """Rows of `at` and `why`, the latest first. `why` is empty where a reviewer opened a held write."""
    reasoned = StaffLook.objects.filter(subject=subject).values("at", why=F("reason"))
    reviews = Event.objects.filter(subject_id=subject.id, action="case.viewed")
    return reasoned.union(reviews.values("at", why=Value("", TextField())), all=True).order_by("-at")


def _own_items(returned: list[UUID], ranked: list[list[Any]]) -> list[UsedItem]:
    ranking = {UUID(item_id): (layer, _signals(why)) for item_id, layer, _, why in ranked}
    items = (UsedItem(item_id, *ranking.get(item_id, (Layer.MEMORIES, ["lookup"]))) for item_id in returned)
    return [item for item in items if item.layer != Layer.DOCUMENTS]


def _signals(why: Mapping[str, float]) -> list[str]:
    if "exact" in why:
        return ["exact"]
    strongest, *others = sorted(_MATCHES, key=lambda name: -why.get(name, 0))
    return [strongest, *(name for name in others if why.get(name, 0) > abs(why.get(strongest, 0)) / 2)]
