"""Counts that add up the same way in any order, over batches, shards and machines.

A tally is plain JSON. Numbers add, mappings merge key by key, and a list holds the `EXAMPLES` entries of
lowest `rank`. So its size does not grow with the corpus.
"""

import hashlib
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

Tally = dict[str, Any]

EXAMPLES = 8


def merge(total: Tally, part: Tally) -> Tally:
    """Add `part` to `total`."""
    for key, value in part.items():
        if isinstance(value, dict):
            merge(total.setdefault(key, {}), value)
        elif isinstance(value, list):
            best = sorted(total.get(key, []) + value, key=itemgetter("rank"))[:EXAMPLES]
            total[key] = [{"rank": one["rank"], **one["make"]()} if "make" in one else one for one in best]
        elif isinstance(value, str):
            total[key] = min(total.get(key, value), value)
        else:
            total[key] = total.get(key, 0) + value
    return total


def draw(name: str, rows: np.ndarray) -> np.ndarray:
    """A number in [0, 1) for each row that looks random, and is the same in every run."""
    seed = int.from_bytes(hashlib.blake2b(name.encode(errors="replace"), digest_size=8).digest())
    mixed = rows.astype(np.uint64) + np.uint64(seed)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # SplitMix64's finaliser
        mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(multiplier)
    return (mixed >> np.uint64(11)) / 2.0**53


def candidates(among: np.ndarray, make: Callable[[int], Tally], *ranks: np.ndarray) -> list[Tally]:
    """Entries for the indices in `among` of lowest rank. `merge` calls `make` only for those it keeps."""
    if len(among) > 1000:  # Sorting a million labels to keep eight took a twentieth of their run.
        first = ranks[0][among]
        among = among[~(first > np.partition(first, EXAMPLES)[EXAMPLES])]
    best = among[np.lexsort([rank[among] for rank in reversed(ranks)])[:EXAMPLES]].tolist()
    return [{"rank": [float(rank[index]) for rank in ranks], "make": partial(make, index)} for index in best]


def examples(entries: list[Tally]) -> list[Tally]:
    """A tally's list as a report shows it."""
    return [{key: entry[key] for key in sorted(entry) if key != "rank"} for entry in entries]
