"""`mt score`: add a column of translation scores, and keep the rest as it is."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.corpus.stage import Stage
from ghirbal.decisions import PUBLISHED_THRESHOLD, SCORE_COLUMN, all_kept
from ghirbal.errors import GhirbalError
from ghirbal.formats.base import Columns
from ghirbal.jobs.execute import Request, rules_version
from ghirbal.jobs.text_column import TextColumn
from ghirbal.mt.examples import moved
from ghirbal.mt.scorer import BUILTIN, load_scorer, portable
from ghirbal.report.results import Report
from ghirbal.run.inputs import Address, Addresses
from ghirbal.run.job import Head, Outcome, Piece
from ghirbal.run.rows import Placed
from ghirbal.run.tally import Figures


@dataclass(frozen=True)
class ScoreJob:
    column: TextColumn
    score_column: str
    scorer: str
    fingerprint: str
    heavy: bool
    writes = True

    def identity(self) -> dict[str, Any]:
        return {
            "command": "mt score",
            "column": self.column.name,
            "score_column": self.score_column,
            "scorer": self.fingerprint,
            "rules": rules_version(),
        }

    def fitted(self, columns: Mapping[str, Columns], head: Head) -> Self:
        for name, found in columns.items():
            if any(steps[0] == self.score_column for steps in found):
                raise GhirbalError(
                    f"{name} already has a column {self.score_column}, which would be lost. "
                    "Name a new one with --score-column."
                )
        return replace(self, column=self.column.fitted(columns, head))

    def prepare(self, previews: Iterator[list[Piece]]) -> None:
        self._scores(arrays.from_strings([""]))

    def stages(self) -> Sequence[Stage]:
        return ()

    def process(self, block: Placed) -> Outcome:
        batch = block.read({self.column.of(block.name, block.columns): "text"})
        scores = self._scores(batch.fields[0].values)
        tally = {
            "flagged": int(np.count_nonzero(scores >= PUBLISHED_THRESHOLD)),
            "abstained": int(np.count_nonzero(np.isnan(scores))),
        } | self.column.tally(block)
        added = {self.score_column: arrays.from_numpy(scores)}
        return Outcome(
            batch, tally, len(scores), {"kept": batch.select(np.ones(len(scores), bool), added=added)}
        )

    def _scores(self, texts: pa.Array) -> np.ndarray:
        from ghirbal.filter.composed import composed
        from ghirbal.screen import examine

        # As in `clean`, the scorer reads repaired text: a stored glyph form says nothing of translation.
        repaired = {row: text for row, (text, _) in examine(texts).found.items()}
        scorer, read = load_scorer(self.scorer), arrays.replace(texts, composed(arrays.utf8(texts), repaired))
        return on_published_scale(scorer.score(read), scorer.threshold)


def on_published_scale(scores: np.ndarray, threshold: float) -> np.ndarray:
    """Scores with their odds scaled so that `threshold` falls where `clean` cuts a score column."""
    if threshold == PUBLISHED_THRESHOLD:
        return scores
    line = np.clip(threshold, np.finfo(float).tiny, np.nextafter(1, 0))
    scaled = moved(scores, line, PUBLISHED_THRESHOLD)
    # Rounding must not carry a score across the line.
    below = np.minimum(scaled, np.nextafter(PUBLISHED_THRESHOLD, 0))
    return np.where(scores >= threshold, np.maximum(scaled, PUBLISHED_THRESHOLD), below)


def _report(job: ScoreJob, tally: Figures, common: dict[str, Any]) -> Report:
    return Report(
        command="mt score",
        decisions=all_kept(common["rows"] - common["unreadable"]),
        settings={
            "column": job.column.reported(tally),
            "score_column": job.score_column,
            "scorer": Path(job.scorer).name,
        },
        flagged={"builtin" if job.scorer == BUILTIN else "scorer": tally.get("flagged", 0)},
        abstained=tally.get("abstained", 0),
        **common,
    )


def score(
    inputs: Addresses,
    output: Address | None = None,
    *,
    scorer: str | Path | None = None,
    column: str | None = None,
    score_column: str | None = None,
    **options: Any,
) -> Report:
    """`ghirbal mt score`. `options` are those of every job: see `Request.of`, or docs/reference/python.md."""
    request = Request.of(inputs, output, **options)
    spec = portable(scorer)
    model = load_scorer(spec)
    job = ScoreJob(TextColumn(column), score_column or SCORE_COLUMN, spec, model.fingerprint, model.heavy)
    return request.execute(job, partial(_report, job), job.column)
