"""The trained model: what a passage is about, and how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np

from apps.policy.screening.concepts import concepts
from apps.policy.screening.features import emphasis, features
from apps.policy.screening.findings import UNREADABLE, Finding
from apps.policy.screening.network import CLASSES, Bag, Floats, Network, probabilities, risks
from apps.policy.screening.profiles import Profile
from apps.policy.screening.spotter import Spotter

_SECOND_TOPIC = 0.3
# Each further passage of a text is a further chance of a false alarm, so each must be a little clearer.
_CAUTION = 0.7


@dataclass(frozen=True)
class Vocabulary:
    languages: tuple[str, ...]
    words: frozenset[str]
    rows: dict[str, int]

    def bag(self, text: str) -> Bag:
        found = features(text, concepts(self.languages), self.words)
        return np.array(sorted([row for row in map(self.rows.get, found) if row is not None]), dtype=np.intp)

    def emphasis(self) -> Floats:
        return np.array([emphasis(name) for name in self.rows], dtype=np.float32)


@dataclass(frozen=True, slots=True)
class Reading:
    """What is kept of one run of the embedding model over a text."""

    vector: Floats
    spotted: Floats  # the spotter's logits


def combined(by_network: Floats, spotted: Floats) -> Floats:
    return (by_network + spotted) / 2


@dataclass(frozen=True)
class Classifier:
    vocabulary: Vocabulary
    network: Network
    spotter: Spotter
    hold_at: float  # log-odds of any risk
    certain_at: float  # probability of one topic

    def classify(
        self, texts: Sequence[str], readings: Sequence[Reading], among: Sequence[int]
    ) -> list[list[Finding]]:
        """`among` says, for each passage, how many passages its text has."""
        vectors = np.array([reading.vector for reading in readings])
        by_network = self.network.logits([self.vocabulary.bag(text) for text in texts], vectors)
        logits = combined(by_network, np.array([reading.spotted for reading in readings]))
        findings: list[list[Finding]] = [[] for _ in texts]
        for row in np.flatnonzero(risks(logits) >= self.hold_at + _CAUTION * np.log(among)):
            chances = dict(
                zip(CLASSES[1:], probabilities(logits[row : row + 1])[0, 1:].tolist(), strict=True)
            )
            first, second = sorted(chances, key=chances.__getitem__, reverse=True)[:2]
            certain = first != UNREADABLE and chances[first] >= self.certain_at
            findings[row].append(Finding(first, "model", certain))
            if chances[second] >= _SECOND_TOPIC:
                findings[row].append(Finding(second, "model", False))
        return findings

    def save(self, path: Path) -> None:
        network = self.network
        np.savez_compressed(
            path,
            words=_packed(sorted(self.vocabulary.words)),
            features=_packed(list(self.vocabulary.rows)),
            sparse=network.sparse,
            step=network.step,
            dense=network.dense,
            bias=network.bias,
            output=network.output,
            thresholds=[self.hold_at, self.certain_at],
            **{f"spotter_{name}": layer for name, layer in vars(self.spotter).items()},
        )


@cache
def load_classifier(profile: Profile) -> Classifier:
    with np.load(profile.weights) as saved:
        rows = {name: row for row, name in enumerate(_unpacked(saved["features"]))}
        vocabulary = Vocabulary(profile.languages, frozenset(_unpacked(saved["words"])), rows)
        layers = (saved[name] for name in ("sparse", "step", "dense", "bias", "output"))
        network = Network(vocabulary.emphasis(), *layers)
        spotter = Spotter(*(saved[f"spotter_{field.name}"] for field in fields(Spotter)))
        return Classifier(vocabulary, network, spotter, *saved["thresholds"].tolist())


def _packed(names: list[str]) -> np.ndarray:
    return np.frombuffer("\n".join(names).encode(), dtype=np.uint8)


def _unpacked(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split("\n")
