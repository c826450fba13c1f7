"""The kernel's counts as the values that thresholds apply to.

The weights here were set on the reference corpus (docs/filter.md) and kept round, so as not to fit its
sources.
"""

import numpy as np

from ghirbal.filter.counters import Counts
from ghirbal.filter.unrepaired import Damage
from ghirbal.kernels.compiled import entry, stage
from ghirbal.kernels.records import Record

# The kernel sets one bit for each of U+064B to U+0652. The first three, the tanwin, are one class.
_CLASSES = np.array([(bits >> 3).bit_count() + bool(bits & 7) for bits in range(256)])
_CARD = (
    "mojibake_chars",
    "arabic_words",
    "arabic_letters",
    "stopword_ratio",
    "mark_ratio",
    "mark_classes",
    "catalog_evidence",
)


def card(counts: Counts, damage: Damage) -> dict[str, np.ndarray]:
    """The signals of the `aramix` preset, which knows nothing of style."""
    signals = extended(counts, damage, np.zeros(len(counts)))
    return {name: signals[name] for name in _CARD}


def extended(counts: Counts, damage: Damage, lean: np.ndarray) -> dict[str, np.ndarray]:
    """The signals of the `default` preset. `lean` is 0 for native style and 1 at the scorer's line."""
    table = np.empty((7, len(counts)))
    _fill(counts, lean, table)
    stopword_ratio, mark_ratio, other_language, catalog, cadence, stuffing, classical = table
    mojibake = counts["replacements"] + damage.misread
    return {
        "mojibake_chars": mojibake,
        "arabic_words": counts["arabic_words"].copy(),
        "arabic_letters": counts["arabic_letters"].copy(),
        "stopword_ratio": stopword_ratio,
        "mark_ratio": mark_ratio,
        "mark_classes": _CLASSES[counts["mark_bits"]],
        "mojibake_share": mojibake / np.maximum(counts["characters"], 1),
        "damaged_share": damage.unreadable,
        "other_language_share": other_language,
        "catalog_evidence": catalog,
        "cadence": cadence,
        "stuffing": stuffing,
        "classical_evidence": classical,
    }


@entry
def _fill(counts: Counts, leans: np.ndarray, table: np.ndarray) -> None:
    """As NumPy expressions these were half of the time that `judge` took."""
    for row in range(len(counts)):
        found, lean = counts[row], leans[row]
        words, letters = max(found.arabic_words, 1), max(found.arabic_letters, 1)
        # Translators mark a passive or a shadda here and there. Vocalising adds fatha, kasra and sukun.
        vocalised = found.short_vowels / letters
        values = (
            found.stopwords / words,
            found.marks / letters,
            _clip((found.foreign - found.arabic_only) / words, 1),
            _catalog(found, product_weight=_clip(2 * lean - 1, 2)),
            _cadence(found, words, vocalised),
            max(_stuffing(found, words) - 2 * vocalised, 0),
            # 1 at a short vowel on every tenth letter, or for a style no more than halfway to the line.
            10 * vocalised + _clip(2 - 2 * lean, 2),
        )
        for signal, value in enumerate(values):
            table[signal, row] = value


@stage
def _catalog(found: Record, product_weight: float) -> float:
    """Points for terms, over what is needed: two pieces of boilerplate, and more in a longer text."""
    boilerplate, product, words = found.boilerplate, found.product, found.arabic_words
    # Product words count beside boilerplate, or in a translated style, or when they are nearly all there is.
    supported = max(min(product, 2 * boilerplate - 3), product * product_weight)
    points = boilerplate + max(supported, product - words / 4) - 2 * found.reporting
    # Terms stop counting once repeated, so spam gains little past 1,000 words. A book gains by chance,
    # slowly.
    needed = (6 + 0.015 * min(words, 1000)) * np.sqrt(max(words / 2000, 1))
    return max(points, 0) / needed


@stage
def _cadence(found: Record, words: int, vocalised: float) -> float:
    # Names stand in for stopwords only where some sentence holds them together.
    joined = (found.stopwords + min(found.names, 3 * found.stopwords)) / words
    # Full vocalisation, about 0.6, passes this and `stuffing` by itself: nobody vocalises a keyword list.
    return joined + max(vocalised - 0.3, 0) / 5


@stage
def _stuffing(found: Record, words: int) -> float:
    """Repeats and search terms per word, less the signs of prose."""
    # Verse has no figures, Latin words or search terms. One in 20 words makes a repeated line a template.
    verse = max(1 - 20 * (found.figures + found.search) / words, 0)
    repeats = found.repeats - verse * found.refrains
    prose = 2 * found.clause_words + found.names / 2
    return (repeats - prose) / words + 3 * found.search / max(words, 60)


@stage
def _clip(value: float, highest: int) -> float:
    return min(max(value, 0), highest)
