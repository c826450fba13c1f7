"""`judge` for one text and `sift` for a table."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.damage import Finding
from ghirbal.decisions import DECISION_COLUMN, SCORE_COLUMN
from ghirbal.errors import GhirbalError, suggestion
from ghirbal.filter.assess import Assessment, assess
from ghirbal.filter.documents import ADDRESS
from ghirbal.filter.rule import Rule
from ghirbal.filter.scorer import Scorer
from ghirbal.filter.settings import Overrides, Settings, load
from ghirbal.mt.scorer import load_scorer
from ghirbal.pandas_index import range_index


@dataclass(frozen=True)
class Verdict:
    """What the filter makes of one document."""

    decision: str
    keep: bool
    signals: dict[str, float | None]  # None: there is no such score, or the scorer abstained.
    text: str | None  # As it was judged: repaired, stripped and masked as the settings say.
    findings: tuple[Finding, ...]  # Those whose `repair` is None are still in `text`.
    failed: tuple[str, ...]  # The signals on the wrong side of their thresholds.


@dataclass(frozen=True, repr=False)
class Sifted:
    """A table in two parts. Unpacks as `kept, dropped`."""

    kept: pa.Table  # With their text as it was judged.
    dropped: pa.Table  # As they came, plus the column `ghirbal_decision`.
    texts: pa.ChunkedArray  # Every input row's text, likewise.
    assessment: Assessment

    @property
    def keep(self) -> np.ndarray:
        """A boolean for every input row."""
        return self.assessment.keep

    @property
    def decisions(self) -> pa.Array:
        """The name of every input row's decision."""
        return self.assessment.decision_column()

    @property
    def signals(self) -> dict[str, np.ndarray]:
        return self.assessment.signals

    @property
    def counts(self) -> dict[str, int]:
        """Rows by decision, zeros included."""
        return self.assessment.counts()

    def __iter__(self) -> Iterator[pa.Table]:
        return iter((self.kept, self.dropped))

    def __repr__(self) -> str:
        repaired = len(self.assessment.repairs)
        return f"Sifted(kept={len(self.kept)}, dropped={len(self.dropped)}, repaired={repaired})"


def judge(
    text: str | None,
    score: float | None = None,
    preset: str | Settings | None = None,
    *,
    scorer: str | Path | Scorer | None = None,
    config: str | Path | None = None,
    settings: Overrides = None,
    rules: Iterable[Rule] | None = None,
    blocklist: str | Path | None = None,
    row: Mapping[str, Any] | None = None,
) -> Verdict:
    """Decide one document. The preset is "default" unless given. `settings` does what `--set` does.

    `row` holds the document's other columns, for the `rules` that read them, and its `url` for the blocklist.
    """
    if not isinstance(text, str | None):
        raise TypeError(f"judge takes a str or None, not {type(text).__name__}. For many texts, use sift.")
    loaded = _settings(preset, config, settings, rules, blocklist)
    return verdict_of(text, assess_one(text, score, loaded, resolved(scorer), row or {}))


def assess_one(
    text: str | None, score: float | None, settings: Settings, scorer: Scorer | None, row: Mapping[str, Any]
) -> Assessment:
    scores = None if score is None else np.array([float(score)])
    columns = {name: pa.array([row[name]]) for name in settings.columns if name in row}
    if settings.blocklist and row.get("url"):
        columns[ADDRESS] = arrays.from_strings([row["url"]])
    return assess(arrays.encode([text or ""]), settings, scores, scorer, columns=columns)


def verdict_of(text: str | None, result: Assessment) -> Verdict:
    text, findings = result.documents.new_texts().get(0, text), result.found.get(0, ("", []))[1]
    values = {name: column.item() for name, column in result.signals.items()}
    return Verdict(
        decision=result.names[result.decisions[0]],
        keep=bool(result.keep[0]),
        signals={name: None if math.isnan(value) else value for name, value in values.items()},
        text=text,
        findings=tuple(findings),
        failed=tuple(name for name, rows in result.failed.items() if rows[0]),
    )


def sift(
    data: Any,
    column: str = "text",
    *,
    preset: str | Settings | None = None,
    score_column: str | None = None,
    scorer: str | Path | Scorer | None = None,
    config: str | Path | None = None,
    settings: Overrides = None,
    rules: Iterable[Rule] | None = None,
    blocklist: str | Path | None = None,
    url_column: str | None = None,
) -> Sifted:
    """Repair and decide every row of a table, a record batch, or anything else that `pyarrow.table` takes."""
    table = _table(data)
    if (index := range_index(table.schema)) and not index.is_default and len(index.values) == len(table):
        table = index.as_column(table)
    if score_column is None and SCORE_COLUMN in table.column_names:
        score_column = SCORE_COLUMN
    scores = None if score_column is None else arrays.scores(table.column(_place(table, score_column)))
    place = _place(table, column)
    loaded = _settings(preset, config, settings, rules, blocklist)
    columns = {name: table.column(_place(table, name)) for name in loaded.columns}
    if loaded.blocklist:
        if url_column or "url" in table.column_names:
            columns[ADDRESS] = table.column(_place(table, url_column or "url"))
        loaded.blocklist.require_addresses(ADDRESS in columns, "Name their column with url_column.")
    result = assess(table.column(place), loaded, scores, resolved(scorer), columns=columns)

    texts = arrays.replace(table.column(place), result.documents.new_texts())
    repaired = table.set_column(place, table.field(place), texts)
    dropped = arrays.take_rows(
        arrays.with_column(table, DECISION_COLUMN, result.decision_column()), ~result.keep
    )
    return Sifted(arrays.take_rows(repaired, result.keep), dropped, repaired.column(place), result)


def _settings(
    preset: str | Settings | None,
    config: str | Path | None,
    overrides: Overrides,
    rules: Iterable[Rule] | None,
    blocklist: str | Path | None,
) -> Settings:
    if not isinstance(preset, Settings):
        return load(preset, config, overrides, rules, blocklist)
    if config or overrides or rules or blocklist:
        raise GhirbalError("Give either loaded settings, or a preset's name with what is to change in it.")
    return preset


def resolved(scorer: str | Path | Scorer | None) -> Scorer | None:
    """A scorer, loaded if it was given by name or folder."""
    return load_scorer(scorer) if isinstance(scorer, str | Path) else scorer


def _table(data: Any) -> pa.Table:
    if isinstance(data, pa.Table):
        return data
    if isinstance(data, pa.RecordBatch):
        return pa.Table.from_batches([data])
    try:
        return pa.table(data)
    except (TypeError, ValueError) as error:
        raise GhirbalError(
            f"sift cannot make a table of this {type(data).__name__}: {error}. "
            'Give an Arrow table or batch, a data frame, or a dict such as {"text": [...]}.'
        ) from error


def _place(table: pa.Table, name: str) -> int:
    places = table.schema.get_all_field_indices(name)
    if not places:
        raise GhirbalError(f"There is no column {name!r}. {suggestion(name, table.column_names)}")
    if len(places) > 1:
        raise GhirbalError(f"{len(places)} columns are named {name!r}. Rename all but one.")
    return places[0]
