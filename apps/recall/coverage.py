"""How much of a query's wording each row has: BM25 over the query's summed IDF, so about 1 for all of it."""

import numpy as np
from numpy.typing import NDArray

from apps.records.search_index import Mask, Positions, SearchIndex

SATURATION = 0.9  # BM25's k1. Its b is 0: a longer row is not a worse one
# A turn often makes sense only with those around it, so it also counts their words.
NEIGHBOUR_SHARES = {-1: 0.5, -2: 0.25, 1: 0.25, 2: 0.125}


def coverage(index: SearchIndex, eligible: Mask, terms: NDArray[np.uint32]) -> NDArray[np.float64]:
    rows, columns = _occurrences(index, eligible, terms)
    if not len(rows):
        return np.zeros(len(index))
    cells, counts = np.unique(rows * len(terms) + columns, return_counts=True)
    holders = np.bincount(cells % len(terms), minlength=len(terms))
    idf = np.log1p((np.count_nonzero(eligible) - holders + 0.5) / (holders + 0.5))
    frequency = counts.astype(np.float64)
    if "thread" in index.columns:
        cells, frequency = _shared_with_neighbours(index, cells, frequency, len(terms))
    gains = idf[cells % len(terms)] * frequency * (SATURATION + 1) / (frequency + SATURATION)
    return np.asarray(np.bincount(cells // len(terms), gains, minlength=len(index)) / idf.sum())


def _occurrences(
    index: SearchIndex, eligible: Mask, terms: NDArray[np.uint32]
) -> tuple[Positions, Positions]:
    """Each use of a query term in an eligible row, as the row and the term's place in `terms`."""
    # The low byte rules out most stored terms in one pass, whatever the query's length.
    low_bytes = np.zeros(256, bool)
    low_bytes[terms & 0xFF] = True
    suspects = np.flatnonzero(low_bytes.take(index.terms.view(np.uint8)[::4]))
    found, rows = index.terms[suspects], index.term_rows[suspects]
    columns = np.searchsorted(terms, found).clip(max=len(terms) - 1)
    hits = (terms[columns] == found) & eligible[rows]
    return rows[hits].astype(np.intp), columns[hits]


def _shared_with_neighbours(
    index: SearchIndex, cells: Positions, frequency: NDArray[np.float64], width: int
) -> tuple[Positions, NDArray[np.float64]]:
    rows, columns = np.divmod(cells, width)
    all_cells, all_frequencies = [cells], [frequency]
    for offset, share in NEIGHBOUR_SHARES.items():
        receivers = index.neighbours[-offset][rows]
        exists = receivers >= 0
        all_cells.append(receivers[exists] * width + columns[exists])
        all_frequencies.append(frequency[exists] * share)
    merged, origins = np.unique(np.concatenate(all_cells), return_inverse=True)
    return merged, np.asarray(np.bincount(origins, np.concatenate(all_frequencies)), np.float64)
