"""Signals and thresholds in, a decision out. Nothing here looks at text."""

from collections.abc import Collection, Sequence

import numpy as np

from ghirbal.decisions import KEPT
from ghirbal.filter.rule import Rule, Signals
from ghirbal.kernels.compiled import entry

_CHECK = np.dtype([("threshold", float), ("drops_below", bool), ("null_fails", bool)], align=True)
# A rule has the checks `start:stop`. It gives `decision` to a row that has `replaces` so far, and that fails
# from `least` to `most` of those checks.
_RULE = np.dtype([(name, np.int64) for name in ("start", "stop", "decision", "replaces", "least", "most")])


class Policy:
    """A run's rules as arrays. A null fails the checks of the `required` signals, and passes the others."""

    def __init__(self, rules: Sequence[Rule], decisions: Sequence[str], required: Collection[str]) -> None:
        checks = [check for rule in rules for check in rule.checks]
        self._signals = [check.signal for check in checks]
        self._checks = np.array([(c.threshold, c.drops_below, c.signal in required) for c in checks], _CHECK)
        self._rules = np.zeros(len(rules), _RULE)
        stop = 0
        for place, rule in enumerate(rules):
            size = len(rule.checks)
            start, stop = stop, stop + size
            failures = (0, 0) if rule.rescues else (max(size, 1) if rule.fails_on == "all" else 1, size)
            given, replaced = decisions.index(rule.decision), decisions.index(rule.rescues or "kept")
            self._rules[place] = (start, stop, given, replaced, *failures)
        self._kept = decisions.index("kept")
        self.keeps = np.array([decision in KEPT for decision in decisions])

    def decide(self, signals: Signals, rows: int) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Each row's decision, as an index, and by signal the rows that fail its check."""
        values = np.array([signals[name] for name in self._signals], float).reshape(len(self._signals), rows)
        decisions, failed = np.empty(rows, np.uint16), np.empty(values.shape, bool)
        _decide(values, self._checks, self._rules, self._kept, decisions, failed)
        return decisions, dict(zip(self._signals, failed, strict=True))


@entry
def _decide(
    values: np.ndarray,
    checks: np.ndarray,
    rules: np.ndarray,
    kept: int,
    decisions: np.ndarray,
    failed: np.ndarray,
) -> None:
    """This is compiled because, as NumPy expressions, it was a fifth of the time that `judge` took."""
    for place, check in enumerate(checks):
        for row, value in enumerate(values[place]):
            beyond = value < check.threshold if check.drops_below else value >= check.threshold
            failed[place, row] = beyond | (check.null_fails & np.isnan(value))
    for row in range(len(decisions)):
        decision = kept
        for rule in rules:
            failures = 0
            for place in range(rule.start, rule.stop):
                failures += failed[place, row]
            if decision == rule.replaces and rule.least <= failures <= rule.most:
                decision = rule.decision
        decisions[row] = decision
