"""`dedup`: drop exact and near duplicates, and change nothing else."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from ghirbal import arrays
from ghirbal.corpus.stage import Records, Stage
from ghirbal.decisions import DECISION_COLUMN
from ghirbal.duplicates import MEANING, SIMILARITY
from ghirbal.duplicates import stage as dedup_stage
from ghirbal.errors import GhirbalError
from ghirbal.formats.base import Columns
from ghirbal.jobs import duplicates
from ghirbal.jobs.execute import Request, rules_version
from ghirbal.jobs.text_column import TextColumn
from ghirbal.report.results import Report
from ghirbal.run.inputs import Address, Addresses
from ghirbal.run.job import Head, Outcome, Piece
from ghirbal.run.rows import Placed
from ghirbal.run.tally import Figures

_MEANINGS = {"kept": "Has no copy, or is the one kept of its copies.", "duplicate": MEANING}


@dataclass(frozen=True)
class DedupJob:
    column: TextColumn
    similarity: float
    tag: bool
    writes = True
    heavy = False

    def identity(self) -> dict[str, Any]:
        settings = {
            "similarity": self.similarity,
            "column": ", ".join(self.column.names) or None,
            "tag": self.tag,
        }
        return {"command": "dedup", "rules": rules_version()} | settings

    def fitted(self, columns: Mapping[str, Columns], head: Head) -> Self:
        for name, found in columns.items() if self.tag else ():
            tags = {str(steps[0]) for steps in found if str(steps[0]).startswith("ghirbal_")}
            if DECISION_COLUMN in tags and tags - {DECISION_COLUMN, duplicates.COPIES_COLUMN}:
                raise GhirbalError(
                    f"{name} has the decisions of `clean --tag`, and these would replace them. "
                    "Run `clean --tag --set dedup=true` on the original rows."
                )
        return replace(self, column=self.column.fitted(columns, head))

    def prepare(self, previews: Iterator[list[Piece]]) -> None:
        list(
            dedup_stage.summary(
                arrays.encode([""]), np.zeros(1, np.int64), self.similarity, is_reference=False
            )
        )

    def stages(self) -> Sequence[Stage]:
        return [dedup_stage.stage(self._summarise, self.similarity)]

    def _summarise(self, block: Placed) -> Iterator[Records]:
        batch, texts = self.column.read(block)
        block.refuse_faults(batch)
        return dedup_stage.summary(texts, batch.ids, self.similarity, is_reference=block.is_reference)

    def process(self, block: Placed) -> Outcome:
        batch, texts = self.column.read(block)
        found = duplicates.Duplicates(block, batch)
        stays = found.copies > 0
        decisions = arrays.from_strings(["duplicate", "kept"]).take(arrays.from_numpy(stays.astype(np.uint8)))
        if self.tag:
            tags = {DECISION_COLUMN: decisions, duplicates.COPIES_COLUMN: arrays.from_numpy(found.copies)}
            chunks = {"kept": batch.select(np.ones_like(stays), added=tags)}
        else:
            chunks = batch.parted(stays, (), {DECISION_COLUMN: decisions})
        counted = found.figures(
            texts.stops - texts.starts, lambda row: texts.row(row).decode(errors="replace")
        )
        figures = {"duplicates": counted} | self.column.tally(block)
        return Outcome(
            batch,
            figures,
            len(stays) if self.tag else int(stays.sum()),
            chunks,
            {"duplicates": found.lines()},
        )


def _report(job: DedupJob, figures: Figures, common: dict[str, Any]) -> Report:
    found = duplicates.summary(figures.get("duplicates", {}))
    return Report(
        command="dedup",
        decisions={"duplicate": found["rows"], "kept": common["rows"] - common["unreadable"] - found["rows"]},
        meanings=_MEANINGS,
        tagged=job.tag,
        settings={"column": job.column.reported(figures), "similarity": job.similarity},
        duplicates=found,
        **common,
    )


def dedup(
    inputs: Addresses,
    output: Address | None = None,
    *,
    column: str | Sequence[str] | None = None,
    similarity: float = SIMILARITY,
    against: Addresses | None = None,
    tag: bool = False,
    **options: Any,
) -> Report:
    """`ghirbal dedup`. `options` are those of every job: see `Request.of`, or docs/reference/python.md."""
    request = Request.of(inputs, output, **options)
    if not 0 < similarity <= 1:
        raise GhirbalError(f"--similarity must be over 0 and at most 1, not {similarity}.")
    others, compared = request.references(against, TextColumn.named(column, any_script=True))
    job = DedupJob(compared, similarity, tag)
    return request.execute(job, partial(_report, job), job.column, drops_rows=not tag, against=others)
