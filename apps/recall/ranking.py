"""Scores every eligible row of an index. A score is the sum of its signals, which `why` lists."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from apps.core.terms import search_terms
from apps.recall.coverage import coverage
from apps.recall.query import Query
from apps.recall.weights import Weights
from apps.records.models import SourceKind
from apps.records.search_index import MICROSECONDS_A_DAY, Mask, Positions, SearchIndex, day_number, instant

Signal = NDArray[np.floating]

EXACT_MATCH = 5.0
RECENCY_HALF_LIFE_DAYS = 90
TOLD_WITHIN_DAYS = 7  # people speak of an event some days after it
ENOUGH_WORDS = 0.4
_AUTHORITY: dict[str, float] = {
    SourceKind.USER: 1.0,
    SourceKind.APP: 1.0,
    SourceKind.IMPORT: 0.6,
    SourceKind.ASSISTANT: 0.5,
    SourceKind.DOCUMENT: 0.3,
    SourceKind.TOOL: 0.3,
}


@dataclass(frozen=True, slots=True)
class Ranking:
    signals: dict[str, Signal]
    scores: Signal
    fits: Mask  # bears on the query at all

    def best(self, among: Mask, count: int) -> Positions:
        rows = np.flatnonzero(among)
        if len(rows) > count:
            rows = rows[np.argpartition(self.scores[rows], -count)[-count:]]
        return rows[np.argsort(-self.scores[rows], kind="stable")]

    def why(self, rows: Positions) -> list[dict[str, float]]:
        table = np.array([signal[rows] for signal in self.signals.values()], np.float64).T.round(4).tolist()
        return [
            {name: part for name, part in zip(self.signals, parts, strict=True) if part} for parts in table
        ]


def rank(index: SearchIndex, eligible: Mask, query: Query, weights: Weights) -> Ranking:
    meaning = index.cosines(query.vector)
    words = coverage(index, eligible, query.terms)
    signals: dict[str, Signal] = {"meaning": weights.meaning * meaning, "words": weights.words * words}
    evident = (meaning >= weights.min_meaning) | (words >= ENOUGH_WORDS)
    if len(equal := index.term_rows[index.terms == query.whole_text]):
        signals["exact"] = np.zeros(len(index))
        signals["exact"][equal], evident[equal] = EXACT_MATCH, True
    if query.periods:
        in_period = _date_match(index, query)
        signals["date"] = weights.date * in_period
        evident |= in_period > 0
    signals |= _standing(index, query, weights)
    # One row that plainly fits shows that the query is about this subject; weaker ones may then follow it.
    fits = evident | (meaning >= weights.min_meaning / 2) if (evident & eligible).any() else evident
    return Ranking(signals, np.sum(list(signals.values()), axis=0), fits)


def _date_match(index: SearchIndex, query: Query) -> Signal:
    observed = index.columns["observed"] // MICROSECONDS_A_DAY
    match = np.zeros(len(index))
    for period in query.periods[:4]:
        start, end = day_number(period.start), day_number(period.end)
        mentioned = (index.columns["mentions_from"] < end) & (index.columns["mentions_until"] > start)
        told_then = np.where(observed >= start, 1 - (observed - end + 1).clip(0) / TOLD_WITHIN_DAYS, 0)
        match = np.maximum(match, np.maximum(mentioned, told_then))
    return match


def _standing(index: SearchIndex, query: Query, weights: Weights) -> dict[str, Signal]:
    """The signals that do not depend on a row's words."""
    days_old = np.abs(instant(query.now) - index.columns["observed"]).astype(np.float32) / MICROSECONDS_A_DAY
    signals: dict[str, Signal] = {"recency": weights.recency * np.exp2(-days_old / RECENCY_HALF_LIFE_DAYS)}
    if "weight" in index.columns:
        signals["importance"] = weights.importance * index.columns["weight"]
    by_label = {
        "confirmed": [weights.confirmed * (label.confirmed == "true") for label in index.labels],
        "authority": [weights.authority * _AUTHORITY.get(label.source_kind, 0) for label in index.labels],
        "scope": [weights.scope * bool(label.scope) for label in index.labels],
        "speaker": [weights.speaker * _is_named(label.speaker, query) for label in index.labels],
    }
    return signals | {
        name: np.array(parts, np.float32)[index.label_of] for name, parts in by_label.items() if any(parts)
    }


def _is_named(speaker: str, query: Query) -> bool:
    return bool(speaker) and not query.words.isdisjoint(search_terms(speaker))
