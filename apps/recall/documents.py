"""Searches a tenant's documents: only the version in effect, and only what the reader's groups may see."""

from dataclasses import replace
from datetime import datetime
from uuid import UUID

import numpy as np

from apps.accounts.models import Tenant
from apps.core import sql
from apps.documents.index import admits, chunk_index, objections_to
from apps.recall.abstention import Intent
from apps.recall.filters import CODES, Filtered
from apps.recall.query import Query
from apps.recall.questions import Item, Question
from apps.recall.ranking import rank
from apps.recall.searched import Searched
from apps.recall.weights import Weights
from apps.records.models import Layer
from apps.records.search_index import instant


def search_documents(
    tenant: Tenant, question: Question, query: Query, weights: Weights, now: datetime
) -> Searched:
    index, groups = chunk_index(tenant), question.groups or []
    # A question about the future must not reveal what is only scheduled.
    then = min(question.as_of or now, now)
    codes = np.array(
        [0 if admits(label.scope, groups) else CODES["not_permitted"] for label in index.labels], np.int8
    )
    codes = codes[index.label_of]
    codes[index.columns["valid_until"] <= instant(then)] = CODES["replaced"]
    codes[index.columns["observed"] > instant(then)] = CODES["not_yet"]
    codes[~index.current] = CODES["gone"]

    # When a document took effect says nothing of whether it answers the question.
    query = replace(query, intent=Intent.REFERENCE, periods=[])
    weights = weights.model_copy(update={"occasion": 0, "recency": 0, "scope": 0})
    while True:
        ranking = rank(index, codes == 0, query, weights, question.limit)
        owners = [UUID(bytes=owner.tobytes()) for owner in index.columns["document"][ranking.rows]]
        if not owners:
            return Searched(index, Filtered(codes, codes == 0), ranking, {})
        objections = objections_to(set(owners), groups, then, now)
        if not objections.set_aside:
            items = _items(ranking.ids, objections.disputed_by, now)
            return Searched(index, Filtered(codes, codes == 0), ranking, items)
        for document_id, reason in objections.set_aside.items():
            codes[(index.columns["document"] == np.void(document_id.bytes)) & (codes == 0)] = CODES[reason]


def _items(chunk_ids: list[UUID], disputed_by: dict[UUID, list[UUID]], now: datetime) -> dict[UUID, Item]:
    found = sql.rows(
        """
        SELECT chunk.id, chunk.content, document.id, name, version, topic, effective_at, document.valid_until
        FROM documents_chunk AS chunk JOIN documents_document AS document ON document.id = chunk.document_id
        WHERE chunk.id = ANY(%s)
        """,
        [chunk_ids],
    )
    return {
        chunk_id: Item(
            chunk_id,
            Layer.DOCUMENTS.value,
            content,
            "document",
            {"kind": "document", "id": name},
            effective_at,
            metadata={"version": version, "topic": topic or None},
            possibly_outdated=document_id in disputed_by or (valid_until is not None and valid_until <= now),
            conflicts=disputed_by.get(document_id, []),
        )
        for chunk_id, content, document_id, name, version, topic, effective_at, valid_until in found
    }
