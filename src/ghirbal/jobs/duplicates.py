"""What `dedup` and `clean` make of the verdicts on duplicates: lists, counts, and pairs to look at."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ghirbal.corpus.stage import ROW_BITS, among, mixed
from ghirbal.duplicates.stage import VERDICTS
from ghirbal.run.rows import Placed, Rows
from ghirbal.run.tally import Figures

COPIES_COLUMN = "ghirbal_duplicates"
_EXCERPT = 1200  # characters: about a paragraph or two
_PAIRS = 8
# The lower edge of each class of groups, by their number of documents.
_SIZES = (2, 3, 5, 10, 100, 1000)
# Inputs are the folders or files at the top of the tree. Of more, a table of pairs would say nothing.
_MOST_INPUTS = 100


class Duplicates:
    """The verdicts on one batch."""

    def __init__(self, block: Placed, batch: Rows) -> None:
        self._batch = batch
        self._rows, self._verdicts = among(block.results[VERDICTS], batch.ids)
        #: How many documents each row stands for, itself included. 0 for a duplicate.
        self.copies = np.ones(len(batch.rows), np.int64)
        self.copies[self._rows] = self._verdicts["copies"]

    def lines(self) -> list[dict[str, Any]]:
        """As `duplicates/` lists them."""
        gone, names = self._verdicts["copies"] == 0, self._batch.names
        verdicts = self._verdicts[gone]
        similarities = verdicts["similarity"].astype(np.float64).round(3)
        columns = (column.tolist() for column in (verdicts["id"], verdicts["kept"], similarities))
        mask = (1 << ROW_BITS) - 1
        return [
            {
                "file": names[own >> ROW_BITS],
                "row": own & mask,
                "kept_file": names[kept >> ROW_BITS],
                "kept_row": kept & mask,
                "similarity": similarity,
            }
            for own, kept, similarity in zip(*columns, strict=True)
        ]

    def figures(self, sizes: np.ndarray, text_of: Callable[[int], str]) -> Figures:
        """`sizes` are the bytes of each row's text, and 0 for a row that took no part."""
        verdicts, names = self._verdicts, self._batch.names
        gone = verdicts[verdicts["copies"] == 0]
        classes = np.bincount(np.searchsorted(_SIZES, self.copies[self.copies > 1], "right"))
        overlap: dict[str, Counter[str]] = {}
        files = Counter(
            zip((gone["id"] >> ROW_BITS).tolist(), (gone["kept"] >> ROW_BITS).tolist(), strict=True)
        )
        for (own, kept), rows in files.items() if files and _few_inputs(names) else ():
            overlap.setdefault(_input_of(names[own]), Counter())[_input_of(names[kept])] += rows
        shown = verdicts["shown"] != 0
        return {
            "rows": len(gone),
            "same_key": int(np.sum(gone["similarity"] == 1)),
            "bytes": int(sizes[self.copies == 0].sum()),
            "bytes_compared": int(sizes.sum()),
            "groups": {str(_SIZES[at - 1]): groups for at, groups in enumerate(classes.tolist()) if groups},
            "overlap": overlap,
            "shown": {
                str(verdict["id"]): self._batch.place_of(int(verdict["id"]))
                | {"text": text_of(row)[:_EXCERPT], "kept": str(verdict["kept"])}
                | {"similarity": round(float(verdict["similarity"]), 3)}
                for row, verdict in zip(self._rows[shown].tolist(), verdicts[shown], strict=True)
            },
        }


def _input_of(name: str) -> str:
    return name.partition("/")[0]


def _few_inputs(names: Sequence[str]) -> bool:
    """An input's files stand together, so its end is found by bisection. Each batch asks this again."""
    start = 0
    for _ in range(_MOST_INPUTS):
        if start < len(names):
            start = _end_of_input(names, start)
    return start == len(names)


def _end_of_input(names: Sequence[str], start: int) -> int:
    return bisect_left(names, True, start, key=lambda name: _input_of(name) != _input_of(names[start]))


def summary(figures: Figures) -> dict[str, Any]:
    """The `duplicates` of a report."""
    shown, groups = figures.get("shown", {}), figures.get("groups", {})
    pairs = [own for own, one in shown.items() if one["kept"] != own]
    chance = dict(zip(pairs, mixed(np.array(list(map(int, pairs)), np.int64)).tolist(), strict=True))
    # The least alike are where a wrong decision would show. The rest are picked at random.
    least = sorted(pairs, key=lambda own: (shown[own]["similarity"], chance[own]))[: _PAIRS // 2]
    chosen = [*least, *sorted(set(pairs) - set(least), key=chance.__getitem__)][:_PAIRS]

    def document(key: str) -> dict[str, Any]:
        return {name: shown[key][name] for name in ("file", "row", "text")}

    return {name: figures.get(name, 0) for name in ("rows", "same_key", "bytes", "bytes_compared")} | {
        "groups": [
            {"from": low, "to": high and high - 1, "groups": groups[str(low)]}
            for low, high in zip(_SIZES, [*_SIZES[1:], None], strict=True)
            if str(low) in groups
        ],
        "overlap": [
            {"dropped_from": own, "kept_in": kept, "rows": rows}
            for own, by_kept in sorted(figures.get("overlap", {}).items())
            for kept, rows in sorted(by_kept.items())
        ],
        "pairs": [
            {
                "similarity": shown[own]["similarity"],
                "dropped": document(own),
                "kept": document(shown[own]["kept"]),
            }
            for own in chosen
            if shown[own]["kept"] in shown
        ],
    }
