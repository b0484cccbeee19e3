"""Downloads the embedding model and proves that it loads, in a process whose memory is then given back."""

import os
import sys

from apps.core.embedding import embedder
from apps.core.errors import Unavailable
from memory_console.serving.child import obey_supervisor

if __name__ == "__main__":
    obey_supervisor(stop=lambda: os._exit(1))
    try:
        embedder()
    except Unavailable as error:
        sys.exit(error.detail)
