"""Fits the network by AdaGrad, on inputs made harder so that it does not learn the examples by heart."""

from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from apps.policy.screening.network import CLASSES, Bag, Floats, Network, probabilities, strengths

HIDDEN = 128
EPOCHS = 12
AVERAGED_EPOCHS = 5
BATCH = 32
EMBEDDING_GAIN = 5
FEATURE_DROPOUT = 0.2
EMBEDDING_DROPOUT = 0.2
HIDDEN_DROPOUT = 0.3
# The share of texts shown without their wording, and the share shown without their embedding. Each half of
# the input must then do alone, as it has to when a text's words are new or the embedding misses a hint.
ONE_SIDED = 0.2
# How far each embedding is pushed towards a wrong answer, as a share of its length.
NUDGE = 0.03
SPARSE_RATE = 0.2
DENSE_RATE = 0.04
_DIRECT = len(CLASSES)


def fit(
    bags: Sequence[Bag],
    vectors: Floats,
    classes: NDArray[np.intp],
    emphasis: Floats,
    is_wording: NDArray[np.bool_],
) -> Network:
    centre = vectors.mean(axis=0)
    levelling = _levelling(vectors - centre)
    epochs = _descend(bags, (vectors - centre) @ levelling, classes, emphasis, is_wording)
    last = deque(epochs, AVERAGED_EPOCHS)
    sparse, dense, bias, output = (np.mean(layer, axis=0) for layer in zip(*last, strict=True))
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
    bags: Sequence[Bag],
    inputs: Floats,
    classes: NDArray[np.intp],
    emphasis: Floats,
    is_wording: NDArray[np.bool_],
) -> Iterator[list[Floats]]:
    """The layers after each epoch."""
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

    def judge(sums: Floats, awake: Floats, wanted: NDArray[np.intp]) -> tuple[Floats, Floats, Floats]:
        """The hidden units, and the slope of the loss at the logits and at `sums`."""
        active = (sums[:, _DIRECT:] > 0) * awake
        hidden = sums[:, _DIRECT:] * active
        errors = probabilities(sums[:, :_DIRECT] + hidden @ output)
        errors[np.arange(len(wanted)), wanted] -= 1
        return hidden, errors, np.hstack([errors, errors @ output.T * active])

    for _ in range(EPOCHS):
        for batch in np.array_split(chance.permutation(len(bags)), len(bags) // BATCH + 1):
            side = chance.random(len(batch))
            found = np.concatenate([bags[row] for row in batch.tolist()])
            rows = np.repeat(np.arange(len(batch)), [len(bags[row]) for row in batch.tolist()])
            strength = np.concatenate([values[row] for row in batch]) * kept(rows.shape, FEATURE_DROPOUT)
            shown = (strength > 0) & ~(is_wording[found] & (side[rows] < ONE_SIDED))
            used, columns = np.unique(found[shown], return_inverse=True)
            present = np.zeros((len(batch), len(used)), np.float32)
            present[rows[shown], columns] = strength[shown]
            embedded = inputs[batch] * kept((len(batch), len(dense)), EMBEDDING_DROPOUT)
            embedded[side > 1 - ONE_SIDED] = 0

            by_features = present @ sparse[used] + bias
            awake = kept((len(batch), HIDDEN), HIDDEN_DROPOUT)
            worse = judge(by_features + embedded @ dense, awake, classes[batch])[2] @ dense.T
            embedded += NUDGE * EMBEDDING_GAIN * worse / (np.linalg.norm(worse, axis=1)[:, None] + 1e-12)
            hidden, errors, back = judge(by_features + embedded @ dense, awake, classes[batch])

            slope = present.T @ back
            sparse_history[used] = history = sparse_history[used] + slope * slope
            sparse[used] -= SPARSE_RATE * slope / np.sqrt(history)
            slopes = (embedded.T @ back, back.sum(axis=0), hidden.T @ errors)
            for weights, slope, history in zip((dense, bias, output), slopes, histories, strict=True):
                history += slope * slope
                weights -= DENSE_RATE * slope / np.sqrt(history)
        yield [layer.copy() for layer in (sparse, dense, bias, output)]
