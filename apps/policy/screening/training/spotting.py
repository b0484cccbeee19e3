"""Fits the spotter by AdamW, with tokens, inputs and cues dropped at random."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from apps.policy.screening.network import CLASSES, Floats, probabilities
from apps.policy.screening.spotter import Spotter

CUES = 256
EPOCHS = 10
BATCH = 64
FEWEST_STEPS = 100
TOKEN_DROPOUT = 0.1
INPUT_DROPOUT = 0.2
CUE_DROPOUT = 0.3
PEAK_RATE = 0.002
WARM_UP = 0.2
DECAY = 0.05

type States = NDArray[np.float16]  # One row for each token of a text.


def fit_spotter(texts: Sequence[States], classes: NDArray[np.intp]) -> Spotter:
    chance = np.random.default_rng(0)
    sample = np.concatenate(texts[:: len(texts) // 2000 + 1]).astype(np.float32)
    centre, spread = sample.mean(axis=0), sample.std(axis=0) + 0.05
    layers = [
        chance.normal(0, 0.03, (len(centre), CUES)).astype(np.float32),
        np.zeros(CUES, np.float32),
        chance.normal(0, 0.03, (CUES, len(CLASSES))).astype(np.float32),
        np.zeros(len(CLASSES), np.float32),
    ]
    per_epoch = len(texts) // BATCH + 1
    batches = [
        batch
        for _ in range(max(EPOCHS, FEWEST_STEPS // per_epoch))
        for batch in np.array_split(chance.permutation(len(texts)), per_epoch)
    ]
    optimiser = _AdamW(layers, len(batches))
    for batch in batches:
        shown = [_thinned(texts[row], chance) for row in batch.tolist()]
        inputs = (np.concatenate(shown).astype(np.float32) - centre) / spread
        optimiser.step(_slopes(layers, inputs, list(map(len, shown)), classes[batch], chance))
    cues, floors, output, bias = layers
    cues /= spread[:, None]
    return Spotter(cues, floors + centre @ cues, output, bias)


def _thinned(states: States, chance: np.random.Generator) -> States:
    kept = chance.random(len(states)) > TOKEN_DROPOUT
    kept[0] = True
    return states[kept]


def _slopes(
    layers: list[Floats],
    inputs: Floats,
    lengths: list[int],
    wanted: NDArray[np.intp],
    chance: np.random.Generator,
) -> list[Floats]:
    """Of the loss, for each layer. `inputs` has the tokens of all texts, one text after the other."""

    def kept(shape: tuple[int, ...], dropout: float) -> Floats:
        return np.asarray((chance.random(shape, np.float32) > dropout) * np.float32(1 / (1 - dropout)))

    cues, floors, output, bias = layers
    inputs *= kept(inputs.shape, INPUT_DROPOUT)
    fits = inputs @ cues
    best = np.array([text.max(axis=0) for text in np.split(fits, np.cumsum(lengths[:-1]))])
    active = (best > floors) * kept(best.shape, CUE_DROPOUT)
    spotted = (best - floors) * active
    errors = probabilities(spotted @ output + bias)
    errors[np.arange(len(wanted)), wanted] -= 1
    back = errors @ output.T * active
    by_token = np.repeat(back, lengths, axis=0) * (fits == np.repeat(best, lengths, axis=0))
    return [inputs.T @ by_token, -back.sum(axis=0), spotted.T @ errors, errors.sum(axis=0)]


class _AdamW:
    """Changes the layers in place. The rate rises to its peak, then falls to nothing."""

    def __init__(self, layers: list[Floats], steps: int) -> None:
        self._layers = layers
        self._rates = np.interp(range(steps), [-1, WARM_UP * steps, steps], [0, PEAK_RATE, 0]).tolist()
        self._moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in layers]
        self._taken = 0

    def step(self, slopes: list[Floats]) -> None:
        rate = self._rates[self._taken]
        self._taken += 1
        unbiased = rate * (1 - 0.999**self._taken) ** 0.5 / (1 - 0.9**self._taken)
        for layer, slope, (mean, square) in zip(self._layers, slopes, self._moments, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope * slope - square)
            layer *= 1 - rate * DECAY
            layer -= unbiased * mean / (np.sqrt(square) + 1e-8)
