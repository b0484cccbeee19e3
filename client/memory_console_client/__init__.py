"""Client for Memory Console's API."""

from memory_console_client.clients import AsyncClient, Client
from memory_console_client.errors import (
    Forbidden,
    InvalidRequest,
    MemoryConsoleError,
    NotFound,
    NotSaved,
    RateLimited,
    Stale,
    Unauthenticated,
    Unavailable,
)

__all__ = [
    "AsyncClient",
    "Client",
    "Forbidden",
    "InvalidRequest",
    "MemoryConsoleError",
    "NotFound",
    "NotSaved",
    "RateLimited",
    "Stale",
    "Unauthenticated",
    "Unavailable",
]
