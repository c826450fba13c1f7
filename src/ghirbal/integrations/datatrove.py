"""A repair step and a filter step for datatrove. Both work by the batch."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.damage import Finding
from ghirbal.decisions import DECISION_COLUMN, SCORE_COLUMN
from ghirbal.errors import GhirbalError, require
from ghirbal.filter.assess import assess
from ghirbal.filter.documents import ADDRESS
from ghirbal.filter.rule import Rule
from ghirbal.filter.settings import Overrides, load
from ghirbal.mt.scorer import load_scorer, portable
from ghirbal.screen import examine

require("datatrove", "datatrove")

from datatrove.pipeline.base import PipelineStep  # noqa: E402
from datatrove.pipeline.filters.base_filter import BaseFilter  # noqa: E402
from datatrove.pipeline.formatters.base import BaseFormatter  # noqa: E402
from datatrove.utils.batching import batched  # noqa: E402
from datatrove.utils.typeshelper import StatHints  # noqa: E402

if TYPE_CHECKING:
    from datatrove.data import Document
    from datatrove.pipeline.writers.disk_base import DiskWriter

# A few megabytes of web text, which is the size of the runner's own batches.
BATCH_SIZE = 1000


class GhirbalRepair(PipelineStep):
    """Repairs the text of every document, and drops none."""

    name = "ghirbal repair"
    type = BaseFormatter.type

    def __init__(self, batch_size: int = BATCH_SIZE) -> None:
        super().__init__()
        self.batch_size = batch_size

    def run(self, data: Iterable[Document], rank: int = 0, world_size: int = 1) -> Iterator[Document]:
        for batch in batched(data, self.batch_size):
            with self.track_time("batch"):
                found = examine(arrays.from_strings([document.text for document in batch])).found
                for row, (repaired, findings) in found.items():
                    _repair(self, batch[row], repaired, findings)
            self.stat_update(StatHints.total, value=len(batch), unit="batch")
            yield from batch


class GhirbalFilter(BaseFilter):
    """Decides as `ghirbal clean` does: kept documents leave repaired, and dropped ones as they came.

    A drop's reason is its decision. Translation scores are read from the metadata, under `score_key`.
    With `tag`, every document's decision is written there.
    """

    name = "ghirbal"

    def __init__(
        self,
        exclusion_writer: DiskWriter | None = None,
        *,
        preset: str | None = None,
        score_key: str | None = None,
        scorer: str | Path | None = None,
        config: str | Path | None = None,
        settings: Overrides = None,
        rules: Iterable[Rule] | None = None,
        blocklist: str | Path | None = None,
        tag: bool = False,
        batch_size: int = BATCH_SIZE,
    ) -> None:
        super().__init__(exclusion_writer, batch_size)
        self.settings = load(preset, config, settings, rules, blocklist)
        # Only the scorer's name: executors copy and pickle their steps for every task.
        self.score_key, self.scorer, self.tag = score_key, scorer and portable(scorer), tag
        # Once a score has been seen, a batch without any has null scores, and is no reason to stop.
        # The same holds for addresses.
        self._scored = self._addressed = False

    def filter(self, doc: Document) -> bool | tuple[bool, str]:
        return self.filter_batch([doc])[0]

    def filter_batch(self, batch: list[Document]) -> list[bool | tuple[bool, str]]:
        texts = arrays.from_strings([document.text for document in batch])
        scorer = load_scorer(self.scorer) if self.scorer else None
        judged = assess(texts, self.settings, self._scores(batch), scorer, columns=self._columns(batch))
        for row, (repaired, findings) in judged.repairs.items():
            if judged.keep[row]:
                _repair(self, batch[row], repaired, findings)
        for row, text in judged.documents.new_texts(judged.keep).items():
            batch[row].text = text
        decisions = [judged.names[index] for index in judged.decisions.tolist()]
        if self.tag:
            for document, decision in zip(batch, decisions, strict=True):
                document.metadata[DECISION_COLUMN] = decision
        return [keep or (False, name) for keep, name in zip(judged.keep.tolist(), decisions, strict=True)]

    def _columns(self, batch: Sequence[Document]) -> dict[str, pa.Array]:
        """What the user's rules and blocklist read, from the metadata."""
        keys = {name: name for name in self.settings.columns}
        if blocklist := self.settings.blocklist:
            self._addressed |= any("url" in document.metadata for document in batch)
            blocklist.require_addresses(self._addressed, "Put each one in the metadata, under 'url'.")
            keys[ADDRESS] = "url"
        columns = {name: pa.array([one.metadata.get(key) for one in batch]) for name, key in keys.items()}
        # A key that this batch lacks has no type, and most keys hold text.
        return {
            name: one.cast(pa.string()) if one.type == pa.null() else one for name, one in columns.items()
        }

    def _scores(self, batch: Sequence[Document]) -> np.ndarray | None:
        key = self.score_key or SCORE_COLUMN
        if any(key in document.metadata for document in batch):
            self._scored = True
        if self._scored:
            return np.array([_number(document, key) for document in batch], np.float64)
        if self.score_key or (self.settings.needs_score and not self.scorer):
            raise GhirbalError(
                f"The documents have no {key!r} in their metadata. Name their translation score with "
                'score_key=, give a model with scorer=, or use preset="default" without either.'
            )
        return None


def _number(document: Document, key: str) -> float:
    value: Any = document.metadata.get(key)
    try:
        return math.nan if value is None or value == "" else float(value)
    except (TypeError, ValueError):
        raise GhirbalError(
            f"Document {document.id}: {key} is {value!r}, not a number. Name another key with score_key=."
        ) from None


def _repair(step: PipelineStep, document: Document, repaired: str, findings: Sequence[Finding]) -> None:
    if repaired != document.text:
        document.text = repaired
        rules = {finding.rule for finding in findings if finding.repair is not None}
        step.stat_update("repaired", *(f"repaired_{rule}" for rule in sorted(rules)))
