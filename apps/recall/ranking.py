"""Ranks the eligible rows of an index. A score is the sum of its signals, which `why` lists.

Every row is matched against the query. The signals that can only reorder close rows go to a shortlist.
"""

from dataclasses import dataclass
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from apps.core.terms import search_terms
from apps.recall.abstention import ENOUGH_WORDS, meaning_floor
from apps.recall.coverage import coverage
from apps.recall.query import Query
from apps.recall.weights import Weights
from apps.records.models import SourceKind
from apps.records.search_index import MICROSECONDS_A_DAY, Mask, Positions, SearchIndex, day_number, instant

type Signal = NDArray[np.floating]

SHORTLIST = 100
EXACT_MATCH = 5.0
RECENCY_HALF_LIFE_DAYS = 90
TOLD_WITHIN_DAYS = 7  # people speak of an event some days after it
LEADERS = 3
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
    rows: Positions  # the best first
    ids: list[UUID]
    whys: list[dict[str, float]]
    matches: Signal  # for every row of the index, eligible or not
    fits: Mask  # bears on the query at all


def rank(index: SearchIndex, eligible: Mask, query: Query, weights: Weights, limit: int) -> Ranking:
    # First all that needs no vector, while the model works on the query's.
    words = coverage(index, eligible, query.terms)
    signals, fits = _literal_matches(index, query, words, weights)
    matches = sum(signals.values(), np.zeros(len(index)))
    floor = meaning_floor(query.intent, weights.min_meaning, int(np.count_nonzero(eligible)))
    share = query.intent.following_share

    meaning = index.cosines(query.embedding.result()[0])
    if not query.is_legible:
        meaning = meaning * (words > 0)  # to the model, all text in that script is alike
    signals = {"meaning": weights.meaning * meaning} | signals
    matches += signals["meaning"]
    fits |= meaning >= floor
    if not (fits & eligible).any():
        return Ranking(np.empty(0, np.intp), [], [], matches, fits)

    # One row that plainly fits shows that the query bears on this subject; weaker ones may follow it.
    fits |= (meaning >= floor * share) | (words >= ENOUGH_WORDS * share)
    shortlist = best(matches, fits & eligible, limit + SHORTLIST)
    signals = {name: signal[shortlist] for name, signal in signals.items()}
    signals |= _company(index, shortlist, matches[shortlist] - signals.get("exact", 0), query, weights)
    signals |= _standing(index, shortlist, query, weights)
    table = np.array(list(signals.values()), np.float64)
    order = (-table.sum(axis=0)).argsort(kind="stable")[:limit]
    whys = [
        {name: part for name, part in zip(signals, parts, strict=True) if part}
        for parts in table.T[order].round(4).tolist()
    ]
    rows = shortlist[order]
    return Ranking(rows, index.ids_at(rows), whys, matches, fits)


def best(scores: Signal, among: Mask, count: int) -> Positions:
    (rows,) = among.nonzero()
    losses = -scores[rows]
    if len(rows) > count:
        kept = losses.argpartition(count)[:count]
        rows, losses = rows[kept], losses[kept]
    return rows[losses.argsort(kind="stable")]


def _literal_matches(
    index: SearchIndex, query: Query, words: Signal, weights: Weights
) -> tuple[dict[str, Signal], Mask]:
    """The signals from what the query says in so many words, and the rows that fit by those alone."""
    # Only English is stemmed well. Elsewhere, a small share of the words is mostly chance.
    signals: dict[str, Signal] = {"words": weights.words * (words**2 if query.is_foreign else words)}
    fits = words >= ENOUGH_WORDS
    if query.periods:
        in_period = _date_match(index, query)
        signals["date"] = weights.date * in_period
        # "What did I do last week?" has nothing to go on but its date; a question of history has one too.
        fits |= (in_period > 0) & (query.intent.is_personal or not query.words)
    named = [weights.speaker * _is_named(label.speaker, query) for label in index.labels]
    if any(named):
        signals["speaker"] = np.array(named)[index.label_of]
    if len(equal := index.term_rows[index.terms == query.whole_text]):
        signals["exact"] = np.zeros(len(index))
        signals["exact"][equal], fits[equal] = EXACT_MATCH, True
    return signals, fits


def _date_match(index: SearchIndex, query: Query) -> Signal:
    observed = index.columns["observed"] // MICROSECONDS_A_DAY
    match = np.zeros(len(index))
    for period in query.periods[:4]:
        start, end = day_number(period.start), day_number(period.end)
        mentioned = (index.columns["mentions_from"] < end) & (index.columns["mentions_until"] > start)
        told_then = np.where(observed >= start, 1 - (observed - end + 1).clip(0) / TOLD_WITHIN_DAYS, 0)
        match = np.maximum(match, np.maximum(mentioned, told_then))
    return match


def _company(
    index: SearchIndex, shortlist: Positions, matches: Signal, query: Query, weights: Weights
) -> dict[str, Signal]:
    """What resembles the best matches, or was said on the same day as a good one, tends to be wanted too."""
    vectors = index.vectors_at(shortlist)
    theme = vectors[:LEADERS].sum(axis=0) / min(LEADERS, len(vectors))
    if query.is_foreign:
        # To the multilingual model some rows resemble everything, and would gain whatever was asked.
        theme -= vectors.mean(axis=0)
    signals: dict[str, Signal] = {"related": weights.related * (vectors @ theme)}
    days = index.columns["observed"][shortlist] // MICROSECONDS_A_DAY
    if (days != days[0]).any():
        first_of_the_day = (days[:, None] == days).argmax(axis=1)
        signals["occasion"] = weights.occasion * matches[first_of_the_day]
    return signals


def _standing(index: SearchIndex, shortlist: Positions, query: Query, weights: Weights) -> dict[str, Signal]:
    """The signals that do not depend on a row's words."""
    days_old = np.abs(instant(query.now) - index.columns["observed"][shortlist]) / MICROSECONDS_A_DAY
    signals: dict[str, Signal] = {"recency": weights.recency * np.exp2(-days_old / RECENCY_HALF_LIFE_DAYS)}
    if "weight" in index.columns:
        signals["importance"] = weights.importance * index.columns["weight"][shortlist]
    by_label = [
        (
            weights.confirmed * (label.confirmed == "true"),
            weights.authority * _AUTHORITY.get(label.source_kind, 0),
            weights.scope * bool(label.scope),
        )
        for label in index.labels
    ]
    by_row = np.array(by_label)[index.label_of[shortlist]]
    signals["confirmed"], signals["authority"], signals["scope"] = by_row.T
    if "authority" in index.columns:
        signals["authority"] = weights.authority * index.columns["authority"][shortlist]
    return signals


def _is_named(speaker: str, query: Query) -> bool:
    return bool(speaker) and not query.words.isdisjoint(search_terms(speaker))
