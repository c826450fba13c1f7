"""Fitting the hashed linear model that `filter.linear` runs."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.errors import GhirbalError, require
from ghirbal.filter import kernel
from ghirbal.filter.features import BITS, MIN_WORDS
from ghirbal.filter.linear import LinearScorer
from ghirbal.filter.windows import windows

FOLDS = 5

# The rest were chosen by cross-validation over repositories. Recall moves by a point or two when one is
# doubled.
_SMALL_PUBLISHER = 10  # Publishers count about equally, except those with fewer documents than this.
_RARITY = 0.35  # Rare features are scaled up by their frequency to this power.
_PENALTY = 6e-8
_TYPICAL_FEATURES = 400


def fit(
    texts: pa.Array,
    labels: np.ndarray,
    groups: np.ndarray,
    false_positives: float,
    uncertain: np.ndarray | None = None,
) -> LinearScorer:
    """Learn from labels of 0 (native) to 1 (translated). `groups` names each text's publisher.

    The line is placed by cross-validation, so that `false_positives` of unseen publishers' native texts pass
    it. The masked `uncertain` texts are learned from, but have no say in that.
    """
    rows = arrays.utf8(texts)
    usable = kernel.count(rows)["arabic_words"] >= MIN_WORDS
    rows, labels, groups = _some(rows, usable), np.asarray(labels, float)[usable], np.asarray(groups)[usable]
    native = labels < 0.5
    if min(native.sum(), (~native).sum()) < FOLDS:
        raise GhirbalError(
            f"Training needs at least {FOLDS} native and {FOLDS} translated texts of {MIN_WORDS} or more "
            f"Arabic words, and there are {native.sum()} and {(~native).sum()}. Add texts, or join sentences."
        )

    fold = folds(groups, native)
    if any(len(set(native[fold != held])) < 2 for held in range(FOLDS)):  # One publisher has all of one kind.
        fold = folds(np.arange(len(groups)), native)
    unseen = {
        name: np.zeros(len(labels)) for name in ("weight", "features", "feature_tokens", "arabic_words")
    }
    for held in (fold == number for number in np.unique(fold[native])):
        model = _regress(_some(rows, ~held), labels[~held], groups[~held])
        counts = kernel.count(_some(rows, held), weights=model.weights)
        counts["weight"] = model.scale * counts["weight"] + model.bias * counts["features"]
        for name, values in unseen.items():
            values[held] = counts[name]

    model = _regress(rows, labels, groups)
    typical = float(np.median(unseen["weight"][native] / unseen["features"][native]))
    margins = replace(model, scale=1, bias=-typical).margins(unseen)
    margins = margins[native if uncertain is None else native & ~uncertain[usable]]
    # A few native texts cannot show where the rare ones lie, so the line stays at least midway between the
    # kinds.
    line = max(float(np.quantile(margins, 1 - false_positives, method="higher")), -typical)
    return replace(model, bias=model.bias - typical, line=line)


def folds(groups: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """A fold for each row. Each kind's groups are dealt out largest first, and a group stays whole."""
    names, group = np.unique(groups, return_inverse=True)
    fold = np.zeros(len(names), int)
    for kind in np.unique(kinds):
        sizes = np.bincount(group[kinds == kind], minlength=len(names))
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        fold[order] = np.arange(len(order)) % FOLDS
    return fold[group]


def _some(rows: arrays.Utf8, mask: np.ndarray) -> arrays.Utf8:
    return arrays.Utf8(rows.data, rows.starts[mask], rows.stops[mask])


def _regress(rows: arrays.Utf8, labels: np.ndarray, groups: np.ndarray) -> LinearScorer:
    """Ridge regression on windows, to -1 and 1. It beat a hinge loss here, and it takes soft labels."""
    sparse, models = require("scipy.sparse", "train"), require("sklearn.linear_model", "train")
    hashed, edges, row, tokens = windows(rows)
    translated = labels >= 0.5
    publisher = np.unique(groups, return_inverse=True)[1] * 2 + translated
    shares = 1 / (np.bincount(publisher)[publisher] + _SMALL_PUBLISHER)
    shares /= np.bincount(translated, shares)[translated.astype(int)]
    shares = shares[row] * tokens / np.bincount(row, tokens)[row]

    sizes = np.diff(edges)
    values = np.repeat(1 / sizes.astype(np.float32), sizes)
    means = sparse.csr_matrix((values, hashed, edges), shape=(len(sizes), 1 << BITS))
    frequency = _TYPICAL_FEATURES * (means.T @ shares)
    emphasis = (frequency + 0.003) ** -_RARITY
    emphasis /= np.sqrt(np.average(emphasis**2, weights=frequency))
    means.data *= emphasis.astype(np.float32)[hashed]

    ridge = models.Ridge(_PENALTY, solver="lsqr", tol=1e-3).fit(
        means, 2 * labels[row] - 1, sample_weight=shares
    )
    weights = ridge.coef_ * emphasis
    scale = float(np.abs(weights).max()) / 127 or 1.0
    stored = np.frombuffer(np.round(weights / scale).astype(np.int8).tobytes(), np.int8)
    return LinearScorer(stored, scale, float(ridge.intercept_), line=0.0)
