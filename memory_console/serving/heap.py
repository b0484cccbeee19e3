"""Keeps glibc's allocator from holding on to memory. Other C libraries lack these calls, and the habit."""

import ctypes

_LIBC = ctypes.CDLL(None)
_M_ARENA_MAX = -8


def limit_arenas() -> None:
    """Each thread would get a heap of its own, and each heap keeps its peak size."""
    if hasattr(_LIBC, "mallopt"):
        _LIBC.mallopt(_M_ARENA_MAX, 2)


def trim() -> None:
    """Gives back what was freed, such as a large batch's memory."""
    if hasattr(_LIBC, "malloc_trim"):
        _LIBC.malloc_trim(0)
