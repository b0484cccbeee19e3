"""After a change of model, embeds stored text again. Until a row's turn comes, only its words find it."""

import time
from collections.abc import Iterator
from uuid import UUID

from django.apps import apps
from django.db.models import QuerySet

from apps.accounts.locks import lock_subjects
from apps.accounts.models import SubjectRow
from apps.core import sql
from apps.core.embedding import embed
from apps.core.scope import system_scope
from apps.records.models import EmbeddingModel, Searchable
from apps.records.search_data import model_number

BATCH = 200
SECONDS_FOR_A_SCHEDULED_RUN = 50


def is_unfinished() -> bool:
    """Also takes note of a change of model."""
    state, _ = EmbeddingModel.objects.get_or_create(id=1, defaults={"number": 0, "complete": False})
    if state.number != model_number():
        state.number, state.complete = model_number(), not rows_left()
        state.save()
    return not state.complete


def rows_left() -> int:
    with system_scope():
        return sum(_outdated(model).count() for model in _searchable_models())


def reembed() -> Iterator[int]:
    """Gives the size of each batch as it commits. It can be stopped, or run twice at once, at any point."""
    for model in _searchable_models():
        after = UUID(int=0)
        while True:
            with system_scope():
                rows = list(_outdated(model).filter(pk__gt=after).order_by("pk")[:BATCH])
                texts = [row.searched_text for row in rows]
            if not rows:
                break
            for row, vector in zip(rows, embed(texts), strict=True):
                row.embedding, row.embedded_by = vector, model_number()
            _store(model, rows)
            after = rows[-1].pk
            yield len(rows)
    EmbeddingModel.objects.update_or_create(
        id=1, defaults={"number": model_number(), "complete": not rows_left()}
    )


def reembed_for_a_while() -> None:
    deadline = time.monotonic() + SECONDS_FOR_A_SCHEDULED_RUN
    if is_unfinished():
        for _ in reembed():
            if time.monotonic() > deadline:
                break


def _searchable_models() -> list[type[Searchable]]:
    return [model for model in apps.get_models() if issubclass(model, Searchable)]


def _outdated(model: type[Searchable]) -> QuerySet[Searchable]:
    return model._default_manager.filter(embedding__isnull=False).exclude(embedded_by=model_number())


def _store(model: type[Searchable], rows: list[Searchable]) -> None:
    with system_scope():
        owners = {row.subject_id for row in rows if isinstance(row, SubjectRow)}
        lock_subjects(owners)
        # A row that was edited meanwhile has a vector of its new text, and one that was revoked has none.
        still = set(_outdated(model).filter(pk__in=[row.pk for row in rows]).values_list("pk", flat=True))
        sql.update([row for row in rows if row.pk in still], ("embedding", "embedded_by"))
