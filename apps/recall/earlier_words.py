"""What the subject said earlier in one conversation that bears on a question."""

import numpy as np
from django.utils import timezone

from apps.accounts.models import Subject, Tenant
from apps.core import sql
from apps.recall.filters import filter_rows
from apps.recall.items import turn_items
from apps.recall.query import Query
from apps.recall.questions import Item, Question
from apps.recall.ranking import rank
from apps.recall.weights import weights_of
from apps.records.index_cache import index_of
from apps.records.models import Layer, SourceKind
from apps.records.search_index import TURNS

MOST = 3


def earlier_words(
    tenant: Tenant, subject: Subject, conversation: str, question: Question, query: Query, *, but_last: int
) -> list[Item]:
    """Only turns that share words with the question, and none of the last few, which the caller has."""
    if not subject.memory_enabled or not len(index := index_of(subject, TURNS)):
        return []
    now = timezone.now()
    here = index.columns["thread"] == sql.row("SELECT hashtext(%s)", [conversation])[0]
    positions = index.columns["position"]
    here &= positions <= positions.max(where=here, initial=0) - but_last
    here &= np.array([label.source_kind == SourceKind.USER for label in index.labels])[index.label_of]
    here &= filter_rows(index, subject, question.model_copy(update={"layers": [Layer.TURNS]}), now).eligible
    ranking = rank(index, here, query, weights_of(tenant), MOST)
    ids = [turn_id for turn_id, why in zip(ranking.ids, ranking.whys, strict=True) if "words" in why]
    items = turn_items(subject, ids, now) if ids else {}
    return [items[each] for each in ids if each in items and items[each].source["kind"] == SourceKind.USER]
