"""Which rows of an index may be recalled, and why the others may not."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from apps.accounts.models import Subject
from apps.recall.questions import Question
from apps.records.models import Status
from apps.records.search_index import Label, Mask, SearchIndex, instant

REASONS = (
    "",
    "held",
    "paused",
    "replaced",
    "topic_off",
    "other_scope",
    "other_layer",
    "expired",
    "not_yet",
    "not_permitted",
    "overruled",
    "not_asked_for",
    "gone",
)
CODES = {reason: code for code, reason in enumerate(REASONS)}
_BY_STATUS: dict[str, str] = {Status.PENDING: "held", Status.PAUSED: "paused", Status.SUPERSEDED: "replaced"}


@dataclass(frozen=True, slots=True)
class Filtered:
    codes: NDArray[np.int8]  # for each row, an index into REASONS
    eligible: Mask

    def rule_out(self, rows: Mask, reason: str) -> None:
        self.codes[self.eligible & rows] = CODES[reason]
        self.eligible[rows] = False

    def counts(self) -> dict[str, int]:
        totals = np.bincount(self.codes, minlength=len(REASONS)).tolist()
        return {reason: total for reason, total in zip(REASONS[1:-1], totals[1:-1], strict=True) if total}


def filter_rows(index: SearchIndex, subject: Subject, question: Question, now: datetime) -> Filtered:
    by_label = [CODES[_objection(label, subject, question)] for label in index.labels]
    codes = np.array(by_label, np.int8)[index.label_of]
    if question.as_of:
        then = instant(question.as_of)
        if "valid_until" in index.columns:
            codes[(codes == 0) & (index.columns["valid_until"] <= then)] = CODES["replaced"]
        codes[(codes == 0) & (index.columns["observed"] > then)] = CODES["not_yet"]
    codes[index.columns["expires"] <= instant(now)] = CODES["expired"]
    codes[~index.current] = CODES["gone"]
    return Filtered(codes, codes == 0)


def _objection(label: Label, subject: Subject, question: Question) -> str:
    if label.status != Status.ACTIVE and not (question.as_of and label.status == Status.SUPERSEDED):
        return _BY_STATUS[label.status]
    if label.category in subject.paused_categories:
        return "topic_off"
    if label.scope and label.scope != question.scope:
        return "other_scope"
    return "" if label.layer in question.layers else "other_layer"
