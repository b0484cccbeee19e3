import numpy as np
from numpy.typing import NDArray

type Vectors = NDArray[np.float32]


def unit_rows(vectors: Vectors) -> Vectors:
    lengths = np.sqrt(np.vecdot(vectors, vectors))[:, None]
    if not (np.isfinite(lengths).all() and lengths.all()):
        raise ValueError("A vector has no direction.")
    return np.asarray(vectors / lengths, dtype=np.float32)
