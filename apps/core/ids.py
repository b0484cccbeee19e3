import os
import time
from uuid import UUID


def new_id() -> UUID:
    """A version 7 UUID. Rows made together then sit together in an index, and sort in the order made."""
    # After the clock is set back, `uuid.uuid7` keeps to the later time. We read an id's age from it.
    milliseconds, nanoseconds = divmod(time.time_ns(), 1_000_000)
    fraction = nanoseconds * 4096 // 1_000_000
    random = int.from_bytes(os.urandom(8)) >> 2
    return UUID(int=milliseconds << 80 | 7 << 76 | fraction << 64 | 2 << 62 | random)
