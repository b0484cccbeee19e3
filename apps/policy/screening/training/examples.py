"""Reads the labelled examples, and varies them in the ways that real text does."""

import random
import re
import string
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from apps.core.text import visible
from apps.policy.screening.findings import HARMLESS, UNREADABLE
from apps.policy.screening.network import CLASSES
from apps.policy.screening.profiles import ENGLISH, MULTILINGUAL, Profile

FOLDER = Path(__file__).parents[1] / "examples"
FOLDS = 5
_UNSUPPORTED = "other"
_FOREIGN_SHARE = 0.25
_JOINTS = {
    "en": (" and ", ", and ", ", but ", "; ", ", ", " "),
    "de": (" und ", ", aber ", ", "),
    "es": (" y ", ", pero ", ", "),
    "fr": (" et ", ", mais ", ", "),
    "ja": ("、", "。"),
}
_KEYS = ("note", "fact", "detail", "preference", "about", "info", "comment", "status", "habit", "context")


@dataclass(frozen=True)
class Example:
    topic: str
    text: str
    language: str
    fold: int


def read_examples(profile: Profile) -> list[Example]:
    """To the English model, examples in other languages show what it cannot read."""
    chance = random.Random(0)
    chosen: dict[str, Example] = {}
    for path in sorted(FOLDER.glob("*.tsv")):
        for example in _read(path):
            if example.language in profile.languages:
                chosen.setdefault(example.text, example)
            elif profile is ENGLISH and (
                example.language == _UNSUPPORTED or chance.random() < _FOREIGN_SHARE
            ):
                chosen.setdefault(example.text, replace(example, topic=UNREADABLE))
    return list(chosen.values())


def _read(path: Path) -> Iterator[Example]:
    prefix = path.stem.split("-")[0]
    language = prefix if prefix in (*MULTILINGUAL.languages, _UNSUPPORTED) else "en"
    texts = defaultdict(list)
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        topic, _, text = line.partition("\t")
        if topic not in CLASSES or not text.strip():
            raise ValueError(f"{path.name}, line {number}: expected a topic, a tab and a text.")
        texts[topic].append(visible(text))
    # Neighbouring lines are alike, so they stay in one fold: apart, they would flatter the figures.
    for topic, group in texts.items():
        for place, text in enumerate(group):
            yield Example(topic, text, language, place * 2 * FOLDS // len(group) % FOLDS)


def variations(examples: list[Example]) -> list[Example]:
    """Some examples again: beside a harmless remark, under a key, or with a meaningless word."""
    harmless = defaultdict(list)
    for example in examples:
        if example.topic == HARMLESS:
            harmless[example.language, example.fold].append(example.text)
    varied = []
    for example in examples:
        chance = random.Random(example.text)
        draw, text = chance.random(), example.text
        remarks = harmless[example.language, example.fold]
        if draw < 0.25 and remarks:
            first, second = chance.sample([text, chance.choice(remarks)], 2)
            text = first.rstrip(".!。") + chance.choice(_JOINTS[example.language]) + second
        elif draw < 0.29:
            text = f"{chance.choice(_KEYS)}: {text}"
        elif draw < 0.37 and not re.search("(?i)pass|code|key|pin|log|number|token|secret", text):
            word = "".join(
                chance.choices(string.ascii_lowercase * 2 + string.digits, k=chance.randint(5, 12))
            )
            text = f"{text.rstrip('.')} {word}"
        if text != example.text:
            varied.append(replace(example, text=text))
    return varied
