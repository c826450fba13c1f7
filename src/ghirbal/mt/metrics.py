"""How well scores tell native text from translation, each figure with a 95% interval."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, TypedDict

import numpy as np

from ghirbal.mt.examples import Example, digest
from ghirbal.report.intervals import wilson

# The AraMix classifier's card reports its recall at this native false-positive rate.
FALSE_POSITIVES = 0.003
TAIL = 0.025
RESAMPLES = 1000
# More publishers than this are merged at random, which keeps the bootstrap valid and its cost bounded.
MAX_CLUSTERS = 1000
# The card calibrates on 500 to 3,000 characters.
LENGTHS = {0: "under 500", 500: "500-999", 1000: "1,000-2,999", 3000: "3,000 or more"}
_EDGES = list(LENGTHS)
BREAKDOWNS: dict[str, Callable[[Example], str]] = {
    "system": attrgetter("system"),
    "genre": attrgetter("genre"),
    "length": lambda example: LENGTHS[_EDGES[bisect_right(_EDGES, len(example.text)) - 1]],
    "source": attrgetter("source"),
}
# Of one breakdown. A column with more values holds addresses or identifiers, and each costs a bootstrap.
MAX_GROUPS = 1000


class Figure(TypedDict):
    value: float
    low: float
    high: float


def threshold_for(native: np.ndarray, rate: float, lowest: float = 0.0) -> float:
    """The lowest threshold that flags at most `rate` of these native scores. Abstentions flag nothing."""
    ranked = np.sort(np.nan_to_num(native, nan=lowest))[::-1]
    allowed = math.floor(round(rate * len(ranked), 9))
    return float(np.nextafter(ranked[allowed], np.inf)) if allowed < len(ranked) else lowest


def measure(examples: Sequence[Example], scores: np.ndarray, threshold: float) -> dict[str, Any]:
    """Every figure, overall and broken down. An abstention counts as a verdict of native."""
    sheet = _Sheet(examples, scores, threshold)
    judged, others = (np.flatnonzero((sheet.native | sheet.translated) == side) for side in (True, False))
    omitted = {}

    def groups(name: str, key: Callable[[Example], str], rows: np.ndarray) -> list[tuple[str, np.ndarray]]:
        members = defaultdict(list)
        for row in rows.tolist():
            members[key(examples[row])].append(row)
        members.pop("", None)
        largest = sorted(members, key=lambda value: (-len(members[value]), value))[:MAX_GROUPS]
        if len(largest) < len(members):
            omitted[name] = len(members) - len(largest)
        order = sorted(largest, key=list(LENGTHS.values()).index if name == "length" else str)
        return [(value, np.array(members[value])) for value in order]

    return {
        "threshold": threshold,
        "target_false_positives": FALSE_POSITIVES,
        "threshold_at_target": sheet.cuts[1] if sheet.cuts else None,
        "overall": sheet.figures(judged),
        "by": {
            name: {value: sheet.figures(rows) for value, rows in groups(name, key, judged)}
            for name, key in BREAKDOWNS.items()
        },
        "other_labels": {
            label: {"rows": len(rows), "flagged": sheet.share(sheet.flagged[rows], rows)}
            for label, rows in groups("label", attrgetter("label"), others)
        },
        "omitted_groups": omitted,
    }


class _Sheet:
    """`rows` are row numbers throughout, so that a group costs its own size and not the whole's."""

    def __init__(self, examples: Sequence[Example], scores: np.ndarray, threshold: float) -> None:
        self.scores = scores
        self.flagged = scores >= threshold
        self.native = np.array([example.translated is False for example in examples], bool)
        self.translated = np.array([example.translated is True for example in examples], bool)
        owners = [example.publisher or example.pair or example.text for example in examples]
        numbers = {owner: int(digest(owner), 16) % 2**63 for owner in set(owners)}
        self.clusters = np.array([numbers[owner] for owner in owners])
        # The threshold for 0.3% is itself an estimate: strictest, found, and most lenient.
        native = scores[self.native]
        self.cuts = []
        if len(native):
            low, high = wilson(FALSE_POSITIVES * len(native), len(native))
            self.cuts = [threshold_for(native, rate) for rate in (low, FALSE_POSITIVES, high)]

    def figures(self, rows: np.ndarray) -> dict[str, Any]:
        native, translated = rows[self.native[rows]], rows[self.translated[rows]]
        return {
            "native": len(native),
            "translated": len(translated),
            "abstained": int(np.isnan(self.scores[rows]).sum()),
            "accuracy": self.share(self.flagged[rows] == self.translated[rows], rows),
            "f1": self._f1(rows) if len(native) and len(translated) else None,
            "false_positives": self.share(self.flagged[native], native),
            "recall": self.share(self.flagged[translated], translated),
            "recall_at_target": self._recall_at_target(translated),
        }

    def share(self, hits: np.ndarray, rows: np.ndarray) -> Figure | None:
        """The share of `rows` that are hits. `hits` has a value for each of them.

        One publisher's documents succeed or fail together, so publishers are resampled. That alone would call
        a single publisher, or a count of zero, certain; so the interval also covers Wilson's.
        """
        if not len(rows):
            return None
        value = float(hits.mean())
        ends = [value, *wilson(int(hits.sum()), len(rows))]
        clusters = np.unique(self.clusters[rows], return_inverse=True)[1] % MAX_CLUSTERS
        if clusters.any():
            found, sizes = np.bincount(clusters, hits), np.bincount(clusters)
            drawn = np.random.default_rng(0).integers(len(sizes), size=(RESAMPLES, len(sizes)))
            ends += np.quantile(
                found[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [TAIL, 1 - TAIL]
            ).tolist()
        return Figure(value=value, low=min(ends), high=max(ends))

    def _f1(self, rows: np.ndarray) -> Figure | None:
        # F1 is 2J / (1 + J), where J is a plain share: true positives among all but the true negatives.
        rows = rows[self.flagged[rows] | self.translated[rows]]
        overlap = self.share(self.flagged[rows] & self.translated[rows], rows)
        if overlap is None:
            return None
        value, low, high = (2 * j / (1 + j) for j in (overlap["value"], overlap["low"], overlap["high"]))
        return Figure(value=value, low=low, high=high)

    def _recall_at_target(self, translated: np.ndarray) -> Figure | None:
        scores = self.scores[translated]
        recalls = [recall for cut in self.cuts if (recall := self.share(scores >= cut, translated))]
        if not recalls:
            return None
        return Figure(value=recalls[1]["value"], low=recalls[0]["low"], high=recalls[2]["high"])
