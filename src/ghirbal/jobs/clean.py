"""`clean`: repair, then keep or drop each document."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.corpus.stage import Stage
from ghirbal.decisions import DECISION_COLUMN, DECISIONS, SCORE_COLUMN
from ghirbal.errors import GhirbalError
from ghirbal.filter.settings import Overrides, Settings, load
from ghirbal.formats.base import Columns, Unreadable, path_of
from ghirbal.jobs import decisions, evidence
from ghirbal.jobs.columns import find, lookup, names_of
from ghirbal.jobs.execute import Request, rules_version
from ghirbal.jobs.text_column import TextColumn
from ghirbal.mt.scorer import load_scorer, portable
from ghirbal.report.results import Report
from ghirbal.run.inputs import Address, Addresses
from ghirbal.run.job import Head, Outcome, Piece
from ghirbal.run.rows import Placed, Rows
from ghirbal.run.tally import Figures

if TYPE_CHECKING:
    from ghirbal.filter.assess import Assessment

# A web corpus has under 1% of rows too short (the AraMix-Native card: 0.55%). At this share the input is
# sentences or labels. A handful of rows says nothing either way.
_NEARLY_ALL = 0.9
_ENOUGH_ROWS = 20
# Bytes. A chapter is no label, and to judge it here as well would double the time for a book.
_NEVER_SHORT = 100_000


@dataclass(frozen=True)
class CleanJob:
    settings: Settings
    column: TextColumn
    score_column: str | None
    scorer: str | None
    fingerprint: str | None
    heavy: bool
    tag: bool
    writes = True

    def identity(self) -> dict[str, Any]:
        return {
            "command": "clean",
            "settings": self.settings.as_dict(),
            "column": self.column.name,
            "score_column": self.score_column,
            "scorer": self.fingerprint,
            "tag": self.tag,
            "rules": rules_version(),
        }

    def fitted(self, columns: Mapping[str, Columns], head: Head) -> Self:
        job = replace(self, column=self.column.fitted(columns, head))
        for name, found in columns.items():
            if len(job._wanted(name, found)) == 1 and self.settings.needs_score and not self.scorer:
                raise GhirbalError(
                    f"{name} has no column {SCORE_COLUMN}, and the {self.settings.preset} preset needs a "
                    "score. Name one with --score-column, give a --scorer, or use --preset default."
                )
        return job

    def prepare(self, glances: Iterator[list[Piece]]) -> None:
        from ghirbal.filter.assess import assess

        rows, short, column = 0, 0, ""
        for glance in glances:
            rows = short = 0
            for name, columns, block in glance:
                if not isinstance(block, Unreadable):
                    steps, texts, *_ = block.columns(self._wanted(name, columns)).fields[0]
                    column = path_of(steps)
                    _, starts, stops = arrays.utf8(texts)
                    rows += len(texts)
                    texts = arrays.take_rows(pa.table({"text": texts}), stops - starts < _NEVER_SHORT)["text"]
                    judged = assess(texts, self.settings, np.zeros(len(texts))).decisions
                    short += int(np.sum(judged == DECISIONS.index("too_little_arabic")))
            if self.tag or short < _NEARLY_ALL * rows:
                return
        if rows >= _ENOUGH_ROWS:
            raise GhirbalError(
                f"{short} of {rows} rows looked at have under {self.settings.min_words} Arabic words in "
                f"{column!r}, so clean would drop nearly everything. For sentences, labels or tweets, use "
                "`ghirbal repair`, which keeps every row. To filter them anyway, lower the limit: "
                "--set min_words=3. To judge another column, name it with --column."
            )

    def stages(self) -> Sequence[Stage]:
        return ()

    def process(self, block: Placed) -> Outcome:
        from ghirbal.filter.assess import assess

        # JSON Lines have no schema, so a score may turn up in any row.
        wanted = self._wanted(block.name, block.columns)
        scored = len(wanted) > 1
        batch = block.read(wanted if scored else wanted | {(SCORE_COLUMN,): "number"})
        text, score = batch.fields
        scores = arrays.scores(score.values)
        scored = scored or not np.isnan(scores).all() or (self.settings.needs_score and not self.scorer)
        judged = assess(
            text.values,
            self.settings,
            scores if scored else None,
            load_scorer(self.scorer) if self.scorer else None,
        )

        keep = np.ones_like(judged.keep) if self.tag else judged.keep
        repairs = {row: repair for row, repair in judged.repairs.items() if keep[row]}
        edits = [(text, {row: repaired for row, (repaired, _) in repairs.items()})]
        chunks = {"kept": batch.select(keep, edits, judged.tags() if self.tag else None)}
        if keep.all() and not self.tag and isinstance(chunks["kept"], pa.Table):
            # A batch shares its dictionaries with others, whose dropped rows must not show through.
            chunks["kept"] = arrays.pruned(chunks["kept"])
        if not keep.all():
            chunks["dropped"] = batch.select(~keep, added={DECISION_COLUMN: judged.decision_column()})
        originals = arrays.utf8(text.values)
        changes = [
            evidence.change(batch, row, text, originals.row(row).decode(), findings)
            for row, (_, findings) in sorted(repairs.items())
        ]
        return Outcome(
            batch,
            self._tally(batch, judged, len(repairs), keep),
            int(keep.sum()),
            chunks,
            {"changes": changes},
        )

    def _wanted(self, name: str, columns: Columns) -> Columns:
        wanted: Columns = {self.column.of(name, columns): "text"}
        if self.score_column or lookup(columns, SCORE_COLUMN):
            wanted[find(columns, self.score_column or SCORE_COLUMN, "number", name)] = "number"
        return wanted

    def _tally(self, batch: Rows, judged: Assessment, repaired: int, keep: np.ndarray) -> Figures:
        gathered = evidence.Evidence(batch)
        found = {row: findings for row, findings in judged.found.items() if keep[row]}
        gathered.add(batch.fields[0], found, undecodable=judged.undecodable)
        counts = {"repaired": repaired} | TextColumn.tally(batch.fields[0])
        return gathered.tally() | decisions.tally(batch, judged, self.settings) | counts


def _report(job: CleanJob, tally: Figures, common: dict[str, Any]) -> Report:
    settings = job.settings.as_dict() | {
        "column": job.column.reported(tally),
        "score_column": job.score_column,
        "scorer": job.scorer and Path(job.scorer).name,
    }
    return Report(
        command="clean",
        repaired=tally.get("repaired", 0),
        repaired_fields=tally.get("repaired", 0),
        tagged=job.tag,
        settings=settings,
        **decisions.summary(tally, job.settings),
        **evidence.summary(tally),
        **common,
    )


def clean(
    inputs: Addresses,
    output: Address | None = None,
    *,
    preset: str | None = None,
    column: str | Sequence[str] | None = None,
    score_column: str | None = None,
    scorer: str | Path | None = None,
    config: str | Path | None = None,
    settings: Overrides = None,
    tag: bool = False,
    **options: Any,
) -> Report:
    """`ghirbal clean`. `options` are those that every job takes: see `Request.of`, or docs/python.md."""
    request = Request.of(inputs, output, **options)
    loaded = load(preset, config, settings)
    judged, *others = names_of(column) or [None]
    if others:
        raise GhirbalError("clean judges one column. Name one, and use `ghirbal repair` for the others.")
    spec = fingerprint = None
    heavy = False
    if scorer is not None:
        from ghirbal.filter.assess import with_scorer

        spec = portable(scorer)
        model = load_scorer(spec)
        loaded, fingerprint, heavy = with_scorer(loaded, model), model.fingerprint, model.heavy
    job = CleanJob(loaded, TextColumn(judged), score_column, spec, fingerprint, heavy, tag)
    return request.execute(job, partial(_report, job), job.column, drops_rows=not tag)
