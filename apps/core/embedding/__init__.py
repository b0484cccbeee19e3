"""Turns text into unit vectors with the configured model."""

from collections.abc import Sequence
from functools import lru_cache
from threading import Lock
from typing import TYPE_CHECKING, Protocol, cast

from django.conf import settings

from apps.core.embedding.remote import RemoteModel
from apps.core.embedding.vectors import Vectors
from apps.core.endpoint import Endpoint

if TYPE_CHECKING:
    from apps.core.embedding.local import LocalModel

__all__ = ["Embedder", "Vectors", "embed", "embedder", "local_embedder"]

_loading = Lock()


class Embedder(Protocol):
    name: str

    @property
    def dimensions(self) -> int: ...

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of length 1 for each text."""


def embedder() -> Embedder:
    """The configured model, loaded once for all threads. Raises `Unavailable`, and tries again next time."""
    with _loading:
        return _load(
            settings.EMBEDDING_MODEL,
            settings.EMBEDDING_URL,
            settings.EMBEDDING_API_KEY,
            settings.EMBEDDING_TIMEOUT,
        )


def local_embedder(name: str) -> LocalModel:
    """A model on this machine, whichever is configured; the same instance if it is that one."""
    with _loading:
        return cast("LocalModel", _load(name, "", settings.EMBEDDING_API_KEY, settings.EMBEDDING_TIMEOUT))


def embed(texts: Sequence[str]) -> Vectors:
    return embedder().embed(texts)


@lru_cache(maxsize=2)
def _load(name: str, url: str, api_key: str, timeout: float) -> Embedder:
    if url:
        endpoint = Endpoint("embedding endpoint", "MEMORY_CONSOLE_EMBEDDING", url, api_key, timeout)
        return RemoteModel(name, endpoint)
    from apps.core.embedding.local import load_model  # Only processes that embed pay for onnxruntime.

    return load_model(name)
