"""The kernel's counts as the values that thresholds apply to."""

from collections.abc import Mapping

import numpy as np

from ghirbal.filter import catalog

# The kernel sets one bit for each of U+064B to U+0652. The first three, the tanwin, are one class.
_CLASSES = np.array([(bits >> 3).bit_count() + bool(bits & 7) for bits in range(256)])


def derive(counts: Mapping[str, np.ndarray], extended: bool) -> dict[str, np.ndarray]:
    words = np.maximum(counts["arabic_words"], 1)
    signals = {
        "mojibake_chars": counts["mojibake"],
        "arabic_words": counts["arabic_words"],
        "arabic_letters": counts["arabic_letters"],
        "catalog_evidence": catalog.evidence(counts, extended),
        "stopword_ratio": counts["stopwords"] / words,
        "mark_ratio": counts["marks"] / np.maximum(counts["arabic_letters"], 1),
        "mark_classes": _CLASSES[counts["mark_bits"]],
    }
    if extended:
        signals |= {
            "mojibake_share": counts["mojibake"] / np.maximum(counts["characters"], 1),
            "other_language_share": np.clip((counts["foreign"] - counts["arabic_only"]) / words, 0, 1),
        }
    return signals
