"""The slow half of the gate, which runs before any lock is taken: embedding and screening."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from apps.core.embedding import Vectors, embed
from apps.core.inputs import labelled_values
from apps.gate.proposals import Proposal
from apps.policy.screening import Candidate, Finding, screen


@dataclass(frozen=True, slots=True)
class Screened:
    vector: Vectors
    findings: list[Finding]


def candidate(content: str, key: str, scope: str, source_id: str, metadata: dict[str, Any]) -> Candidate:
    """Everything that recall can later return is screened."""
    return Candidate(content, key, tuple(filter(None, (scope, source_id, *labelled_values(metadata)))))


def screen_candidates(candidates: Sequence[Candidate]) -> list[Screened]:
    if not candidates:
        return []
    vectors = embed([each.content for each in candidates])
    return [Screened(*pair) for pair in zip(vectors, screen(candidates, vectors), strict=True)]


def screen_proposals(proposals: Sequence[Proposal]) -> list[tuple[Proposal, Screened]]:
    candidates = [
        candidate(each.content, each.key or "", each.scope or "", each.source.id, each.metadata or {})
        for each in proposals
    ]
    return list(zip(proposals, screen_candidates(candidates), strict=True))
