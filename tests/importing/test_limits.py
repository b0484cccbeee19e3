import tracemalloc

import pytest

from apps.core.errors import Invalid
from tests.importing.samples import read, zipped

MEMORY_CAP = 32 * 1024 * 1024
PAST_A_LIMIT = {
    "line": (lambda: b"Likes tea\n" + b"a" * 8_000_000, "million characters"),
    "columns": (lambda: b"subject,content" + b",a" * 199 + b"\nada,Likes tea\n", "200"),
    "levels": (lambda: b'[{"content": "Likes tea", "metadata": ' + b"[" * 4_000_000, "deeply nested"),
    "values": (lambda: b'[{"content": "Likes tea", "metadata": [' + b"{},\n" * 2_000_000, "too large"),
    "expansion": (lambda: zipped({"memories.txt": "Likes tea\n" * 4_000_000}), "too large to unpack"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused_in_bounded_memory(name):
    make, reason = PAST_A_LIMIT[name]
    file = make()

    tracemalloc.start()
    try:
        with pytest.raises(Invalid, match=reason):
            read(file, subject="ada")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < MEMORY_CAP
