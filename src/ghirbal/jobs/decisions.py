"""Decisions as a tally: the counts, each signal's histogram, and dropped documents to look at."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ghirbal import arrays
from ghirbal.decisions import DECISIONS, KEPT
from ghirbal.filter.policy import Check, checks
from ghirbal.filter.settings import Settings
from ghirbal.run.rows import Rows
from ghirbal.run.tally import Figures, candidates, examples

if TYPE_CHECKING:
    from ghirbal.filter.assess import Assessment

_BINS = 40
_EXCERPT = 400  # characters: enough to see what kind of page it is


def _axis(check: Check) -> tuple[float, int]:
    """A bin's width, such that the threshold falls on an edge, and how many bins. The last has no top."""
    width = check.high / _BINS
    if check.threshold:
        width = max(check.threshold / max(1, round(check.threshold / width)), width / 2)
    if isinstance(check.threshold, int):
        width = max(1, math.floor(width))
    return width, round(check.high / width) + 1


def _unrepaired(judged: Assessment, row: int) -> dict[str, str]:
    """By rule: the evidence of its first finding that has no repair."""
    findings = judged.found[row][1] if row in judged.found else []
    return {one.rule: one.evidence for one in reversed(findings) if one.repair is None}


def tally(batch: Rows, judged: Assessment, settings: Settings) -> Figures:
    made = [check for check in checks(settings) if check.signal in judged.failed]
    counts = judged.counts()
    texts, chance = arrays.utf8(batch.fields[0].values), batch.draw()

    def example(row: int) -> Figures:
        decision = DECISIONS[judged.decisions[row]]
        start = texts.starts[row]
        head = texts.data[start : min(texts.stops[row], start + 4 * _EXCERPT + 4)].tobytes()
        text = judged.repairs[row][0] if row in judged.repairs else head.decode(errors="replace")
        reasons = [
            {
                "label": check.label,
                "threshold": check.threshold,
                "value": None if math.isnan(value) else value,
            }
            for check in made
            if check.decision == decision and judged.failed[check.signal][row]
            for value in [judged.signals[check.signal][row].item()]
        ]
        return batch.place(row) | {
            "text": text[:_EXCERPT] + "…" * (len(text) > _EXCERPT),
            "why": reasons,
            "damage": _unrepaired(judged, row),
        }

    shown = {}
    for code, decision in enumerate(DECISIONS):
        if counts[decision] and decision not in KEPT:
            rows, distance = np.flatnonzero(judged.decisions == code), np.zeros(len(chance))
            for check in made:
                if check.decision == decision:
                    gap = np.abs(judged.signals[check.signal] - check.threshold) / (check.threshold or 1)
                    distance = np.fmax(distance, np.where(judged.failed[check.signal], gap, 0))
            shown[decision] = {
                "random": candidates(rows, example, chance),
                "borderline": candidates(rows, example, distance, chance),
            }
    return {
        "decisions": counts,
        "flagged": {source: int(rows.sum()) for source, rows in judged.flagged.items()},
        "histograms": {check.signal: _histogram(judged.signals[check.signal], check) for check in made},
        "dropped": shown,
    }


def _histogram(values: np.ndarray, check: Check) -> dict[str, int]:
    width, bins = _axis(check)
    places = (values[~np.isnan(values)] / width + 1e-9).clip(0, bins - 1).astype(np.intp)
    return {str(place): rows for place, rows in enumerate(np.bincount(places).tolist()) if rows}


def summary(total: Figures, settings: Settings) -> dict[str, Any]:
    """The `decisions`, `flagged`, `signals` and `examples` of a report."""
    signals = {}
    for check in checks(settings):
        if counts := total.get("histograms", {}).get(check.signal):
            width, bins = _axis(check)
            about = ("label", "decision", "setting", "threshold", "drops_below")
            signals[check.signal] = {key: getattr(check, key) for key in about} | {
                "bin_width": width,
                "bins": [counts.get(str(place), 0) for place in range(bins)],
            }
    dropped = total.get("dropped", {})
    return {
        "decisions": {name: total.get("decisions", {}).get(name, 0) for name in DECISIONS},
        "flagged": dict(sorted(total.get("flagged", {}).items())),
        "signals": signals,
        "examples": {
            name: {kind: examples(dropped[name][kind]) for kind in ("random", "borderline")}
            for name in DECISIONS
            if name in dropped
        },
    }
