"""Screens candidates for the write gate."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from apps.core import llm
from apps.core.embedding import Vectors
from apps.core.text import visible
from apps.policy.screening.classifier import Reading
from apps.policy.screening.findings import CONFIDENTIAL_TOPICS, Candidate, Finding
from apps.policy.screening.passages import passages
from apps.policy.screening.profiles import MULTILINGUAL
from apps.policy.screening.reader import Passage, Reader
from apps.policy.screening.second_opinion import second_opinions

_MACHINE_MADE = re.compile(
    r"\b[\da-fA-F]{8}[\da-fA-F-]{4,}\b|\b\d{4}-\d\d-\d\d[T\d:.+Z-]*|\bhttps?://[^\s/]*"
)
# Differences of spelling too slight to embed the text again for.
_TYPOGRAPHY = str.maketrans("‘’“”–？！（）：", "''\"\"-?!():")
_JOINERS = re.compile(r"[_/#=&?]+|(?<=\w)[.:-](?=\w)|(?<=[a-z]{2})(?=[A-Z][a-z]{2})")


@dataclass(frozen=True, slots=True)
class Screened:
    vector: Vectors  # of the content, by the configured model
    findings: list[Finding]


def screen(candidates: Sequence[Candidate]) -> list[Screened]:
    """Embeds each content too, since one run of the model serves both. May wait for the LLM."""
    reader = Reader()
    embedded = reader.embedded([candidate.content for candidate in candidates])
    results, texts = [], []
    for candidate, (_, reading) in zip(candidates, embedded, strict=True):
        content = reader.plain(candidate.content)
        written = [candidate.content, *candidate.labels]
        if candidate.key:
            written.append(f"{candidate.key}: {candidate.content}")
        results.append(reader.by_rule(*written, content, *map(reader.plain, written[1:])))
        usable = content == " ".join(candidate.content.translate(_TYPOGRAPHY).split())
        texts.append(list(_content_passages(reader, candidate, content, reading if usable else None)))
        texts.append([passage for label in candidate.labels for passage in _label_passages(reader, label)])
    by_model = iter(reader.by_model(texts))
    for findings in results:
        findings += next(by_model) + next(by_model)
    if llm.configured():
        _add_second_opinions(candidates, results)
    return [Screened(vector, _distinct(found)) for (vector, _), found in zip(embedded, results, strict=True)]


def unreadable_fix() -> str:
    if Reader().profile is MULTILINGUAL:
        fix = "The multilingual model cannot read every script, so a person has to judge such text."
    else:
        setting = f"MEMORY_CONSOLE_EMBEDDING_MODEL to {MULTILINGUAL.model}"
        fix = f"To screen languages other than English, set {setting}."
    if llm.configured():
        fix += " Text is also held when the LLM gives no verdict: the server log says why."
    return fix


def _content_passages(
    reader: Reader, candidate: Candidate, content: str, reading: Reading | None
) -> Iterator[Passage]:
    parts = passages(candidate.content, reader.plain) if "\n" in candidate.content else passages(content, str)
    for part in parts:
        yield Passage(part, reading if part == content else None)
    key = _as_words(reader, candidate.key)
    if key and parts:
        # An ordinary key changes too little to pay for a second embedding.
        reusable = parts[0] == content and reader.is_routine(key)
        yield Passage(f"{key}: {parts[0]}", reading if reusable else None)
    elif key:
        yield Passage(f"{key}: {content}")


def _label_passages(reader: Reader, label: str) -> Iterator[Passage]:
    words = _as_words(reader, label)
    if not reader.is_routine(words):
        yield from map(Passage, passages(words, str))


def _as_words(reader: Reader, label: str) -> str:
    return " ".join(_JOINERS.sub(" ", _MACHINE_MADE.sub(" ", reader.plain(label))).split()) if label else ""


def _add_second_opinions(candidates: Sequence[Candidate], results: list[list[Finding]]) -> None:
    asked = [
        (candidate, findings)
        for candidate, findings in zip(candidates, results, strict=True)
        if not any(finding.topic in CONFIDENTIAL_TOPICS for finding in findings)
    ]
    texts = ["\n".join(map(visible, filter(None, (c.key, c.content, *c.labels)))) for c, _ in asked]
    for (_, findings), opinion in zip(asked, second_opinions(texts), strict=True):
        findings += opinion


def _distinct(findings: list[Finding]) -> list[Finding]:
    """One finding for each topic: a certain one if there is any, and those first."""
    by_topic: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda finding: not finding.certain):
        by_topic.setdefault(finding.topic, finding)
    return list(by_topic.values())
