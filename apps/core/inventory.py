"""What is stored, and how it is exported and erased. Each app lists its tables in `inventory.HOLDINGS`."""

from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.db.models import Model, QuerySet
from django.utils.translation import gettext_lazy as _

from apps.core.declarations import declared

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


EXPORT_FORMAT = "memory-console/1"
ONLY_BACKUPS = _("Backups")


class OnErasure(Enum):
    DELETED = _("Deleted at once")
    UNLINKED = _("Holds no text, and can no longer be tied to the person")
    UNAFFECTED = _("Holds nothing about subjects")


@dataclass(frozen=True, kw_only=True)
class Holding:
    store: str  # its name in receipts and exports
    model: type[Model]
    what: StrOrPromise
    retention: StrOrPromise
    access: StrOrPromise
    deletion_owner: StrOrPromise
    copies: StrOrPromise = ONLY_BACKUPS
    on_erasure: OnErasure = OnErasure.UNAFFECTED
    exported: tuple[str, ...] = ()  # the fields that a subject's export holds
    falls_with: tuple[str, ...] = ()  # fields naming a memory whose deletion takes the row along
    subject_column: str = "subject_id"

    def rows_about(self, subject_id: UUID) -> QuerySet[Any]:
        return self.model._base_manager.filter(**{self.subject_column: subject_id})


@cache
def holdings() -> tuple[Holding, ...]:
    return tuple(declared("inventory", "HOLDINGS"))
