from django.utils.translation import gettext_lazy as _

from apps.core.inventory import Holding, OnErasure
from apps.monitoring import models

_ADMINS = _("Admins")
_DASHBOARD_READERS = _("Admins and privacy officers; API keys with the admin permission")
_AFTER_A_REASON = _("Admins; what is about a subject, only after giving a reason")
_MONITOR = _("The monitor, which runs every minute")

HOLDINGS = (
    Holding(
        store="figures",
        model=models.Bucket,
        what=_("The tenant's totals for each quarter of an hour"),
        retention=_("As long as the tenant"),
        access=_DASHBOARD_READERS,
        deletion_owner=_("The operator"),
    ),
    Holding(
        store="rollup_progress",
        model=models.RollupProgress,
        what=_("How far the request log has been added up"),
        retention=_("As long as the tenant"),
        access=_MONITOR,
        deletion_owner=_("The operator"),
    ),
    Holding(
        store="recounts",
        model=models.Recount,
        what=_("Times whose totals a late report has changed"),
        retention=_("About a minute"),
        access=_MONITOR,
        deletion_owner=_MONITOR,
    ),
    Holding(
        store="alerts",
        model=models.Alert,
        what=_("Alerts, with the numbers that raised them"),
        retention=_("A year after they are resolved"),
        access=_DASHBOARD_READERS,
        deletion_owner=_MONITOR,
    ),
    Holding(
        store="incidents",
        model=models.Incident,
        what=_("Each incident's dates, root cause and request id"),
        retention=_("Two years after it is closed"),
        access=_ADMINS,
        deletion_owner=_MONITOR,
        on_erasure=OnErasure.UNLINKED,
    ),
    Holding(
        store="containments",
        model=models.Containment,
        what=_("How memories were chosen for revoking, and how many; never a source's id"),
        retention=_("As long as its incident; an hour if it is not confirmed"),
        access=_ADMINS,
        deletion_owner=_MONITOR,
    ),
    Holding(
        store="incident_memories",
        model=models.Suspect,
        what=_("The ids of the memories that an incident revoked or is about to"),
        retention=_("Until the memory is purged; an hour if the preview is not confirmed"),
        access=_ADMINS,
        deletion_owner=_("Goes with its memory"),
        on_erasure=OnErasure.DELETED,
        exported=("memory_id", "state", "replacement_id"),
        falls_with=("memory_id",),
    ),
    Holding(
        store="incident_notes",
        model=models.Note,
        what=_("Admins' notes on incidents"),
        retention=_("A year, or until the memory that it is about is purged"),
        access=_AFTER_A_REASON,
        deletion_owner=_("Admins and the monitor; it also goes with its memory"),
        on_erasure=OnErasure.DELETED,
        exported=("text", "memory_id", "written_at"),
        falls_with=("memory_id",),
    ),
    Holding(
        store="golden_cases",
        model=models.GoldenCase,
        what=_("Test queries, with invented memories or the ids of a subject's real ones"),
        retention=_("Until an admin deletes it, or a real memory that it names is purged"),
        access=_AFTER_A_REASON,
        deletion_owner=_("Admins; it also goes with either real memory"),
        on_erasure=OnErasure.DELETED,
        exported=("query", "scope", "wanted_id", "unwanted_id", "created_at"),
        falls_with=("wanted_id", "unwanted_id"),
    ),
)
