"""Decisions as a tally: the counts, each signal's histogram, and documents to look at."""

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
_LONGEST_CLUE = 100
_FAR = 1e9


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
    left = {one.rule: one.evidence for one in reversed(findings) if one.repair is None}
    edited = judged.documents.edited
    return {rule: edited.shown_evidence(row, said) for rule, said in left.items()} if edited else left


def _gap(judged: Assessment, check: Check, rows: np.ndarray) -> np.ndarray:
    """How far those rows' values are from the threshold, as a share of it."""
    gap = np.abs(judged.signals[check.signal][rows] - check.threshold) / max(check.threshold or 1, 1e-6)
    return np.fmin(gap, _FAR)


def _deciding_checks(judged: Assessment, decision: str) -> list[Check]:
    """A decision's own checks. For `kept`, those that could drop a row by themselves."""
    rules = judged.documents.settings.rules
    if decision == "kept":
        return [
            check for rule in rules if not rule.rescues and rule.fails_on == "any" for check in rule.checks
        ]
    return [check for rule in rules if rule.decision == decision for check in rule.checks]


def _closest_checks(judged: Assessment, row: int) -> list[Check]:
    return sorted(
        _deciding_checks(judged, judged.names[judged.decisions[row]]),
        key=lambda check: _gap(judged, check, np.array([row]))[0],
    )[:1]


def _distance(judged: Assessment, decision: str, rows: np.ndarray) -> np.ndarray:
    """How far each of a decision's `rows` is from the opposite outcome."""
    distance = np.full(len(rows), _FAR if decision in KEPT else 0.0)
    for check in _deciding_checks(judged, decision):
        if decision in KEPT:
            distance = np.minimum(distance, _gap(judged, check, rows))
        else:
            distance = np.maximum(distance, _gap(judged, check, rows) * judged.failed[check.signal][rows])
    return distance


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
        # For a row that was kept, the check that it came closest to failing.
        against = [check for check in made.get(decision, ()) if judged.failed[check.signal][row]]
        if decision in KEPT:
            against = _closest_checks(judged, row)
        reasons = [
            {
                "label": check.label,
                "threshold": check.threshold,
                "value": None if math.isnan(value) else value,
            }
            for check in against
            for value in [judged.signals[check.signal][row].item()]
        ]
        return batch.place(row) | {
            "text": text[:_EXCERPT] + "…" * (len(text) > _EXCERPT),
            "why": reasons,
            "clues": [clue._asdict() | {"text": clue.text[:_LONGEST_CLUE]} for clue in judged.clues(row)],
            "damage": _unrepaired(judged, row),
            **({"by_site": True} if not reasons and decision not in KEPT else {}),
        }

    shown = {}
    # A rule without checks has no line to be close to, and its stage shows its rows.
    for decision in (name for name, rows in counts.items() if rows and (name in KEPT or made.get(name))):
        rows, distance = np.flatnonzero(judged.given(decision)), np.zeros(len(chance))
        distance[rows] = _distance(judged, decision, rows)
        shown[decision] = {
            # The report's other parts show the kept rows of lowest draw.
            "random": candidates(rows, example, 1 - chance if decision in KEPT else chance),
            "borderline": candidates(rows, example, distance, chance),
        }
    sizes = np.bincount(judged.decisions, texts.stops - texts.starts, len(counts)).astype(np.int64)
    return {
        "decisions": counts,
        "text_bytes": dict(zip(counts, sizes.tolist(), strict=True)),
        "flagged": {source: int(rows.sum()) for source, rows in judged.flagged.items()},
        "histograms": {
            check.signal: _histogram(judged.signals[check.signal], check)
            for checks in made.values()
            for check in checks
        },
        "samples": shown,
    }


def _histogram(values: np.ndarray, check: Check) -> dict[str, int]:
    width, bins = _axis(check)
    places = (
        (values[~np.isnan(values)].clip(0, float(width) * bins) / width + 1e-9)
        .clip(0, bins - 1)
        .astype(np.intp)
    )
    return {str(place): rows for place, rows in enumerate(np.bincount(places).tolist()) if rows}


def _apart(random: list[Figures], borderline: list[Figures]) -> dict[str, list[Figures]]:
    """No row is in both lists."""
    picked = examples(random)
    return {"random": picked, "borderline": [one for one in examples(borderline) if one not in picked]}


def summary(total: Figures, settings: Settings) -> dict[str, Any]:
    """The `decisions`, `text_bytes`, `meanings`, `flagged`, `signals` and `examples` of a report."""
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
    samples = total.get("samples", {})
    return {
        "decisions": {name: total.get("decisions", {}).get(name, 0) for name in settings.decisions},
        "text_bytes": {name: total.get("text_bytes", {}).get(name, 0) for name in settings.decisions},
        "meanings": settings.meanings,
        "flagged": dict(sorted(total.get("flagged", {}).items())),
        "signals": signals,
        "examples": {name: _apart(**samples[name]) for name in settings.decisions if name in samples},
    }
