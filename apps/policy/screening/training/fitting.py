"""Fits the network by AdaGrad with dropout."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from apps.policy.screening.network import CLASSES, Bag, Floats, Network, probabilities, strengths

MEMBERS = (32, 32, 0)  # Hidden units of the networks that are averaged; the last is linear.
EPOCHS = 7
BATCH = 32
EMBEDDING_GAIN = 5
DROPOUT = 0.3
EMBEDDING_DROPOUT = 0.2
SPARSE_RATE = 0.2
DENSE_RATE = 0.04
_DIRECT = len(CLASSES)


def fit(bags: Sequence[Bag], vectors: Floats, classes: NDArray[np.intp], emphasis: Floats) -> Network:
    centre = vectors.mean(axis=0)
    inputs = (vectors - centre) * EMBEDDING_GAIN
    members = [_fit_one(bags, inputs, classes, emphasis, units, seed) for seed, units in enumerate(MEMBERS)]

    def merged(parts: list[Floats]) -> Floats:
        direct = np.mean([part[..., :_DIRECT] for part in parts], axis=0)
        return np.concatenate([direct, *(part[..., _DIRECT:] for part in parts)], axis=-1)

    dense = merged([member.dense for member in members]) * EMBEDDING_GAIN
    return Network(
        emphasis,
        merged([member.sparse for member in members]),
        dense,
        merged([member.bias for member in members]) - centre @ dense,
        np.vstack([member.output for member in members]) / len(members),
    )


def _fit_one(
    bags: Sequence[Bag], inputs: Floats, classes: NDArray[np.intp], emphasis: Floats, units: int, seed: int
) -> Network:
    chance = np.random.default_rng(seed)

    def kept(shape: tuple[int, ...], dropout: float) -> Floats:
        return (chance.random(shape, np.float32) > dropout) / np.float32(1 - dropout)

    sparse = np.zeros((len(emphasis), _DIRECT + units), np.float32)
    dense = np.zeros((inputs.shape[1], _DIRECT + units), np.float32)
    dense[:, _DIRECT:] = chance.normal(0, 0.05, (len(dense), units))
    bias = np.zeros(_DIRECT + units, np.float32)
    output = chance.normal(0, 0.1, (units, _DIRECT)).astype(np.float32)
    sparse_history = np.ones_like(sparse)
    histories = [np.full_like(weights, 0.01) for weights in (dense, bias, output)]
    values = [strengths(emphasis, bag) for bag in bags]
    sparse_rate = SPARSE_RATE if units else 3 * SPARSE_RATE

    for _ in range(EPOCHS):
        for batch in np.array_split(chance.permutation(len(bags)), len(bags) // BATCH + 1):
            used, columns = np.unique(np.concatenate([bags[row] for row in batch]), return_inverse=True)
            present = np.zeros((len(batch), len(used)), np.float32)
            rows = np.repeat(np.arange(len(batch)), [len(bags[row]) for row in batch])
            present[rows, columns] = np.concatenate([values[row] for row in batch]) * kept(
                rows.shape, DROPOUT
            )
            embedded = inputs[batch] * kept((len(batch), len(dense)), EMBEDDING_DROPOUT)

            sums = present @ sparse[used] + embedded @ dense + bias
            active = (sums[:, _DIRECT:] > 0) * kept((len(batch), units), DROPOUT)
            hidden = sums[:, _DIRECT:] * active
            errors = probabilities(sums[:, :_DIRECT] + hidden @ output)
            errors[np.arange(len(batch)), classes[batch]] -= 1

            back = np.hstack([errors, errors @ output.T * active])
            slope = present.T @ back
            sparse_history[used] = history = sparse_history[used] + slope * slope
            sparse[used] -= sparse_rate * slope / np.sqrt(history)
            slopes = (embedded.T @ back, back.sum(axis=0), hidden.T @ errors)
            for weights, slope, history in zip((dense, bias, output), slopes, histories, strict=True):
                history += slope * slope
                weights -= DENSE_RATE * slope / np.sqrt(history)
    return Network(emphasis, sparse, dense, bias, output)
