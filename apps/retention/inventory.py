from django.utils.translation import gettext_lazy as _

from apps.core.inventory import Holding, OnErasure
from apps.retention import models
from apps.retention.framework_inventory import FRAMEWORK_HOLDINGS

HOLDINGS = (
    Holding(
        store="receipts",
        model=models.Receipt,
        what=_("Signed counts of what was deleted, with a keyed digest of the request's reference"),
        retention=_("The audit period"),
        access=_("The app, admins and privacy officers"),
        deletion_owner=_("The sweep"),
        on_erasure=OnErasure.UNLINKED,
    ),
    Holding(
        store="sweep_runs",
        model=models.SweepRun,
        what=_("When the sweep ran, and how many rows it handled"),
        retention=_("Two years; of the runs that found nothing to do, only the latest"),
        access=_("Admins and privacy officers"),
        deletion_owner=_("The sweep"),
    ),
    Holding(
        store="policy_changes",
        model=models.PolicyChange,
        what=_("How far a change of a category has been applied"),
        retention=_("Until it has been applied"),
        access=_("Admins and privacy officers"),
        deletion_owner=_("The sweep"),
    ),
    *(
        Holding(
            store=store,
            model=model,
            what=what,
            retention=_("As long as the service runs"),
            access=_("The operator, admins and privacy officers"),
            deletion_owner=_("The operator"),
        )
        for store, model, what in (
            ("backups", models.Backup, _("When backups were made, and when they were destroyed")),
            ("scrubs", models.Scrub, _("When the database's files were scrubbed, and what was left undone")),
        )
    ),
    *FRAMEWORK_HOLDINGS,
)
