"""A network that looks at each token in its context, so that one telling word is not averaged away."""

from dataclasses import dataclass

import numpy as np

from apps.policy.screening.network import Floats


@dataclass(frozen=True)
class Spotter:
    """Each column of `cues` is a pattern, and counts as strongly as the token that fits it best."""

    cues: Floats
    floors: Floats
    output: Floats
    bias: Floats

    def logits(self, states: Floats) -> Floats:
        """For one text, from the embedding model's inner state of each of its tokens."""
        spotted = np.maximum((states @ self.cues).max(axis=0) - self.floors, 0)
        return np.asarray(spotted @ self.output + self.bias)
