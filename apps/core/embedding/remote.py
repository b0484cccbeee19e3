"""An embedding model behind an OpenAI-compatible endpoint."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from apps.core.embedding.vectors import Vectors, unit_rows
from apps.core.endpoint import Endpoint

if TYPE_CHECKING:
    from openai import OpenAI

TEXTS_PER_REQUEST = 32
# Endpoints refuse overlong input. A local model reads no further than this either.
MAX_CHARACTERS = 2000


class RemoteModel:
    def __init__(self, name: str, endpoint: Endpoint) -> None:
        self.name = name
        self._endpoint = endpoint
        self._dimensions = 0

    @property
    def dimensions(self) -> int:
        return self._dimensions or int(self.embed(["size"]).shape[1])

    def embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.empty((0, self.dimensions), dtype=np.float32)
        inputs = [text[:MAX_CHARACTERS] or " " for text in texts]  # Empty input is refused too.
        return np.concatenate(
            [
                self._endpoint.call(partial(self._request, inputs[start : start + TEXTS_PER_REQUEST]))
                for start in range(0, len(inputs), TEXTS_PER_REQUEST)
            ]
        )

    def _request(self, texts: list[str], client: OpenAI) -> Vectors:
        answer = client.embeddings.create(model=self.name, input=texts, encoding_format="float")
        by_index = {item.index: item.embedding for item in answer.data}
        vectors = unit_rows(np.array([by_index[index] for index in range(len(texts))], dtype=np.float32))
        self._dimensions = self._dimensions or vectors.shape[1]
        if vectors.shape[1] != self._dimensions:
            raise ValueError("The vectors changed size.")
        return vectors
