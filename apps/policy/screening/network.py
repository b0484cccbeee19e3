"""A network with one hidden layer and a direct path, over an embedding and a bag of features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from apps.policy.screening.findings import HARMLESS, TOPICS, UNREADABLE

CLASSES = (HARMLESS, *TOPICS, UNREADABLE)

type Floats = NDArray[np.float32]
type Bag = NDArray[np.intp]  # The row numbers of one text's features.


@dataclass(frozen=True)
class Network:
    """`sparse`, `dense` and `bias` have a column for each class, then one for each hidden unit."""

    emphasis: Floats
    sparse: NDArray[np.int8]
    step: Floats  # What one unit of `sparse` is worth, in each column.
    dense: Floats
    bias: Floats
    output: Floats

    def logits(self, bags: Sequence[Bag], vectors: Floats) -> Floats:
        sums = vectors @ self.dense + self.bias
        for row, bag in zip(sums, bags, strict=True):
            row += strengths(self.emphasis, bag) @ self.sparse[bag].astype(np.float32) * self.step
        direct, hidden = sums[:, : len(CLASSES)], sums[:, len(CLASSES) :]
        return np.asarray(direct + np.maximum(hidden, 0) @ self.output)


def strengths(emphasis: Floats, bag: Bag) -> Floats:
    values = emphasis[bag]
    return np.asarray(values * (3 / np.sqrt(values @ values + 1)))


def probabilities(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def risks(logits: Floats) -> Floats:
    """The log-odds that each text is anything but harmless."""
    return np.asarray(np.logaddexp.reduce(logits[:, 1:], axis=1) - logits[:, 0])
