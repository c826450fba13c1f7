"""How well scores tell native text from translation, each figure with a 95% interval."""

import math
from collections.abc import Callable, Sequence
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
BREAKDOWNS: dict[str, Callable[[Example], str]] = {
    "system": lambda example: example.system,
    "genre": lambda example: example.genre,
    "length": lambda example: LENGTHS[max(least for least in LENGTHS if least <= len(example.text))],
    "source": lambda example: example.source,
}


class Figure(TypedDict):
    value: float
    low: float
    high: float


def threshold_for(native: np.ndarray, rate: float) -> float:
    """The lowest threshold that flags at most `rate` of these native scores. Abstentions flag nothing."""
    ranked = np.sort(np.nan_to_num(native, nan=0.0))[::-1]
    allowed = math.floor(round(rate * len(ranked), 9))
    return float(np.nextafter(ranked[allowed], np.inf)) if allowed < len(ranked) else 0.0


def measure(examples: Sequence[Example], scores: np.ndarray, threshold: float) -> dict[str, Any]:
    """Every figure, overall and broken down. An abstention counts as a verdict of native."""
    sheet = _Sheet(examples, scores, threshold)
    judged = sheet.native | sheet.translated
    breakdowns = {}
    for name, key in BREAKDOWNS.items():
        values = np.array([key(example) for example in examples], object)
        order = LENGTHS.values() if name == "length" else sorted(set(values) - {""})
        breakdowns[name] = {
            value: sheet.figures(rows) for value in order if (rows := judged & (values == value)).any()
        }
    labels = np.array([example.label for example in examples], object)
    return {
        "threshold": threshold,
        "target_false_positives": FALSE_POSITIVES,
        "threshold_at_target": sheet.cuts[1] if sheet.cuts else None,
        "overall": sheet.figures(judged),
        "by": breakdowns,
        "other_labels": {
            label: {
                "rows": int((labels == label).sum()),
                "flagged": sheet.share(sheet.flagged, labels == label),
            }
            for label in sorted(set(labels[~judged]))
        },
    }


class _Sheet:
    def __init__(self, examples: Sequence[Example], scores: np.ndarray, threshold: float) -> None:
        self.scores = scores
        self.flagged = scores >= threshold
        self.native = np.array([example.translated is False for example in examples], bool)
        self.translated = np.array([example.translated is True for example in examples], bool)
        self.clusters = np.array(
            [
                int(digest(example.publisher or example.pair or example.text), 16) % 2**63
                for example in examples
            ]
        )
        # The threshold for 0.3% is itself an estimate: strictest, found, and most lenient.
        native = scores[self.native]
        self.cuts = []
        if len(native):
            low, high = wilson(FALSE_POSITIVES * len(native), len(native))
            self.cuts = [threshold_for(native, rate) for rate in (low, FALSE_POSITIVES, high)]

    def figures(self, rows: np.ndarray) -> dict[str, Any]:
        native, translated = rows & self.native, rows & self.translated
        both = bool(native.any() and translated.any())
        return {
            "native": int(native.sum()),
            "translated": int(translated.sum()),
            "abstained": int(np.isnan(self.scores[rows]).sum()),
            "accuracy": self.share(self.flagged == self.translated, rows),
            "f1": self._f1(rows) if both else None,
            "false_positives": self.share(self.flagged, native),
            "recall": self.share(self.flagged, translated),
            "recall_at_target": self._recall_at_target(translated),
        }

    def share(self, hits: np.ndarray, rows: np.ndarray) -> Figure | None:
        """The share of `rows` that are `hits`.

        One publisher's documents succeed or fail together, so publishers are resampled. That alone would call
        a single publisher, or a count of zero, certain; so the interval also covers Wilson's.
        """
        if not rows.any():
            return None
        value = float(hits[rows].mean())
        clusters = np.unique(self.clusters[rows], return_inverse=True)[1] % MAX_CLUSTERS
        found, sizes = np.bincount(clusters, hits[rows]), np.bincount(clusters)
        drawn = np.random.default_rng(0).integers(len(sizes), size=(RESAMPLES, len(sizes)))
        resampled = np.quantile(found[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [TAIL, 1 - TAIL])
        ends = [value, *wilson(int(hits[rows].sum()), int(rows.sum())), *resampled.tolist()]
        return Figure(value=value, low=min(ends), high=max(ends))

    def _f1(self, rows: np.ndarray) -> Figure | None:
        # F1 is 2J / (1 + J), where J is a plain share: true positives among all but the true negatives.
        overlap = self.share(self.flagged & self.translated, rows & (self.flagged | self.translated))
        if overlap is None:
            return None
        value, low, high = (2 * j / (1 + j) for j in (overlap["value"], overlap["low"], overlap["high"]))
        return Figure(value=value, low=low, high=high)

    def _recall_at_target(self, translated: np.ndarray) -> Figure | None:
        recalls = [recall for cut in self.cuts if (recall := self.share(self.scores >= cut, translated))]
        if not recalls:
            return None
        return Figure(value=recalls[1]["value"], low=recalls[0]["low"], high=recalls[2]["high"])
