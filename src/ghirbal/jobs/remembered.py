"""What a stage's pass found in each row, carried to the pass that writes, which need not search again.

That is which rows are damaged, which lines go, which rows have contacts, and the scores of `--scorer`.
A model may take far longer than all else, and on a GPU need not give the same score twice.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ghirbal.corpus.stage import Partition, Records, Stage, Step, among, hash_slots, near, records_of
from ghirbal.filter.assess import Assessment
from ghirbal.filter.prepare import Known
from ghirbal.filter.rules import translated
from ghirbal.run.rows import Placed, Rows
from ghirbal.web.boilerplate import SIZES
from ghirbal.web.edit import KnownEdits, Runs

# A row with nothing to remember has no record.
_ROW = np.dtype([("id", "<i8"), ("score", "<f8"), ("damaged", "?"), ("masked", "?"), ("sizes", SIZES)])
# Lines in a row that are removed. No page that loses any has 65,536.
_RUN = np.dtype([("id", "<i8"), ("first", "<u2"), ("stop", "<u2")])
_ROWS, _RUNS = "known-rows", "known-runs"
# The same, before they are addressed to their shards.
_MADE = {"judged-rows": _ROWS, "removed-runs": _RUNS}


class Remembered(NamedTuple):
    known: Known | None = None
    scores: np.ndarray | None = None


def carried_by(stage: Stage) -> Stage:
    kinds = {_ROWS: _ROW, _RUNS: _RUN}
    kinds |= {made: kinds[sent] for made, sent in _MADE.items()}
    steps = [*stage.steps, Step("remembered", list(_MADE), _send)]
    return replace(stage, steps=steps, kinds={**stage.kinds, **kinds}, results=[*stage.results, _ROWS, _RUNS])


def records(ids: np.ndarray, judged: Assessment, damaged: list[int], masked: list[int]) -> Iterator[Records]:
    edited, rows = judged.documents.edited, records_of(_ROW, id=ids)
    rows["score"] = judged.signals.get(translated.SCORER.signal, np.nan)
    rows["damaged"][damaged] = rows["masked"][masked] = True
    runs = np.zeros(0, _RUN)
    if edited and edited.removal:
        rows["sizes"], (owners, firsts, stops) = edited.removal.sizes, edited.removal.runs()
        runs = records_of(_RUN, id=ids[owners], first=firsts, stop=stops)
    else:
        rows = rows[rows["damaged"] | rows["masked"] | ~np.isnan(rows["score"])]
    for name, made in zip(_MADE, (rows, runs), strict=True):
        yield Records(name, made, hash_slots(made["id"]))


def _send(partition: Partition) -> Iterator[Records]:
    for made, sent in _MADE.items():
        yield partition.to_shards(sent, partition[made])


def of(block: Placed, batch: Rows) -> Remembered:
    """Nothing, in the first pass that judges the rows."""
    if _ROWS not in block.results:
        return Remembered()
    ids = batch.ids
    rows, found = among(block.results[_ROWS], ids)
    scores, sizes = np.full(len(ids), np.nan), np.zeros(len(ids), SIZES)
    scores[rows], sizes[rows] = found["score"], found["sizes"]
    runs = near(block.results[_RUNS], ids)
    runs = runs[np.isin(runs["id"], ids)]
    removed = Runs(np.searchsorted(ids, runs["id"]), runs["first"], runs["stop"])
    sound = np.delete(np.arange(len(ids)), rows[found["damaged"]])
    return Remembered(Known(sound, KnownEdits(removed, sizes, rows[found["masked"]]), {}), scores)
