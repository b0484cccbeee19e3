"""Runs the detectors over candidates and turns."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from stdnum import luhn

from apps.core.embedding import Vectors, embed
from apps.core.text import visible
from apps.policy.screening.findings import HARMLESS, TOPICS, Candidate, Finding

_CARD = re.compile(r"(?<![\w-])[3-6](?:[ -]?\d){14,15}(?![\w-])")
_PASSWORD = re.compile(r"(?i)\b(?:password|passcode|pin|api key)(?: is |: )\S+")


@cache
def _weights() -> Vectors:
    weights: Vectors = np.load(Path(__file__).parent / "weights" / "english.npz")["linear"]
    return weights


def screen(candidates: Sequence[Candidate], vectors: Vectors) -> list[list[Finding]]:
    odds = np.exp(vectors @ _weights()[:-1] + _weights()[-1])
    results = []
    for candidate, row in zip(candidates, odds / odds.sum(axis=1, keepdims=True), strict=True):
        text = visible(" ".join([f"{candidate.key}: {candidate.content}", *candidate.labels]))
        findings = []
        if _PASSWORD.search(text):
            findings.append(Finding("secret", "pattern", True))
        if any(luhn.is_valid(re.sub(r"\D", "", number)) for number in _CARD.findall(text)):
            findings.append(Finding("identifier", "checksum", True))
        topic = (HARMLESS, *TOPICS)[row.argmax()]
        if topic != HARMLESS and row[0] < 0.15:
            findings.append(Finding(topic, "model", bool(row.max() > 0.75)))
        results.append(findings)
    return results


def mask(texts: Sequence[str], refused: Collection[str]) -> list[str]:
    def masked(sentence: str) -> str:
        findings = screen([Candidate(sentence)], embed([sentence]))[0] if sentence.strip() else []
        return "[removed]" if any(f.certain and f.topic in refused for f in findings) else sentence

    return ["".join(map(masked, re.split(r"((?<=[.!?])\s+|\n)", text))) for text in texts]


def unreadable_fix() -> str:
    return (
        "To screen languages other than English, set MEMORY_CONSOLE_EMBEDDING_MODEL to "
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2."
    )
