"""Which documents stay. Each is compared with those that are kept, so no chain of neighbours collapses."""

from typing import NamedTuple

import numpy as np

from ghirbal.duplicates.minhash import HASHES
from ghirbal.kernels.compiled import entry, i64, stage, u64, unsigned

# Pages that share a template share a band, and comparing each with all would take quadratic time. A true
# duplicate shares other bands too, which hold some of its own text.
_MOST_IN_A_BUCKET = 16
# A band is one 64-bit key, and each costs 16 bytes a document on the disk.
_WIDEST, _MOST_BANDS = 8, 32


class Bands(NamedTuple):
    """Locality-sensitive hashing: documents are compared if a whole band of their signatures agrees."""

    number: int
    width: int

    @classmethod
    def at(cls, similarity: float) -> "Bands":
        """The widest and fewest that bring together 9 in 10 of the pairs at the threshold."""
        options = (
            cls(number, width) for width in range(_WIDEST, 0, -1) for number in range(1, _MOST_BANDS + 1)
        )
        return next(
            (one for one in options if (1 - similarity**one.width) ** one.number <= 0.1), cls(_MOST_BANDS, 1)
        )

    def keys(self, signatures: np.ndarray) -> np.ndarray:
        """A row of keys for each signature."""
        keys = np.empty((len(signatures), self.number), np.uint64)
        _keys(signatures, self.width, keys)
        return keys


@entry
def _keys(signatures: np.ndarray, width: int, keys: np.ndarray) -> None:
    for row in range(len(keys)):
        for band in range(keys.shape[1]):
            key = u64(band + 1)
            for place in range(band * width, (band + 1) * width):
                key = key * u64(0x9E3779B97F4A7C15) + u64(signatures[row, unsigned(place)])
            keys[row, band] = key


def priority_order(documents: np.ndarray) -> np.ndarray:
    """References come first and are all kept. Then come the fullest, and of those the earliest."""
    return np.lexsort((documents["id"], ~documents["fullness"], documents["is_reference"] == 0))


def choose(documents: np.ndarray, similarity: float) -> tuple[np.ndarray, np.ndarray]:
    """For each document, the index of the one that stands for it, or its own, and how alike the two are."""
    order = priority_order(documents)
    keys = Bands.at(similarity).keys(documents["signature"])
    # For each band and document: the number of its bucket, in place of its key.
    buckets = np.empty(keys.shape, np.int32)
    for band in range(keys.shape[1]):
        buckets[:, band] = np.unique(keys[:, band], return_inverse=True)[1]
    del keys
    lists = 1 + documents["is_reference"].any()
    newest, previous = np.full((lists, *buckets.shape), -1, np.int32), np.empty(buckets.shape, np.int32)
    stands_for, alike = np.arange(len(documents)), np.ones(len(documents))
    _choose(documents, order, buckets, similarity, newest, previous, stands_for, alike)
    return stands_for, alike


@stage
def _similarity(documents: np.ndarray, one: int, other: int) -> float:
    if documents[one].digest == documents[other].digest:
        return 1.0
    first, second, same = documents[one].signature, documents[other].signature, 0
    for place in range(HASHES):
        same += first[place] == second[place]
    # 1 is kept for texts with the same key.
    return min(same, HASHES - 1) / HASHES


@entry
def _choose(
    documents: np.ndarray,
    order: np.ndarray,
    buckets: np.ndarray,
    similarity: float,
    newest: np.ndarray,
    previous: np.ndarray,
    stands_for: np.ndarray,
    alike: np.ndarray,
) -> None:
    """A bucket lists its kept documents from its `newest` through `previous`, and its references apart."""
    for one in order:
        is_reference = i64(documents[one].is_reference)
        best, best_alike = -1, 0.0
        for of_references in range(len(newest) - 1, -1, -1):
            for band in range(buckets.shape[1]):
                other, looked = newest[of_references, buckets[one, band], band], 0
                while other >= 0 and looked < _MOST_IN_A_BUCKET and best_alike < 1:
                    found = _similarity(documents, one, other)
                    if found >= (1.0 if is_reference else similarity) and found > best_alike:
                        best, best_alike = other, found
                    other, looked = previous[other, band], looked + 1
            if best >= 0:
                break
        if best < 0:
            for band in range(buckets.shape[1]):
                previous[one, band] = newest[is_reference, buckets[one, band], band]
                newest[is_reference, buckets[one, band], band] = one
        elif not is_reference:
            stands_for[one], alike[one] = best, best_alike
