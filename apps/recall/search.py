"""Filters, then ranks, each layer that a question asks for."""

from collections.abc import Callable, Sequence
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from apps.accounts.actors import Actor
from apps.accounts.models import Subject
from apps.recall.filters import REASONS, filter_rows
from apps.recall.items import memory_items, turn_items
from apps.recall.live_state import overrule
from apps.recall.query import Query
from apps.recall.questions import Findings, Item, Question
from apps.recall.ranking import best, rank
from apps.recall.weights import Weights
from apps.records.index_cache import index_of
from apps.records.models import Layer
from apps.records.search_index import MEMORIES, TURNS, SearchIndex

NEAR_MISSES = 5

Reader = Callable[[Sequence[UUID]], dict[UUID, Item]]


def search(
    actor: Actor, subject: Subject | None, question: Question, query: Query, weights: Weights | None = None
) -> Findings:
    """Call it inside `reading_subject`. `weights` stand in for the tenant's, to try them out."""
    weights = weights or Weights(**actor.tenant.ranking)
    findings, now = Findings(), timezone.now()
    if subject and not subject.memory_enabled:
        findings.filtered["memory_off"] = 1
    elif subject:
        for index, read in _own_layers(subject, question, now):
            _search_index(findings, index, read, subject, question, query, weights, now)
    findings.items.sort(key=lambda item: -item.score)
    del findings.items[question.limit :]
    if subject and question.state:
        overrule(subject, findings.items, question.state)
    return findings


def _own_layers(subject: Subject, question: Question, now: datetime) -> list[tuple[SearchIndex, Reader]]:
    layers: list[tuple[SearchIndex, Reader]] = []
    if Layer.MEMORIES in question.layers or Layer.SUMMARIES in question.layers:
        layers.append(
            (index_of(subject, MEMORIES), lambda ids: memory_items(ids, now, past=bool(question.as_of)))
        )
    if Layer.TURNS in question.layers:
        layers.append((index_of(subject, TURNS), lambda ids: turn_items(subject, ids, now)))
    return [(index, read) for index, read in layers if len(index)]


def _search_index(
    findings: Findings,
    index: SearchIndex,
    read: Reader,
    subject: Subject,
    question: Question,
    query: Query,
    weights: Weights,
    now: datetime,
) -> None:
    filtered = filter_rows(index, subject, question, now)
    ranking = rank(index, filtered.eligible, query, weights, question.limit)
    findings.considered += int(index.current.sum())
    for reason, count in filtered.counts().items():
        findings.filtered[reason] = findings.filtered.get(reason, 0) + count

    ids = [index.id_at(row) for row in ranking.rows]
    items = read(ids) if ids else {}
    for item_id, why in zip(ids, ranking.whys, strict=True):
        if item := items.get(item_id):
            item.why, item.score = why, round(sum(why.values()), 4)
            findings.items.append(item)

    passed_over = index.current.copy()
    passed_over[ranking.rows] = False
    for row in best(ranking.matches, passed_over, NEAR_MISSES):
        reason = REASONS[filtered.codes[row]] or ("over_limit" if ranking.fits[row] else "too_weak")
        findings.near_misses.append((index.id_at(row), reason, round(float(ranking.matches[row]), 4)))
