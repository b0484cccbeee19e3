from django.utils.translation import gettext_lazy as _

from apps.conversations import models
from apps.core.inventory import Holding, OnErasure

HOLDINGS = (
    Holding(
        store="jobs",
        model=models.Job,
        what=_("Extraction jobs: ids and outcomes, no text"),
        retention=_("7 days"),
        access=_("The app"),
        deletion_owner=_("The sweep"),
        on_erasure=OnErasure.DELETED,
        exported=("id", "status", "results", "created_at"),
    ),
    Holding(
        store="reflection_marks",
        model=models.Reflected,
        what=_("A counter that tells whether a subject's memories changed since the last reflection"),
        retention=_("As long as the subject"),
        access=_("Nobody: only reflection reads it"),
        deletion_owner=_("Erasure"),
        on_erasure=OnErasure.DELETED,
        exported=("revision",),
    ),
)
