"""Filters, then ranks, each layer that a question asks for."""

from collections.abc import Iterator
from datetime import datetime

from django.db.models import Q
from django.utils import timezone

from apps.accounts.actors import Actor
from apps.accounts.models import Subject
from apps.recall.documents import search_documents
from apps.recall.filters import filter_rows
from apps.recall.items import memory_items, turn_items
from apps.recall.live_state import overrule
from apps.recall.query import Query
from apps.recall.questions import Findings, Question
from apps.recall.ranking import rank
from apps.recall.searched import Searched
from apps.recall.weights import Weights, weights_of
from apps.records.access import packed_ids, past_of_paused
from apps.records.index_cache import index_of
from apps.records.models import Layer
from apps.records.search_index import MEMORIES, TURNS


def search(
    actor: Actor,
    subject: Subject | None,
    question: Question,
    query: Query,
    weights: Weights | None = None,
    among: Q | None = None,
) -> Findings:
    """Call it inside `reading_subject`. `weights` stand in for the tenant's, to try them out."""
    weights = weights or weights_of(actor.tenant)
    findings, now = Findings(), timezone.now()
    if question.metadata:
        among = Q(among or Q(), metadata__contains=question.metadata)
    if subject and not subject.memory_enabled:
        findings.filtered["memory_off"] = 1
    elif subject:
        for searched in _own_layers(subject, question, query, weights, now, among):
            searched.add_to(findings)
    if Layer.DOCUMENTS in question.layers and actor.tenant.document_revision:
        search_documents(actor.tenant, question, query, weights, now).add_to(findings)
    findings.items.sort(key=lambda item: -item.score)
    del findings.items[question.limit :]
    if subject and question.state:
        overrule(subject, findings.items, question.state)
    return findings


def _own_layers(
    subject: Subject, question: Question, query: Query, weights: Weights, now: datetime, among: Q | None
) -> Iterator[Searched]:
    for table, layers in ((MEMORIES, {Layer.MEMORIES, Layer.SUMMARIES}), (TURNS, {Layer.TURNS})):
        if layers.isdisjoint(question.layers) or not len(index := index_of(subject, table)):
            continue
        filtered = filter_rows(index, subject, question, now)
        if among is not None and table is MEMORIES:
            filtered.rule_out(~index.has_id(packed_ids(subject, among)), "not_asked_for")
        if question.as_of and table is MEMORIES:
            filtered.rule_out(index.has_id(past_of_paused(subject)), "paused")
        ranking = rank(index, filtered.eligible, query, weights, question.limit)
        if not ranking.ids:
            items = {}
        elif table is TURNS:
            items = turn_items(subject, ranking.ids, now)
        else:
            items = memory_items(ranking.ids, now, past=bool(question.as_of))
        yield Searched(index, filtered, ranking, items)
