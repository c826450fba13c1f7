"""Decisions as a tally: the counts, each signal's histogram, and dropped documents to look at."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ghirbal import arrays
from ghirbal.decisions import KEPT
from ghirbal.filter.rule import Check
from ghirbal.filter.settings import Settings
from ghirbal.run.rows import Rows
from ghirbal.run.tally import Figures, candidates, examples

if TYPE_CHECKING:
    from ghirbal.filter.assess import Assessment

_NOTHING_LEFT = ("boilerplate", "too_little_arabic")
_BINS = 40
_EXCERPT = 400  # characters: enough to see what kind of page it is


def _axis(check: Check) -> tuple[float, int]:
    """A bin's width, such that the threshold falls on an edge, and how many bins. The last has no top."""
    # A user's threshold may be 0, or so large that twice it is no number.
    top = max(check.axis, 2 * min(check.threshold, 1e300)) or 1
    width = top / _BINS
    if check.threshold:
        width = max(check.threshold / max(1, round(min(check.threshold / width, _BINS))), width / 2)
    if check.whole:
        width = max(1, math.floor(width))
    return width, round(top / width) + 1


def _unrepaired(judged: Assessment, row: int) -> dict[str, str]:
    """By rule: the evidence of its first finding that has no repair."""
    findings = judged.found[row][1] if row in judged.found else []
    return {one.rule: one.evidence for one in reversed(findings) if one.repair is None}


def tally(batch: Rows, judged: Assessment, settings: Settings) -> Figures:
    made = {rule.decision: rule.checks for rule in settings.rules}
    counts, documents = judged.counts(), judged.documents
    texts, chance = arrays.utf8(batch.fields[0].values), batch.draw()

    def example(row: int) -> Figures:
        decision = judged.names[judged.decisions[row]]
        start = texts.starts[row]
        head = texts.data[start : min(texts.stops[row], start + 4 * _EXCERPT + 4)].tobytes()
        text = judged.repairs[row][0] if row in judged.repairs else head.decode(errors="replace")
        if documents.edited:  # What was judged, unless that is next to nothing.
            text = documents.text(row) if decision not in _NOTHING_LEFT else documents.shown(row)
        reasons = [
            {
                "label": check.label,
                "threshold": check.threshold,
                "value": None if math.isnan(value) else value,
            }
            for check in made[decision]
            if judged.failed[check.signal][row]
            for value in [judged.signals[check.signal][row].item()]
        ]
        return batch.place(row) | {
            "text": text[:_EXCERPT] + "…" * (len(text) > _EXCERPT),
            "why": reasons,
            "damage": _unrepaired(judged, row),
            **({"by_site": True} if made[decision] and not reasons else {}),
        }

    shown = {}
    for code, decision in enumerate(judged.names):
        if counts[decision] and decision not in KEPT:
            rows, distance = np.flatnonzero(judged.decisions == code), np.zeros(len(chance))
            for check in made[decision]:
                gap = np.abs(judged.signals[check.signal] - check.threshold) / max(check.threshold or 1, 1e-6)
                distance = np.fmax(distance, np.where(judged.failed[check.signal], gap.clip(0, 1e9), 0))
            shown[decision] = {
                "random": candidates(rows, example, chance),
                "borderline": candidates(rows, example, distance, chance),
            }
    return {
        "decisions": counts,
        "flagged": {source: int(rows.sum()) for source, rows in judged.flagged.items()},
        "histograms": {
            check.signal: _histogram(judged.signals[check.signal], check)
            for checks in made.values()
            for check in checks
        },
        "dropped": shown,
    }


def _histogram(values: np.ndarray, check: Check) -> dict[str, int]:
    width, bins = _axis(check)
    places = (
        (values[~np.isnan(values)].clip(0, float(width) * bins) / width + 1e-9)
        .clip(0, bins - 1)
        .astype(np.intp)
    )
    return {str(place): rows for place, rows in enumerate(np.bincount(places).tolist()) if rows}


def summary(total: Figures, settings: Settings) -> dict[str, Any]:
    """The `decisions`, `meanings`, `flagged`, `signals` and `examples` of a report."""
    signals = {}
    made = [(rule, check) for rule in settings.rules for check in rule.checks]
    for rule, check in made:
        if counts := total.get("histograms", {}).get(check.signal):
            width, bins = _axis(check)
            about = ("label", "setting", "threshold", "drops_below")
            signals[check.signal] = {key: getattr(check, key) for key in about} | {
                "decision": rule.decision,
                "bin_width": width,
                "bins": [counts.get(str(place), 0) for place in range(bins)],
            }
    dropped = total.get("dropped", {})
    return {
        "decisions": {name: total.get("decisions", {}).get(name, 0) for name in settings.decisions},
        "meanings": settings.meanings,
        "flagged": dict(sorted(total.get("flagged", {}).items())),
        "signals": signals,
        "examples": {
            name: {kind: examples(dropped[name][kind]) for kind in ("random", "borderline")}
            for name in settings.decisions
            if name in dropped
        },
    }
