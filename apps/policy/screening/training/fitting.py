"""Fits the network by AdaGrad with dropout."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from apps.policy.screening.network import CLASSES, Bag, Floats, Network, probabilities, strengths

HIDDEN = 96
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
    levelling = _levelling(vectors - centre)
    sparse, dense, bias, output = _descend(bags, (vectors - centre) @ levelling, classes, emphasis)
    dense = levelling @ dense
    step = np.abs(sparse).max(axis=0) / 127 + 1e-9
    return Network(
        emphasis, np.round(sparse / step).astype(np.int8), step, dense, bias - centre @ dense, output
    )


def _levelling(centred: Floats) -> Floats:
    """Damps the embedding's strongest directions, which tell a text's subject and not whether it is risky."""
    _, spreads, directions = np.linalg.svd(centred, full_matrices=False)
    matrix = directions.T / (spreads + np.median(spreads)) ** 0.8 @ directions
    return np.asarray(matrix * EMBEDDING_GAIN / np.linalg.norm(centred @ matrix, axis=1).mean(), np.float32)


def _descend(
    bags: Sequence[Bag], inputs: Floats, classes: NDArray[np.intp], emphasis: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    chance = np.random.default_rng(0)

    def kept(shape: tuple[int, ...], dropout: float) -> Floats:
        return np.asarray((chance.random(shape, np.float32) > dropout) / np.float32(1 - dropout))

    sparse = np.zeros((len(emphasis), _DIRECT + HIDDEN), np.float32)
    dense = np.zeros((inputs.shape[1], _DIRECT + HIDDEN), np.float32)
    dense[:, _DIRECT:] = chance.normal(0, 0.05, (len(dense), HIDDEN))
    bias = np.zeros(_DIRECT + HIDDEN, np.float32)
    output = chance.normal(0, 0.1, (HIDDEN, _DIRECT)).astype(np.float32)
    sparse_history = np.ones_like(sparse)
    histories = [np.full_like(weights, 0.01) for weights in (dense, bias, output)]
    values = [strengths(emphasis, bag) for bag in bags]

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
            active = (sums[:, _DIRECT:] > 0) * kept((len(batch), HIDDEN), DROPOUT)
            hidden = sums[:, _DIRECT:] * active
            errors = probabilities(sums[:, :_DIRECT] + hidden @ output)
            errors[np.arange(len(batch)), classes[batch]] -= 1

            back = np.hstack([errors, errors @ output.T * active])
            slope = present.T @ back
            sparse_history[used] = history = sparse_history[used] + slope * slope
            sparse[used] -= SPARSE_RATE * slope / np.sqrt(history)
            slopes = (embedded.T @ back, back.sum(axis=0), hidden.T @ errors)
            for weights, slope, history in zip((dense, bias, output), slopes, histories, strict=True):
                history += slope * slope
                weights -= DENSE_RATE * slope / np.sqrt(history)
    return sparse, dense, bias, output
