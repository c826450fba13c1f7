"""What a whole-corpus stage is. run/stages.py runs one, and docs/architecture.md describes it.

1. Summarise: each shard's rows become records, which are NumPy structured arrays.
2. Reduce: each step reads the records of one partition, and makes new ones.
3. Apply: every later pass over a shard is given the records that were addressed to it.

Records that must meet are put in one *slot*, and a partition is a range of slots.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

SLOTS = 1024
#: A row's id is its file's number in the run, and then this many bits of its number in the file.
ROW_BITS = 40


class Records(NamedTuple):
    """Some records of the kind `name`, and the slot of each."""

    name: str
    values: np.ndarray
    slots: np.ndarray


class Homes(NamedTuple):
    """Which slot each shard takes its results from."""

    first_ids: np.ndarray  # Of each file or part of one, in order.
    slots: np.ndarray

    def of(self, ids: np.ndarray) -> np.ndarray:
        return self.slots[np.searchsorted(self.first_ids, ids, "right") - 1]


@dataclass(frozen=True)
class Partition:
    """The records that a step reads, by kind. Their order is the same in every run."""

    records: Mapping[str, np.ndarray]
    homes: Homes
    #: For each kind in `Step.streams`, a function that reads its records from the start, some at a time.
    streams: Mapping[str, Callable[[], Iterable[np.ndarray]]] = field(default_factory=dict)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.records[name]

    def to_shards(self, name: str, values: np.ndarray) -> Records:
        """Results, each addressed to the shard that holds the row of its field `id`."""
        return Records(name, values, self.homes.of(values["id"]))


@dataclass(frozen=True)
class Step:
    name: str
    reads: Sequence[str]
    reduce: Callable[[Partition], Iterable[Records]]
    whole: bool = False  # It needs all slots at once.
    streams: Sequence[str] = ()  # Those of `reads` of which one slot may be too large to hold.


@dataclass(frozen=True)
class Stage:
    name: str
    #: The records of a block of rows (`run.rows.Placed`). It may be called from several threads.
    summarise: Callable[[Any], Iterable[Records]]
    steps: Sequence[Step]
    #: The type of each kind of record.
    kinds: Mapping[str, np.dtype] = field(hash=False)
    #: The kinds that `Partition.to_shards` makes. A shard gets them sorted by `id`, maybe with other shards'.
    results: Sequence[str] = ()
    #: Whether files that are only compared with the input, and never written, are summarised too.
    reads_references: bool = False


def hash_slots(keys: np.ndarray) -> np.ndarray:
    """A slot for each 64-bit key, evenly spread whatever the keys are."""
    return (mixed(keys) >> np.uint64(32)).astype(np.uint16) % np.uint16(SLOTS)


def mixed(keys: np.ndarray) -> np.ndarray:
    """Numbers that look random, one for each key. The multipliers are those of SplitMix64."""
    keys = keys.astype(np.uint64)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(multiplier)
    return keys


def records_of(kind: np.dtype, **fields: np.ndarray) -> np.ndarray:
    """Fields that are not given are 0."""
    values = np.zeros(len(next(iter(fields.values()))), kind)
    for name, column in fields.items():
        values[name] = column
    return values


def near(results: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """The results from the lowest of `ids` to the highest."""
    if not len(ids):
        return results[:0]
    return results[bisect_left(results["id"], ids.min()) : bisect_right(results["id"], ids.max())]


def taken(records: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`records[places]`. As plain bytes, records are copied several times as fast as field by field."""
    return records.view(f"V{records.itemsize}").take(places).view(records.dtype)


def among(results: np.ndarray, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places in `ids` of the rows that have a result, and those results. Each row has at most one."""
    if not len(results) or not len(ids):
        return np.zeros(0, np.intp), results[:0]
    results = near(results, ids)
    _, places, found = np.intersect1d(ids, results["id"], assume_unique=True, return_indices=True)
    return places, taken(results, found)
