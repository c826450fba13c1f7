"""Repair, measure and decide a batch of texts: the one path under `clean`, `sift`, `judge` and `explain`."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.arrays import Utf8
from ghirbal.decisions import DECISION_COLUMN, SCORE_COLUMN
from ghirbal.errors import GhirbalError
from ghirbal.filter.composed import compose
from ghirbal.filter.documents import Columns, Documents
from ghirbal.filter.linear import LinearScorer
from ghirbal.filter.measure import measure
from ghirbal.filter.prepare import Known
from ghirbal.filter.rule import MOST_CLUES, Clue, Signals
from ghirbal.filter.rules import translated
from ghirbal.filter.scorer import Scorer
from ghirbal.filter.settings import Settings
from ghirbal.screen import Found
from ghirbal.web.boilerplate import Site


@dataclass(frozen=True)
class Assessment:
    """Each array has one value a row."""

    documents: Documents
    decisions: np.ndarray  # Indices into `names`.
    keep: np.ndarray
    signals: Signals
    failed: dict[str, np.ndarray]  # By signal: rows on the wrong side of its threshold.

    @property
    def names(self) -> tuple[str, ...]:
        return self.documents.settings.decisions

    @property
    def found(self) -> Found:
        """The rows with a finding, whether or not it has a repair."""
        return self.documents.found

    @property
    def repairs(self) -> Found:
        """Only the rows that changed."""
        return self.documents.repairs

    @property
    def undecodable(self) -> list[int]:
        """The rows that are not valid UTF-8."""
        return self.documents.undecodable

    @property
    def flagged(self) -> dict[str, np.ndarray]:
        """By source of scores: the rows that the other rules passed and it called translated."""
        failed = {signal: self.failed[signal] for signal in translated.SOURCES if signal in self.failed}
        if (column := translated.COLUMN.signal) in failed and np.isnan(self.signals[column]).all():
            failed = {signal: rows for signal, rows in failed.items() if signal != column or rows.any()}
        reached = self.decisions >= self.names.index(translated.RULE.decision)
        return {translated.SOURCES[signal]: rows & reached for signal, rows in failed.items()}

    def given(self, decision: str) -> np.ndarray:
        """Which rows have this decision."""
        return self.decisions == self.names.index(decision)

    def clues(self, row: int) -> list[Clue]:
        """What in this row lies behind its decision, where the rule can say."""
        decision = self.names[self.decisions[row]]
        rules = (rule for rule in self.documents.settings.rules if rule.decision == decision)
        return [clue for rule in rules if rule.clues for clue in rule.clues(self.documents, row)][:MOST_CLUES]

    def overruled(self, decision: str, rows: np.ndarray) -> Self:
        """The same, with a later decision for those of the masked `rows` that every rule kept.

        `decision` is that of a rule without a measure, such as `duplicate`.
        """
        decisions = self.decisions.copy()
        decisions[rows & self.keep] = self.names.index(decision)
        return replace(self, decisions=decisions, keep=self.keep & ~rows)

    def cleared(self, rows: np.ndarray) -> Self:
        """The same, with the masked `rows` kept."""
        decisions = self.decisions.copy()
        decisions[rows] = self.names.index("kept")
        return replace(self, decisions=decisions, keep=self.keep | rows)

    def counts(self) -> dict[str, int]:
        """Rows by decision, zeros included."""
        rows = np.bincount(self.decisions, minlength=len(self.names))
        return dict(zip(self.names, rows.tolist(), strict=True))

    def decision_column(self) -> pa.Array:
        """The name of each row's decision."""
        return arrays.from_strings(self.names).take(arrays.from_numpy(self.decisions))

    def tags(self) -> dict[str, pa.Array]:
        """The columns that `clean --tag` adds: the decision, then each signal."""
        signals = {f"ghirbal_{name}": arrays.from_numpy(values) for name, values in self.signals.items()}
        return {DECISION_COLUMN: self.decision_column()} | signals


def assess(
    texts: pa.Array | pa.ChunkedArray | Utf8,
    settings: Settings,
    scores: np.ndarray | None = None,
    scorer: Scorer | None = None,
    builtin: LinearScorer | None = None,
    columns: Columns | None = None,
    scorer_scores: np.ndarray | None = None,
    site: Site | None = None,
    joined: bool = False,
    known: Known | None = None,
) -> Assessment:
    """Judge every row. Safe to call from several threads.

    `scores` are float64, with NaN for null, and no scores are the same as all null. `columns` are those that
    `settings.columns` names. `builtin` stands in for the shipped model, as cross-validation needs.
    `site` is what is known of web pages beyond their text. `joined` texts, such as chats, are no web pages.
    `scorer_scores` are what the `scorer` gave in an earlier pass, and `known` is what else that pass found.
    """
    settings = settings.with_scorer(scorer)
    rows = texts if isinstance(texts, Utf8) else arrays.utf8(texts)
    _check_scores(scores, len(rows.starts), settings)
    documents = Documents(rows, settings, scores, columns, builtin, site, joined, known)
    signals: Signals = {}
    for rule in settings.rules:
        signals |= measure(rule, documents)
    if scorer is not None and scorer_scores is not None:
        signals[translated.SCORER.signal] = scorer_scores
    elif settings.scorer_line is not None and settings.checks(translated.SCORER):
        # A model may be thousands of times slower than the rules, so it sees only what they would keep.
        late = signals[translated.SCORER.signal] = np.full(documents.size, np.nan)
        wanted = translated.for_scorer(documents, _decide(documents, signals).keep)
        if scorer is not None and (passed := np.flatnonzero(wanted).tolist()):
            late[passed] = scorer.score(arrays.from_strings([compose(documents.text(row)) for row in passed]))
    return _decide(documents, signals)


def _check_scores(scores: np.ndarray | None, rows: int, settings: Settings) -> None:
    if scores is None and settings.needs_score:
        raise GhirbalError(
            f"The {settings.preset} preset needs a translation score, and there is none. Give one (the "
            f"column {SCORE_COLUMN}, or --score), or a model with --scorer, or use --preset default."
        )
    if scores is not None and len(scores) != rows:
        raise GhirbalError(f"There are {len(scores)} scores for {rows} texts. Give one score for each text.")


def _decide(documents: Documents, signals: Signals) -> Assessment:
    policy = documents.settings.policy
    decisions, failed = policy.decide(signals, documents.size)
    return Assessment(documents, decisions, policy.keeps[decisions], signals, failed)
