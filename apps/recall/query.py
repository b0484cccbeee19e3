"""A query as ranking reads it."""

from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.conf import settings
from django.utils import timezone
from numpy.typing import NDArray

from apps.core.background import meanwhile
from apps.core.dates import Period, periods_in
from apps.core.embedding import Vectors, embed
from apps.core.terms import foreign_terms, search_terms, term_number, whole_text_number
from apps.policy.screening.profiles import ENGLISH
from apps.recall.abstention import Intent, intent_of
from apps.recall.questions import Question


@dataclass(frozen=True, slots=True)
class Query:
    embedding: Future[Vectors]
    words: frozenset[str]
    terms: NDArray[np.uint32]  # distinct and sorted
    whole_text: int
    periods: list[Period]
    now: datetime
    intent: Intent
    is_foreign: bool
    is_legible: bool  # to the embedding model


def start_embedding(question: Question) -> Future[Vectors]:
    """Call it just before a statement: the model's thread needs the GIL to start."""
    return meanwhile(embed, [question.query])


def read_query(question: Question, embedding: Future[Vectors]) -> Query:
    now = question.now or question.as_of or timezone.now()
    foreign = foreign_terms(question.query)
    words = frozenset(foreign or search_terms(question.query))
    return Query(
        embedding=embedding,
        words=words,
        terms=np.array(sorted(map(term_number, words)), np.uint32),
        whole_text=whole_text_number(question.query),
        periods=periods_in(question.query, now),
        now=now,
        intent=intent_of(question.query),
        is_foreign=bool(foreign),
        is_legible=ENGLISH.model != settings.EMBEDDING_MODEL or ENGLISH.knows_script_of(question.query),
    )
