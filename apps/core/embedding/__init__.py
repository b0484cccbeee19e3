"""Turns text into unit vectors with the configured model."""

from collections.abc import Sequence
from functools import cache
from typing import Protocol

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from apps.core.embedding.local import LocalModel

Vectors = NDArray[np.float32]


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of length 1 for each text."""


@cache
def embedder() -> Embedder:
    return LocalModel(settings.EMBEDDING_MODEL)


def embed(texts: Sequence[str]) -> Vectors:
    return embedder().embed(texts)
