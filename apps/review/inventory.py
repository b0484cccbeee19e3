from django.utils.translation import gettext_lazy as _

from apps.core.inventory import Holding, OnErasure
from apps.review.models import Case

HOLDINGS = (
    Holding(
        store="cases",
        model=Case,
        what=_("Review cases"),
        retention=_("As long as their memory"),
        access=_("Reviewers and admins; the subject sees the outcome"),
        deletion_owner=_("Goes with its memory"),
        on_erasure=OnErasure.DELETED,
        exported=("memory_id", "status", "reasons", "opened_at", "closed_at"),
        falls_with=("memory_id",),
    ),
)
