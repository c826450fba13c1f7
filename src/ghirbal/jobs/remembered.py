"""The scores of `--scorer`, carried from a stage's pass to the later ones.

A model may take far longer than all else, and on a GPU need not give the same score twice.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ghirbal.corpus.stage import Partition, Records, Stage, Step, among, hash_slots, records_of
from ghirbal.filter.assess import Assessment
from ghirbal.filter.rules import translated
from ghirbal.run.rows import Placed, Rows

_SCORE = np.dtype([("id", np.int64), ("score", np.float64)])
_MADE, _SENT = "scored", "scores"


def carried_by(stage: Stage) -> Stage:
    steps, kinds = [*stage.steps, Step(_SENT, [_MADE], _send)], {**stage.kinds, _MADE: _SCORE, _SENT: _SCORE}
    return replace(stage, steps=steps, kinds=kinds, results=[*stage.results, _SENT])


def records(ids: np.ndarray, judged: Assessment) -> Iterator[Records]:
    if (found := judged.signals.get(translated.SCORER.signal)) is not None:
        scored = ~np.isnan(found)
        yield Records(_MADE, records_of(_SCORE, id=ids[scored], score=found[scored]), hash_slots(ids[scored]))


def _send(partition: Partition) -> Iterator[Records]:
    yield partition.to_shards(_SENT, partition[_MADE])


def scores(block: Placed, batch: Rows) -> np.ndarray | None:
    """None in the first pass that needs them."""
    if _SENT not in block.results:
        return None
    known, (rows, found) = np.full(len(batch.rows), np.nan), among(block.results[_SENT], batch.ids)
    known[rows] = found["score"]
    return known
