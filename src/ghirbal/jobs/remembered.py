"""What a stage's pass found in each row, carried to the pass that writes, which need not search again.

That is which rows are damaged and their repairs, which lines go, which rows have contacts, the counts of long
texts, and the scores of `--scorer`. A model may take far longer than all else, and on a GPU need not give the
same score twice.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ghirbal.corpus.stage import Partition, Records, Stage, Step, among, hash_slots, near, records_of, taken
from ghirbal.filter.assess import Assessment
from ghirbal.filter.counters import COUNTS
from ghirbal.filter.documents import Documents
from ghirbal.filter.prepare import Known
from ghirbal.filter.rules import translated
from ghirbal.jobs import packed_findings
from ghirbal.run.rows import Placed, Rows
from ghirbal.web.boilerplate import SIZES
from ghirbal.web.edit import KnownEdits, Runs

# A row with nothing to remember has no record.
_ROW = np.dtype([("id", "<i8"), ("score", "<f8"), ("damaged", "?"), ("masked", "?"), ("sizes", SIZES)])
# Lines in a row that are removed. No page that loses any has 65,536.
_RUN = np.dtype([("id", "<i8"), ("first", "<u2"), ("stop", "<u2")])
_COUNTED = np.dtype([("id", "<i8"), ("counts", COUNTS)])
# A shard's records are held in memory, so counts and repairs may each take only this share of the texts'
# bytes. What does not fit is worked out again. A crawl's repairs take about a fiftieth.
_ROOM = 1 / 8
_ROWS, _RUNS, _COUNTS, _FINDINGS = "known-rows", "known-runs", "known-counts", "known-findings"
# The same, before they are addressed to their shards.
_MADE = {"judged-rows": _ROWS, "removed-runs": _RUNS, "counted-rows": _COUNTS, "made-findings": _FINDINGS}


class Remembered(NamedTuple):
    known: Known | None = None
    scores: np.ndarray | None = None


def carried_by(stage: Stage) -> Stage:
    kinds = {_ROWS: _ROW, _RUNS: _RUN, _COUNTS: _COUNTED, _FINDINGS: packed_findings.PIECE}
    kinds |= {made: kinds[sent] for made, sent in _MADE.items()}
    steps = [*stage.steps, Step("remembered", list(_MADE), _send)]
    return replace(
        stage, steps=steps, kinds={**stage.kinds, **kinds}, results=[*stage.results, *_MADE.values()]
    )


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
    kinds = rows, runs, _counted(ids, judged.documents), _findings(ids, judged.documents)
    for name, made in zip(_MADE, kinds, strict=True):
        yield Records(name, made, hash_slots(made["id"]))


def _counted(ids: np.ndarray, documents: Documents) -> np.ndarray:
    worth = _ROOM * (documents.stored.stops - documents.stored.starts) >= _COUNTED.itemsize
    worth[list(documents.replaced)] = False  # Their counts are not those of the stored text.
    return records_of(_COUNTED, id=ids[worth], counts=documents.counts[worth])


def _findings(ids: np.ndarray, documents: Documents) -> np.ndarray:
    """Not of joined texts, whose parts are repaired one by one."""
    room = int(_ROOM * (documents.stored.stops - documents.stored.starts).sum())
    return packed_findings.packed(ids, {} if documents.joined else documents.prepared.found, room)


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
    runs = _all_of(block.results[_RUNS], ids)
    removed = Runs(np.searchsorted(ids, runs["id"]), runs["first"], runs["stop"])
    mended = packed_findings.unpacked(ids, _all_of(block.results[_FINDINGS], ids))
    settled = np.delete(np.arange(len(ids)), np.setdiff1d(rows[found["damaged"]], list(mended)))
    counted, earlier = among(block.results[_COUNTS], ids)
    edits = KnownEdits(removed, sizes, rows[found["masked"]])
    return Remembered(Known(settled, edits, mended, (counted, earlier["counts"])), scores)


def _all_of(results: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """The results of those rows, which may have several each."""
    results = near(results, ids)
    return taken(results, np.flatnonzero(np.isin(results["id"], ids)))
