from django.utils.translation import gettext_lazy as _

from apps.core.inventory import Holding, OnErasure
from apps.review.models import Case, Vote

HOLDINGS = (
    Holding(
        store="cases",
        model=Case,
        what=_("Review cases, with the reason for a rejection and any appeal"),
        retention=_("As long as their memory"),
        access=_("Reviewers and admins; the subject sees the outcome"),
        deletion_owner=_("Goes with its memory"),
        on_erasure=OnErasure.DELETED,
        exported=(
            "memory_id",
            "status",
            "reasons",
            "opened_at",
            "closed_at",
            "ground",
            "sentence",
            "statement",
        ),
        falls_with=("memory_id",),
    ),
    Holding(
        store="votes",
        model=Vote,
        what=_("Reviewers' votes and private notes"),
        retention=_("As long as their memory"),
        access=_("Reviewers and admins"),
        deletion_owner=_("Goes with its memory"),
        on_erasure=OnErasure.DELETED,
        exported=("memory_id", "kind", "at"),
        falls_with=("memory_id",),
    ),
)
