"""What the sweep does, in order. A table whose rows age out joins by adding a line to `STEPS`."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING
from uuid import UUID

from django.conf import settings
from django.db.models import Model
from django.utils.translation import gettext_lazy as _

from apps.accounts.actors import Actor
from apps.accounts.models import StaffLook, Subject, SubjectRow, SubjectToken
from apps.audit.events import record_each
from apps.audit.models import Request
from apps.audit.outbox.models import Delivery
from apps.conversations.models import Job
from apps.core.inventory import holdings
from apps.records.deletion import remove_memories
from apps.records.models import EndReason, Memory, Turn
from apps.records.tombstones import bury_imported
from apps.records.turns import expire_turns
from apps.retention.models import Receipt, SweepRun
from apps.review.endings import end_memories

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Step:
    """A row is due once the time in `column` lies `after` in the past, and `only` holds."""

    name: str
    label: StrOrPromise
    model: type[Model]
    column: str
    after: timedelta = timedelta()
    only: str = "true"  # SQL, in which the row is called `due`
    # Gets a batch of ids with their subjects locked, must leave none due, and counts. The default deletes.
    handle: Callable[[Actor, list[UUID]], int] | None = None
    owner: str = "subject_id"  # the column that names the subject to lock; empty for none

    def condition(self, tenant: str = "%(tenant)s") -> str:
        return f"due.tenant_id = {tenant} AND due.{self.column} <= %(cutoff)s AND {self.only}"

    @property
    def table(self) -> str:
        return self.model._meta.db_table


_lapse = partial(end_memories, reason=EndReason.LAPSED)
_expire = partial(end_memories, reason=EndReason.EXPIRED)


def _purge(actor: Actor, memory_ids: list[UUID]) -> int:
    # An earlier version goes with its successor, due or not, and gets its own event.
    doomed = record_each(
        actor,
        "memory.purged",
        """
        WITH RECURSIVE doomed AS (
            SELECT id, subject_id, category, end_reason FROM records_memory WHERE id = ANY(%(ids)s)
            UNION SELECT older.id, older.subject_id, older.category, older.end_reason
            FROM records_memory AS older JOIN doomed ON superseded_by = doomed.id
        )
        SELECT subject_id, id, jsonb_build_object('category', category, 'reason', end_reason) FROM doomed
        """,
        {"ids": memory_ids},
    )
    bury_imported(doomed)
    remove_memories(actor, memory_ids)
    return len(doomed)


def _nothing_left() -> str:
    """Of a subject who was erased, with no switch to keep off and nothing to keep out."""
    tables = [
        holding.model._meta.db_table
        for holding in holdings()
        if issubclass(holding.model, (SubjectRow, SubjectToken))
    ]
    return " AND ".join(
        [
            "external_id = '' AND memory_enabled AND paused_categories = '{}' AND max_lifetime_days IS NULL",
            *(f"NOT EXISTS (SELECT FROM {table} WHERE subject_id = due.id)" for table in tables),
        ]
    )


AUDIT_PERIOD = timedelta(settings.AUDIT_DAYS)
DELIVERIES_KEPT = timedelta(days=30)
JOBS_KEPT = timedelta(days=7)
RUNS_KEPT = timedelta(days=730)

STEPS = (
    # A held write that is also past its expiry counts as expired if that came first.
    Step(
        "lapsed", _("Held writes lapsed"), Memory, "answer_by", only="answer_by < expires_at", handle=_lapse
    ),
    Step("expired", _("Memories expired"), Memory, "expires_at", only="purge_at IS NULL", handle=_expire),
    Step("purged", _("Memories purged"), Memory, "purge_at", handle=_purge),
    Step("turns", _("Turns expired"), Turn, "expires_at", handle=expire_turns),
    Step("jobs", _("Old extraction jobs"), Job, "run_after", JOBS_KEPT, only="status <> 'pending'", owner=""),
    Step("requests", _("Logged requests"), Request, "at", timedelta(settings.REQUEST_LOG_DAYS), owner=""),
    # For a day, its holder is still told that it has expired, rather than that it is unknown.
    Step("subject_tokens", _("Expired tokens and links"), SubjectToken, "expires_at", timedelta(1), owner=""),
    Step(
        "subjects", _("Remains of erased subjects"), Subject, "created_at", only=_nothing_left(), owner="id"
    ),
    Step("staff_looks", _("Staff members' reasons for looking"), StaffLook, "at", AUDIT_PERIOD, owner=""),
    Step("deliveries", _("Old webhooks"), Delivery, "at", DELIVERIES_KEPT, "receipt_id IS NULL", owner=""),
    Step("acknowledgements", _("Old acknowledgements of receipts"), Delivery, "at", AUDIT_PERIOD, owner=""),
    Step("receipts", _("Old receipts"), Receipt, "completed_at", AUDIT_PERIOD, owner=""),
    Step("sweep_runs", _("Old runs"), SweepRun, "started_at", RUNS_KEPT, owner=""),
)
