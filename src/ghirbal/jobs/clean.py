"""`clean`: repair, then keep or drop each document."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.corpus.stage import Stage
from ghirbal.decisions import DECISION_COLUMN, SCORE_COLUMN
from ghirbal.errors import GhirbalError
from ghirbal.filter.assess import Assessment, assess
from ghirbal.filter.digest import digest
from ghirbal.filter.rule import Rule
from ghirbal.filter.scorer import Scorer
from ghirbal.filter.settings import Overrides, Settings, load
from ghirbal.formats.base import Columns, Steps, Unreadable, path_of
from ghirbal.jobs import decisions, evidence
from ghirbal.jobs.columns import find, for_rule, lookup, names_of
from ghirbal.jobs.execute import Request, rules_version
from ghirbal.jobs.sift import resolved
from ghirbal.jobs.text_column import TextColumn
from ghirbal.mt.scorer import portable
from ghirbal.report.results import Report
from ghirbal.run.inputs import Address, Addresses
from ghirbal.run.job import Head, Outcome, Piece
from ghirbal.run.rows import Placed, Rows
from ghirbal.run.tally import Figures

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
    scorer: str | Scorer | None  # By name where it has one, so that each worker loads its own.
    # Of the settings with the user's rules, and of the scorer. They are taken once, before any rule has run.
    settings_identity: dict[str, Any]
    fingerprint: str | None
    heavy: bool
    tag: bool
    writes = True

    def identity(self) -> dict[str, Any]:
        return {
            "command": "clean",
            "settings": self.settings_identity,
            "column": self.column.name,
            "score_column": self.score_column,
            "scorer": self.fingerprint,
            "tag": self.tag,
            "rules": rules_version(),
        }

    def fitted(self, columns: Mapping[str, Columns], head: Head) -> Self:
        job = replace(self, column=self.column.fitted(columns, head))
        for name, found in columns.items():
            job._wanted(name, found)
            if self.settings.needs_score and not (self.score_column or lookup(found, SCORE_COLUMN)):
                raise GhirbalError(
                    f"{name} has no column {SCORE_COLUMN}, and the {self.settings.preset} preset needs a "
                    "score. Name one with --score-column, give a --scorer, or use --preset default."
                )
        return job

    def prepare(self, glances: Iterator[list[Piece]]) -> None:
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
                    judged = assess(texts, replace(self.settings, added=()), np.zeros(len(texts)))
                    short += int(judged.given("too_little_arabic").sum())
            if self.tag or short < _NEARLY_ALL * rows:
                return
        if rows >= _ENOUGH_ROWS:
            raise GhirbalError(
                f"{short} of {rows} rows looked at have under {self.settings.thresholds['min_words']} Arabic "
                f"words in {column!r}, so clean would drop nearly everything. For sentences, labels or "
                "tweets, use `ghirbal repair`, which keeps every row. To filter them anyway, lower the "
                "limit: --set min_words=3. To judge another column, name it with --column."
            )

    def stages(self) -> Sequence[Stage]:
        return ()

    def process(self, block: Placed) -> Outcome:
        batch, judged = self.judge(block)
        text = batch.fields[0]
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

    def judge(self, block: Placed) -> tuple[Rows, Assessment]:
        """The batch's first field is the text."""
        name, columns = block.name, block.columns
        batch = block.read(self._wanted(name, columns))
        values = {field.steps: field.values for field in batch.fields}
        return batch, assess(
            batch.fields[0].values,
            self.settings,
            arrays.scores(values[self._score(name, columns)]),
            resolved(self.scorer),
            columns={path: values[for_rule(columns, path, name)[0]] for path in self.settings.columns},
        )

    def _wanted(self, name: str, columns: Columns) -> Columns:
        wanted: Columns = {self.column.of(name, columns): "text", self._score(name, columns): "number"}
        for steps, kind in (for_rule(columns, path, name) for path in self.settings.columns):
            wanted.setdefault(steps, kind)
        return wanted

    def _score(self, name: str, columns: Columns) -> Steps:
        if self.score_column or lookup(columns, SCORE_COLUMN):
            return find(columns, self.score_column or SCORE_COLUMN, "number", name)
        return (SCORE_COLUMN,)  # JSON Lines have no schema, so a score may turn up in any row.

    def _tally(self, batch: Rows, judged: Assessment, repaired: int, keep: np.ndarray) -> Figures:
        gathered = evidence.Evidence(batch)
        found = {row: findings for row, findings in judged.found.items() if keep[row]}
        gathered.add(batch.fields[0], found, undecodable=judged.undecodable)
        counts = {"repaired": repaired} | TextColumn.tally(batch.fields[0])
        return gathered.tally() | decisions.tally(batch, judged, self.settings) | counts


def _name_of(scorer: str | Scorer | None) -> str | None:
    if scorer is None or isinstance(scorer, str):
        return scorer and Path(scorer).name
    return getattr(scorer, "name", type(scorer).__name__)


def _report(job: CleanJob, tally: Figures, common: dict[str, Any]) -> Report:
    settings = job.settings.as_dict() | {
        "column": job.column.reported(tally),
        "score_column": job.score_column,
        "scorer": _name_of(job.scorer),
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
    scorer: str | Path | Scorer | None = None,
    config: str | Path | None = None,
    settings: Overrides = None,
    rules: Iterable[Rule] | None = None,
    tag: bool = False,
    **options: Any,
) -> Report:
    """`ghirbal clean`. `options` are those that every job takes: see `Request.of`, or docs/python.md."""
    request = Request.of(inputs, output, **options)
    loaded = load(preset, config, settings, rules)
    judged, *others = names_of(column) or [None]
    if others:
        raise GhirbalError("clean judges one column. Name one, and use `ghirbal repair` for the others.")
    spec = portable(scorer) if isinstance(scorer, str | Path) else scorer
    model = resolved(spec)
    loaded = loaded.with_scorer(model)
    # A user's object needs no more here than in `judge`: `threshold` and `score`.
    fingerprint = (
        None if model is None else getattr(model, "fingerprint", None) or digest(model, "The scorer")
    )
    heavy = getattr(model, "heavy", False)
    job = CleanJob(loaded, TextColumn(judged), score_column, spec, loaded.identity(), fingerprint, heavy, tag)
    return request.execute(job, partial(_report, job), job.column, drops_rows=not tag)
