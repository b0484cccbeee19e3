"""The preferences and profile facts that apply whatever the question is."""

import numpy as np
from django.utils import timezone

from apps.accounts.models import Subject
from apps.core.terms import search_terms, term_number
from apps.recall.filters import filter_rows
from apps.recall.items import memory_items
from apps.recall.questions import Item, Question
from apps.recall.ranking import best
from apps.records.index_cache import index_of
from apps.records.search_index import MEMORIES

CATEGORIES = ("preference", "profile")
MOST = 30
_ON_HOW_TO_ANSWER = [
    term_number(term)
    for term in search_terms(
        "answer reply response respond explain explanation tone language format concise brief bullet emoji"
        " jargon formal informal units metric pronouns name address"
    )
]


def standing_items(subject: Subject, question: Question) -> list[Item]:
    """The weightiest first: those about how to answer, then by importance, scope, confirmation and age."""
    if not subject.memory_enabled or not len(index := index_of(subject, MEMORIES)):
        return []
    now = timezone.now()
    wanted = np.array([label.category in CATEGORIES for label in index.labels])[index.label_of]
    bonus = np.array([0.2 * bool(label.scope) + 0.1 * (label.confirmed == "true") for label in index.labels])
    # Among equals, the latest. Nothing here depends on the time or the question, so the choice is stable.
    weight = index.columns["weight"] + bonus[index.label_of] + index.columns["observed"] * 1e-18
    weight[index.term_rows[np.isin(index.terms, _ON_HOW_TO_ANSWER)]] += 0.5
    rows = best(weight, wanted & filter_rows(index, subject, question, now).eligible, MOST)
    ids = index.ids_at(rows)
    items = memory_items(ids, now, past=False) if ids else {}
    return [items[each] for each in ids if each in items]
