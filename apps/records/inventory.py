from django.utils.translation import gettext_lazy as _

from apps.core.inventory import Holding, OnErasure
from apps.records import models

_SEARCHED_COPIES = _("Vectors and hashed terms, in the same row and in each web process's cache; backups")

HOLDINGS = (
    Holding(
        store="memories",
        model=models.Memory,
        what=_("Memories and summary lines, with their earlier versions and those that are held"),
        copies=_SEARCHED_COPIES,
        retention=_("The category's lifetime, then its grace period"),
        access=_("The subject and the app; reviewers for a case; admins after giving a reason"),
        deletion_owner=_("The subject, the app and the sweep"),
        on_erasure=OnErasure.DELETED,
        exported=(
            *("id", "layer", "content", "category", "key", "scope", "metadata"),
            *("status", "awaiting", "reasons", "source_kind", "source_id"),
            *("confirmed", "confidence", "importance", "superseded_by", "end_reason"),
            *("observed_at", "created_at", "renewed_at", "expires_at", "ended_at"),
        ),
    ),
    Holding(
        store="conflicts",
        model=models.Conflict,
        what=_("Pairs of memories that disagree"),
        retention=_("Until settled, or until either memory ends"),
        access=_("The subject and the app"),
        deletion_owner=_("Goes with either memory"),
        on_erasure=OnErasure.DELETED,
        exported=("older_id", "newer_id", "created_at"),
        falls_with=("older_id", "newer_id"),
    ),
    Holding(
        store="turns",
        model=models.Turn,
        what=_("Conversation turns, with whatever the policy refuses masked"),
        copies=_SEARCHED_COPIES,
        retention=_("The lifetime of the conversation category"),
        access=_("The subject and the app; admins after giving a reason"),
        deletion_owner=_("The subject, the app and the sweep"),
        on_erasure=OnErasure.DELETED,
        exported=(
            *("id", "conversation", "outside_id", "role", "speaker", "scope"),
            *("content", "fact_metadata", "observed_at", "expires_at"),
        ),
    ),
    Holding(
        store="citations",
        model=models.Citation,
        what=_("Which words of a turn, or which other memories, a memory came from"),
        retention=_("Until either end is removed"),
        access=_("The subject; reviewers for a case"),
        deletion_owner=_("Goes with its memory or its turn"),
        on_erasure=OnErasure.DELETED,
        exported=("memory_id", "turn_id", "start", "end", "cited_id"),
        falls_with=("memory_id", "cited_id"),
    ),
    Holding(
        store="tombstones",
        model=models.Tombstone,
        what=_("Keyed digests of what was deleted, so that it does not come back"),
        retention=_("Until the subject adds the same thing again"),
        access=_("Nobody: only the gate compares them"),
        deletion_owner=_("The gate"),
        on_erasure=OnErasure.UNLINKED,
    ),
    Holding(
        store="embedding_model",
        model=models.EmbeddingModel,
        what=_("Which embedding model is in use"),
        retention=_("As long as the service runs"),
        access=_("The operator"),
        deletion_owner=_("The operator"),
    ),
)
