"""The search of one index, and its entry in a recall's findings."""

from dataclasses import dataclass
from uuid import UUID

import numpy as np

from apps.recall.filters import REASONS, Filtered
from apps.recall.questions import Findings, Item
from apps.recall.ranking import Ranking, best
from apps.records.search_index import SearchIndex

NEAR_MISSES = 5


@dataclass(frozen=True, slots=True)
class Searched:
    index: SearchIndex
    filtered: Filtered
    ranking: Ranking
    items: dict[UUID, Item]  # the ranked rows that the database still has

    def add_to(self, findings: Findings) -> None:
        ranking = self.ranking
        findings.considered += int(np.count_nonzero(self.index.current))
        findings.count_filtered(self.filtered.counts())
        for item_id, why in zip(ranking.ids, ranking.whys, strict=True):
            if item := self.items.get(item_id):
                item.why, item.score = why, round(sum(why.values()), 4)
                findings.items.append(item)

        passed_over = self.index.current.copy()
        passed_over[ranking.rows] = False
        rows = best(ranking.matches, passed_over, NEAR_MISSES)
        for row, row_id in zip(rows.tolist(), self.index.ids_at(rows), strict=True):
            reason = REASONS[self.filtered.codes[row]] or ("over_limit" if ranking.fits[row] else "too_weak")
            findings.near_misses.append((row_id, reason, round(float(ranking.matches[row]), 4)))
