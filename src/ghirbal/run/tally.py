"""Counts that add up the same way in any order, over batches, shards and machines."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from ghirbal.formats.base import Unreadable

#: What a job counts, as plain JSON. Numbers add, mappings merge key by key, and a list holds the `EXAMPLES`
#: entries of lowest `rank`. So its size does not grow with the corpus.
Figures = dict[str, Any]

EXAMPLES = 8


@dataclass
class Tally:
    """What became of some rows. This is where rows read = rows judged + rows unreadable."""

    rows: int = 0
    kept: int = 0
    unreadable_by_file: Counter[str] = field(default_factory=Counter)
    unreadable_files: dict[str, str] = field(default_factory=dict)  # with the cause
    figures: Figures = field(default_factory=dict)

    def add(self, other: "Tally") -> None:
        self.rows, self.kept = self.rows + other.rows, self.kept + other.kept
        self.unreadable_by_file.update(other.unreadable_by_file)
        merge(self.unreadable_files, other.unreadable_files)
        merge(self.figures, other.figures)

    def add_faults(self, name: str, faults: Sequence[Unreadable], position: list[int]) -> None:
        """`position` puts the examples of one file in order."""
        problems = [
            {"rank": [name, *position, index], "file": name, "place": fault.place, "cause": fault.cause}
            for index, fault in enumerate(faults[:EXAMPLES])
        ]
        if faults:
            lost = sum(fault.rows for fault in faults)
            self.add(Tally(lost, 0, Counter({name: lost}), {}, {"problems": problems}))

    def as_json(self) -> Figures:
        return {name: value for name, value in vars(self).items() if name != "figures"} | self.figures

    @classmethod
    def from_json(cls, stored: Figures) -> "Tally":
        figures = dict(stored)
        rows, kept, by_file = (
            figures.pop("rows", 0),
            figures.pop("kept", 0),
            figures.pop("unreadable_by_file", {}),
        )
        return cls(rows, kept, Counter(by_file), figures.pop("unreadable_files", {}), figures)


def merge(total: Figures, part: Figures) -> Figures:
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


def candidates(among: np.ndarray, make: Callable[[int], Figures], *ranks: np.ndarray) -> list[Figures]:
    """Entries for the indices in `among` of lowest rank. `merge` calls `make` only for those it keeps."""
    if len(among) > 1000:  # Sorting a million labels to keep eight took a twentieth of their run.
        first = ranks[0][among]
        among = among[~(first > np.partition(first, EXAMPLES)[EXAMPLES])]
    best = among[np.lexsort([rank[among] for rank in reversed(ranks)])[:EXAMPLES]].tolist()
    return [{"rank": [float(rank[index]) for rank in ranks], "make": partial(make, index)} for index in best]


def examples(entries: list[Figures]) -> list[Figures]:
    """A tally's list as a report shows it."""
    return [_sorted({key: entry[key] for key in entry if key != "rank"}) for entry in entries]


def _sorted(value: Any) -> Any:
    """With its keys in the order that they have when they come from a receipt."""
    if isinstance(value, dict):
        return {key: _sorted(value[key]) for key in sorted(value)}
    return list(map(_sorted, value)) if isinstance(value, list) else value
