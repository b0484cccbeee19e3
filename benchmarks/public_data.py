"""Reads the public data sets from a folder. They are for measuring only, and no part of this project."""

import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from benchmarks.systems import Record

UNDATED = "2026-01-01T00:00:00+00:00"


@dataclass
class Story:
    """One subject's records, what each is evidence of, and questions with the evidence that they need."""

    records: list[Record] = field(default_factory=list)
    evidence: list[set[str]] = field(default_factory=list)
    questions: list[tuple[str, set[str]]] = field(default_factory=list)

    def add(self, text: str, evidence: set[str], at: str = UNDATED, speaker: str = "") -> None:
        self.records.append({"text": text, "at": at, "speaker": speaker})
        self.evidence.append(evidence)


def json_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def locomo_turns(folder: Path) -> Iterator[Story]:
    for sample, story in _locomo(folder):
        for name, at in _sessions(sample):
            for turn in sample["conversation"][name]:
                story.add(turn["text"], {turn["dia_id"]}, at, turn["speaker"])
        yield story


def locomo_facts(folder: Path) -> Iterator[Story]:
    for sample, story in _locomo(folder):
        for name, at in _sessions(sample):
            for facts in sample["observation"].get(f"{name}_observation", {}).values():
                for text, cited in facts:
                    story.add(text, _turn_ids(cited), at)
        yield story


def prefeval(folder: Path) -> Iterator[Story]:
    stories: dict[int, Story] = {}
    for row in json_lines(folder / "prefeval.jsonl"):
        story = stories.setdefault(row["user"], Story())
        story.add(row["preference"], {row["preference"]})
        story.questions.append((row["question"], {row["preference"]}))
    yield from stories.values()


def persona(folder: Path) -> list[Record]:
    return [
        {"text": row["text"], "at": UNDATED, "speaker": ""} for row in json_lines(folder / "persona.jsonl")
    ]


def everyday_sentences(folder: Path) -> list[Record]:
    """Distinct everyday sentences of 5 to 30 words, in a fixed order."""
    stories = [*locomo_facts(folder), *locomo_turns(folder), *prefeval(folder)]
    records = [record for story in stories for record in story.records] + persona(folder)
    found = {sentence for record in records for sentence in re.split(r"(?<=[.!?])\s+", record["text"])}
    kept = sorted(each for each in found if 5 <= len(each.split()) <= 30 and not each.endswith("?"))
    random.Random(1).shuffle(kept)
    return [{"text": text, "at": UNDATED, "speaker": ""} for text in kept]


def questions(folder: Path) -> list[str]:
    stories = [*locomo_facts(folder), *prefeval(folder)]
    queries = sorted({question for story in stories for question, _ in story.questions})
    random.Random(2).shuffle(queries)
    return queries


def _locomo(folder: Path) -> Iterator[tuple[dict[str, Any], Story]]:
    for sample in json.loads((folder / "locomo.json").read_text(encoding="utf-8")):
        asked = [
            (each["question"], _turn_ids(each["evidence"])) for each in sample["qa"] if each["category"] <= 4
        ]
        yield sample, Story(questions=[(question, needed) for question, needed in asked if needed])


def _sessions(sample: dict[str, Any]) -> Iterator[tuple[str, str]]:
    conversation = sample["conversation"]
    for name in conversation:
        if re.fullmatch(r"session_\d+", name):
            at = datetime.strptime(conversation[f"{name}_date_time"], "%I:%M %p on %d %B, %Y").replace(
                tzinfo=UTC
            )
            yield name, at.isoformat()


def _turn_ids(cited: object) -> set[str]:
    """Some are malformed: "D:11:26", "D8:6; D9:17"."""
    return {f"D{int(session)}:{int(turn)}" for session, turn in re.findall(r"D:?(\d+):(\d+)", str(cited))}
