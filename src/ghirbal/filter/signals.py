"""The kernel's counts as the values that thresholds apply to.

The weights here were set on the reference corpus (docs/filter.md) and kept round, so as not to fit its
sources.
"""

import numpy as np

from ghirbal.filter.kernel import Counts

# The kernel sets one bit for each of U+064B to U+0652. The first three, the tanwin, are one class.
_CLASSES = np.array([(bits >> 3).bit_count() + bool(bits & 7) for bits in range(256)])


def card(counts: Counts) -> dict[str, np.ndarray]:
    """The signals of the `aramix` preset."""
    return _shared(counts) | {"catalog_evidence": _catalog(counts, product_weight=0)}


def extended(counts: Counts, lean: np.ndarray) -> dict[str, np.ndarray]:
    """The signals of the `default` preset. `lean` is 0 for native style and 1 at the scorer's line."""
    words = np.maximum(counts["arabic_words"], 1)
    # Translators mark a passive or a shadda here and there. Fatha, kasra and sukun are what vocalising adds.
    vocalised = counts["short_vowels"] / np.maximum(counts["arabic_letters"], 1)
    # Names stand in for stopwords only where some sentence holds them together.
    cadence = (counts["stopwords"] + np.minimum(counts["names"], 3 * counts["stopwords"])) / words
    return _shared(counts) | {
        "mojibake_share": counts["mojibake"] / np.maximum(counts["characters"], 1),
        "other_language_share": np.clip((counts["foreign"] - counts["arabic_only"]) / words, 0, 1),
        "catalog_evidence": _catalog(counts, product_weight=np.clip(2 * lean - 1, 0, 2)),
        # Full vocalisation, about 0.6, passes both by itself: nobody vocalises a keyword list.
        "cadence": cadence + np.maximum(vocalised - 0.3, 0) / 5,
        "stuffing": np.maximum(_stuffing(counts, words) - 2 * vocalised, 0),
        # 1 at a short vowel on every tenth letter, or for a style no more than halfway to the scorer's line.
        "classical_evidence": 10 * vocalised + np.clip(2 - 2 * lean, 0, 2),
    }


def _shared(counts: Counts) -> dict[str, np.ndarray]:
    return {
        "mojibake_chars": counts["mojibake"],
        "arabic_words": counts["arabic_words"],
        "arabic_letters": counts["arabic_letters"],
        "stopword_ratio": counts["stopwords"] / np.maximum(counts["arabic_words"], 1),
        "mark_ratio": counts["marks"] / np.maximum(counts["arabic_letters"], 1),
        "mark_classes": _CLASSES[counts["mark_bits"]],
    }


def _catalog(counts: Counts, product_weight: float | np.ndarray) -> np.ndarray:
    """Points for terms, over what is needed: two pieces of boilerplate, and more in a longer text."""
    boilerplate, product, words = counts["boilerplate"], counts["product"], counts["arabic_words"]
    # Product words count beside boilerplate, or in a translated style, or when they are nearly all there is.
    supported = np.maximum(np.minimum(product, 2 * boilerplate - 3), product * product_weight)
    points = boilerplate + np.maximum(supported, product - words / 4) - 2 * counts["reporting"]
    # Terms stop counting once repeated, so spam gains little past 1,000 words. A book gains by chance,
    # slowly.
    needed = (6 + 0.015 * np.minimum(words, 1000)) * np.sqrt(np.maximum(words / 2000, 1))
    return np.maximum(points, 0) / needed


def _stuffing(counts: Counts, words: np.ndarray) -> np.ndarray:
    """Repeats and search terms per word, less the signs of prose."""
    # Verse has no figures, Latin words or search terms. One in 20 words makes a repeated line a template.
    verse = np.maximum(1 - 20 * (counts["figures"] + counts["search"]) / words, 0)
    repeats = counts["repeats"] - verse * counts["refrains"]
    prose = 2 * counts["clause_words"] + counts["names"] / 2
    return (repeats - prose) / words + 3 * counts["search"] / np.maximum(words, 60)
