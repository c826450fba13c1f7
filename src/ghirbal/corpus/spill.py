"""Records in a file, from which any range of slots can be fetched.

The file is *runs*, each of which holds records of one kind in the order of their slots, and then an index.
The index has a row for each run: the byte at which each slot starts, and that at which the run ends.
"""

from collections.abc import Callable, Iterator
from typing import BinaryIO

import numpy as np

from ghirbal.corpus.stage import SLOTS, Records

# What is held before it is sorted and written. Each run costs every partition one more read.
_RUN_BYTES = 64 << 20
_INDEX_ROW = 8 * (SLOTS + 1)


class SpillWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._held_bytes = file, 0
        self._held: list[Records] = []
        self._index: list[np.ndarray] = []

    def write(self, records: Records) -> None:
        self._held.append(records)
        self._held_bytes += records.values.nbytes
        if self._held_bytes >= _RUN_BYTES:
            self._flush()

    def finish(self) -> int:
        """Write the index, and give the number of runs, which a reader needs."""
        self._flush()
        self._file.writelines(row.astype("<i8").tobytes() for row in self._index)
        return len(self._index)

    def _flush(self) -> None:
        held, self._held, self._held_bytes = self._held, [], 0
        if held:
            slots = np.concatenate([records.slots for records in held])
            size = held[0].values.itemsize  # Copied as plain bytes, as in `taken`.
            values = np.concatenate([records.values.view(f"V{size}") for records in held])
            counts = np.bincount(slots, minlength=SLOTS)
            self._index.append(self._file.tell() + size * np.append(0, np.cumsum(counts)))
            self._file.write(values.take(np.argsort(slots, kind="stable")).view(np.uint8).data)


def fetch(read: Callable[[int, int], bytes], size: int, runs: int, slots: range) -> Iterator[bytes]:
    """The records in these slots, from a file of `size` bytes of which `read` gives any range."""
    index = np.frombuffer(read(size - runs * _INDEX_ROW, size), "<i8").reshape(runs, SLOTS + 1)
    for start, stop in index[:, [slots.start, slots.stop]].tolist():
        if start < stop:
            yield read(start, stop)
