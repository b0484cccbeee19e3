"""Derives from a text what search needs to find it."""

from datetime import datetime

import numpy as np
from django.conf import settings

from apps.accounts.models import Subject, Tenant
from apps.accounts.subjects import keyed_digest
from apps.core.dates import periods_in
from apps.core.embedding import Vectors
from apps.core.terms import gist, search_terms, term_number, whole_text_number
from apps.records.models import Searchable

TERM_TYPE = np.dtype("<u4")
SEARCH_FIELDS = ("embedding", "embedded_by", "terms", "mentions_from", "mentions_until")


def model_number() -> int:
    return term_number(settings.EMBEDDING_MODEL) >> 1


def packed_terms(text: str, also: str = "") -> bytes:
    """`also` holds further words that should find the text."""
    words = search_terms(f"{text} {also}" if also else text)
    return np.array([whole_text_number(text), *map(term_number, words)], TERM_TYPE).tobytes()


def describe(row: Searchable, text: str, vector: Vectors, observed_at: datetime, also: str = "") -> None:
    set_vector(row, vector)
    describe_words(row, text, observed_at, also)


def set_vector(row: Searchable, vector: Vectors) -> None:
    row.embedding, row.embedded_by = vector, model_number()


def describe_words(row: Searchable, text: str, observed_at: datetime, also: str = "") -> None:
    row.terms = packed_terms(text, also)
    periods = periods_in(text, observed_at)
    row.mentions_from, row.mentions_until = (periods[0].start, periods[0].end) if periods else (None, None)


def gist_digest(tenant: Tenant, subject: Subject, text: str) -> bytes:
    """Finds a statement's repeats. It differs between subjects, and stays the same through an erasure."""
    return keyed_digest(tenant, bytes(subject.digest), gist(text))
