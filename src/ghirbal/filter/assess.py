"""Repair, measure and decide a batch of texts: the one path under `clean`, `sift`, `judge` and `explain`."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.arrays import Utf8
from ghirbal.decisions import DECISION_COLUMN, DECISIONS, SCORE_COLUMN
from ghirbal.errors import GhirbalError
from ghirbal.filter import kernel, policy, unrepaired
from ghirbal.filter.composed import compose, composed
from ghirbal.filter.linear import LinearScorer
from ghirbal.filter.scorer import Scorer
from ghirbal.filter.settings import Settings
from ghirbal.filter.signals import card, extended
from ghirbal.screen import Found, examine


@dataclass(frozen=True)
class Assessment:
    """Each array has one value a row."""

    decisions: np.ndarray  # Indices into `DECISIONS`.
    keep: np.ndarray
    signals: dict[str, np.ndarray]
    # By source of scores: rows that the other rules passed and it called translated.
    flagged: dict[str, np.ndarray]
    found: Found  # The rows with a finding, whether or not it has a repair.
    repairs: Found  # Only the rows that changed.
    failed: dict[str, np.ndarray]  # By signal: rows on the wrong side of its threshold.
    undecodable: list[int]  # The rows that are not valid UTF-8.

    def counts(self) -> dict[str, int]:
        """Rows by decision, zeros included."""
        rows = np.bincount(self.decisions, minlength=len(DECISIONS))
        return dict(zip(DECISIONS, rows.tolist(), strict=True))

    def decision_column(self) -> pa.Array:
        """The name of each row's decision."""
        return _decision_names().take(arrays.from_numpy(self.decisions))

    def tags(self) -> dict[str, pa.Array]:
        """The columns that `clean --tag` adds: the decision, then each signal."""
        signals = {f"ghirbal_{name}": arrays.from_numpy(values) for name, values in self.signals.items()}
        return {DECISION_COLUMN: self.decision_column()} | signals


@cache
def _decision_names() -> pa.Array:
    return arrays.from_strings(DECISIONS)


def with_scorer(settings: Settings, scorer: Scorer | None) -> Settings:
    """`settings` with the scorer's own threshold, unless one was set."""
    if scorer is None or settings.scorer_threshold is not None:
        return settings
    return replace(settings, scorer_threshold=scorer.threshold)


def require_score(settings: Settings, available: bool) -> None:
    if settings.needs_score and not available:
        raise GhirbalError(
            f"The {settings.preset} preset needs a translation score, and there is none. Give one (the "
            f"column {SCORE_COLUMN}, or --score), or a model with --scorer, or use --preset default."
        )


def assess(
    texts: pa.Array | pa.ChunkedArray | Utf8,
    settings: Settings,
    scores: np.ndarray | None = None,
    scorer: Scorer | None = None,
    builtin: LinearScorer | None = None,
) -> Assessment:
    """Judge every row. Safe to call from several threads.

    `scores` are float64, with NaN for null. `builtin` stands in for the shipped model, as cross-validation
    needs.
    """
    require_score(settings, scores is not None or scorer is not None)
    settings = with_scorer(settings, scorer)
    rows = texts if isinstance(texts, Utf8) else arrays.utf8(texts)
    size = len(rows.starts)
    if scores is not None and len(scores) != size:
        raise GhirbalError(f"There are {len(scores)} scores for {size} texts. Give one score for each text.")

    model = (builtin or LinearScorer.builtin()) if settings.uses_builtin else None
    examined = examine(rows) if settings.repairs else None
    found, repairs = (examined.found, examined.repaired) if examined else ({}, {})
    signals, undecodable = _measure(rows, settings, model, found, repairs)
    signals["score"] = np.full(size, np.nan) if scores is None else scores
    failed = policy.failures(signals, settings, scores is not None)
    decisions = policy.decide(failed, settings)
    if scorer is not None:
        # A model may be thousands of times slower than the rules, so it sees only what they would keep.
        passed = np.flatnonzero(policy.KEEPS[decisions]).tolist()
        signals["scorer_score"] = np.full(size, np.nan)
        if passed:
            judged = [repairs[row][0] if row in repairs else _lossy(rows, row) for row in passed]
            signals["scorer_score"][passed] = scorer.score(arrays.from_strings(list(map(compose, judged))))
        failed = policy.failures(signals, settings, scores is not None)
        decisions = policy.decide(failed, settings)

    reached = decisions >= DECISIONS.index("translated")
    flagged = {
        source: failed[signal] & reached
        for signal, source in policy.SOURCES.items()
        if signal in failed and (signal != "score" or scores is not None)
    }
    return Assessment(
        decisions, policy.KEEPS[decisions], signals, flagged, found, repairs, failed, undecodable
    )


def _measure(
    rows: Utf8, settings: Settings, model: LinearScorer | None, found: Found, repairs: Found
) -> tuple[dict[str, np.ndarray], list[int]]:
    count = partial(kernel.count, repetition=settings.extended, weights=model.weights if model else None)
    counts = count(rows.without(list(repairs)), signs=not settings.repairs)
    # Invalid UTF-8 is judged as a reader would show it, with U+FFFD, and is never rewritten.
    lossy = {row: _lossy(rows, row) for row in counts["undecodable"].nonzero()[0].tolist()}
    signed = {row: _lossy(rows, row) for row in counts["mojibake_signs"].nonzero()[0].tolist()}
    again = {row: text for row, (text, _) in repairs.items()} | lossy
    if again := composed(rows, again) if settings.extended else again:
        counts[list(again)] = count(arrays.encode(list(again.values())))
    left = unrepaired.measure(len(counts), found, signed | lossy)

    if not settings.extended:
        return card(counts, left), list(lossy)
    if model is None:
        return extended(counts, left, lean=np.zeros(len(counts))), list(lossy)
    margins = model.margins(counts)
    lean = np.fmax(margins / model.line, 0)
    return extended(counts, left, lean) | {"builtin_score": model.from_margins(margins)}, list(lossy)


def _lossy(rows: Utf8, row: int) -> str:
    return rows.row(row).decode(errors="replace")
