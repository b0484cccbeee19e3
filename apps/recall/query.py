"""A query as ranking reads it."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.utils import timezone
from numpy.typing import NDArray

from apps.core.dates import Period, periods_in
from apps.core.embedding import Vectors, embed
from apps.core.terms import search_terms, term_number, whole_text_number
from apps.recall.abstention import Intent, intent_of
from apps.recall.questions import Question


@dataclass(frozen=True, slots=True)
class Query:
    vector: Vectors
    words: frozenset[str]
    terms: NDArray[np.uint32]  # distinct and sorted
    whole_text: int
    periods: list[Period]
    now: datetime
    intent: Intent


def read_query(question: Question) -> Query:
    """The slow part of a recall. Call it before opening a transaction."""
    now = question.now or question.as_of or timezone.now()
    words = frozenset(search_terms(question.query))
    return Query(
        vector=embed([question.query])[0],
        words=words,
        terms=np.array(sorted(map(term_number, words)), np.uint32),
        whole_text=whole_text_number(question.query),
        periods=periods_in(question.query, now),
        now=now,
        intent=intent_of(question.query),
    )
