"""The slow half of the gate: embedding and screening. Unless it is brief, it ends before a lock is taken."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import Any

from django.conf import settings

from apps.core import llm
from apps.core.background import meanwhile
from apps.core.embedding import Vectors
from apps.core.errors import TooLarge
from apps.core.inputs import labelled_values
from apps.gate.proposals import Proposal
from apps.policy.screening import Candidate, Finding, Screened, screen

MAX_CHARACTERS_IN_A_CALL = 2_500_000
_PORTION = 200_000  # characters
_BRIEF = 400


class BeingScreened:
    """Reading it waits for the result."""

    def __init__(self, one: Candidate) -> None:
        self._results = meanwhile(screen_candidates, [one])

    @property
    def vector(self) -> Vectors:
        return self._results.result()[0].vector

    @property
    def findings(self) -> list[Finding]:
        return self._results.result()[0].findings


type Entry = tuple[Proposal, Screened | BeingScreened]


def candidate(content: str, key: str, scope: str, source_id: str, metadata: dict[str, Any]) -> Candidate:
    """Everything that recall can later return is screened."""
    return Candidate(content, key, tuple(filter(None, (scope, source_id, *labelled_values(metadata)))))


def require_screenable(texts: Iterable[str]) -> None:
    """Bounds the work of one call. Screening reads a ligature as its letters, of which there can be 18."""
    lengths = (len(unicodedata.normalize("NFKC", text)) for text in texts)
    if any(total > MAX_CHARACTERS_IN_A_CALL for total in accumulate(lengths)):
        raise TooLarge(
            f"One call may bring at most {MAX_CHARACTERS_IN_A_CALL:,} characters of text. Split it."
        )


def texts_of(proposals: Iterable[Proposal]) -> Iterator[str]:
    return (text for proposal in proposals for text in _texts(_candidate_of(proposal)))


def screen_candidates(candidates: Sequence[Candidate]) -> list[Screened]:
    """A large batch goes in portions, since each passage of a portion has its vector in memory."""
    totals = accumulate(sum(map(len, _texts(each))) for each in candidates)
    screened = []
    for _, group in groupby(zip(totals, candidates, strict=True), lambda pair: pair[0] // _PORTION):
        screened += screen([each for _, each in group])
    return screened


def start_screening(proposals: Sequence[Proposal]) -> list[Entry]:
    """One short text takes about as long as reading its subject does, so the two go side by side."""
    if len(proposals) == 1 and not settings.EMBEDDING_URL and not llm.configured():
        one = _candidate_of(proposals[0])
        if sum(map(len, _texts(one))) <= _BRIEF:
            return [(proposals[0], BeingScreened(one))]
    return screen_proposals(proposals)


def screen_proposals(proposals: Sequence[Proposal]) -> list[Entry]:
    return list(zip(proposals, screen_candidates(list(map(_candidate_of, proposals))), strict=True))


def _candidate_of(proposal: Proposal) -> Candidate:
    key, scope, metadata = proposal.key or "", proposal.scope or "", proposal.metadata or {}
    return candidate(proposal.content, key, scope, proposal.source.id, metadata)


def _texts(of: Candidate) -> tuple[str, ...]:
    return of.content, of.key, *of.labels
