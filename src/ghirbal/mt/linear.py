"""Fitting the hashed linear model that `filter.linear` runs."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, lsqr

from ghirbal import arrays
from ghirbal.errors import GhirbalError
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
_TOLERANCE = 1e-3
# The share of the native margins to which a curve is fitted, and the fewest that such a fit needs.
_TAIL, _FEWEST_IN_TAIL = 0.02, 50


def fit(
    texts: pa.Array,
    labels: np.ndarray,
    groups: np.ndarray,
    false_positives: float,
    human: np.ndarray | None = None,
) -> LinearScorer:
    """Learn from labels of 0 (native) to 1 (translated). `groups` names each text's publisher.

    The line is placed by cross-validation, so that `false_positives` of unseen publishers' native texts pass
    it. The masked `human` texts are people's translations, labelled 0, and have no say in that.
    """
    rows = arrays.utf8(texts)
    usable = kernel.count(rows)["arabic_words"] >= MIN_WORDS
    rows, labels, groups = rows.take(usable), np.asarray(labels, float)[usable], np.asarray(groups)[usable]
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
        model = _regress(rows.take(~held), labels[~held], groups[~held])
        counts = kernel.count(rows.take(held), weights=model.weights)
        counts["weight"] = model.scale * counts["weight"] + model.bias * counts["features"]
        for name, values in unseen.items():
            values[held] = counts[name]

    model = _regress(rows, labels, groups)
    original = native if human is None else native & ~human[usable]
    typical = float(np.median(unseen["weight"][original] / unseen["features"][original]))
    margins = replace(model, scale=1, bias=-typical).margins(unseen)[original]
    # A few native texts cannot show where the rare ones lie, so the line stays at least midway between the
    # kinds.
    line = max(_upper_quantile(margins, false_positives), -typical)
    return replace(model, bias=model.bias - typical, line=line)


def _upper_quantile(values: np.ndarray, share: float) -> float:
    """What that share of the values pass, by an exponential fit to their tail where there are enough.

    The few highest come from one or two publishers, so the plain quantile moves with each that is added.
    """
    if 0 < share < _TAIL and len(values) * _TAIL >= _FEWEST_IN_TAIL:
        start, *tail = np.sort(values)[-1 - int(len(values) * _TAIL) :]
        return float(start + (np.mean(tail) - start) * np.log(_TAIL / share))
    return float(np.quantile(values, 1 - share, method="higher"))


def folds(groups: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """A fold for each row. Each kind's groups are dealt out largest first, and a group stays whole."""
    names, group = np.unique(groups, return_inverse=True)
    fold = np.zeros(len(names), int)
    for kind in np.unique(kinds):
        sizes = np.bincount(group[kinds == kind], minlength=len(names))
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        fold[order] = np.arange(len(order)) % FOLDS
    return fold[group]


def _regress(rows: arrays.Utf8, labels: np.ndarray, groups: np.ndarray) -> LinearScorer:
    """Ridge regression on windows, to -1 and 1. It beat a hinge loss here, and it takes soft labels."""
    hashed, edges, row, tokens = windows(rows)
    translated = labels >= 0.5
    publisher = np.unique(groups, return_inverse=True)[1] * 2 + translated
    shares = 1 / (np.bincount(publisher)[publisher] + _SMALL_PUBLISHER)
    shares /= np.bincount(translated, shares)[translated.astype(int)]
    shares = shares[row] * tokens / np.bincount(row, tokens)[row]

    sizes = np.diff(edges)
    values = np.repeat(1 / sizes.astype(np.float32), sizes)
    means = sparse.csr_matrix((values, hashed, edges), shape=(len(sizes), 1 << BITS))
    frequency = _TYPICAL_FEATURES * (means.T @ shares.astype(np.float32)).astype(float)
    emphasis = (frequency + 0.003) ** -_RARITY * (1 + _effect_sizes(means, shares, publisher[row]))
    emphasis /= np.sqrt(np.average(emphasis**2, weights=frequency))
    weights, bias = _ridge(means, emphasis, 2 * labels[row] - 1, shares)
    scale = float(np.abs(weights).max()) / 127 or 1.0
    stored = np.frombuffer(np.round(weights / scale).astype(np.int8).tobytes(), np.int8)
    return LinearScorer(stored, scale, bias, line=0.0)


def _ridge(
    features: sparse.csr_matrix, emphasis: np.ndarray, targets: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, float]:
    """The weights and the intercept, with each column scaled by its `emphasis` and each row by its share.

    scikit-learn's `Ridge` solves this in the same way, but on three copies of `features`. Every vector that
    meets the matrix is float32, since a wider one would make SciPy copy it too.
    """
    root = np.sqrt(shares)
    centre = features.T @ (shares / shares.sum()).astype(np.float32)
    mean = np.average(targets, weights=shares)

    def forward(weights: np.ndarray) -> np.ndarray:
        scaled = (weights * emphasis).astype(np.float32)
        return root * (features @ scaled - centre @ scaled)

    def backward(residuals: np.ndarray) -> np.ndarray:
        scaled = (residuals * root).astype(np.float32)
        return emphasis * (features.T @ scaled - centre * scaled.sum())

    centred = LinearOperator(features.shape, forward, backward, dtype=float)
    weights = emphasis * lsqr(centred, root * (targets - mean), _PENALTY**0.5, _TOLERANCE, _TOLERANCE)[0]
    return weights, float(mean - centre @ weights)


def _effect_sizes(means: sparse.csr_matrix, shares: np.ndarray, publishers: np.ndarray) -> np.ndarray:
    """For each feature, how far translators and others differ in it, over how far each kind's publishers do.

    A habit of translation is one that publishers share, and a topic is not. Odd `publishers` translate.
    """
    weights = np.bincount(publishers, shares)
    averages = sparse.csr_matrix((shares / weights[publishers], (publishers, np.arange(len(shares)))))
    rates = _TYPICAL_FEATURES * (averages.astype(np.float32) @ means)
    by_kind = np.column_stack([weights * (np.arange(len(weights)) % 2 == kind) for kind in (0, 1)])
    # The square root of a rate varies about as much for a rare feature as for a common one.
    centres = rates.sqrt().T @ by_kind
    variances = (rates.T @ by_kind - centres**2).sum(axis=1)
    return np.abs(centres[:, 1] - centres[:, 0]) / np.sqrt(variances + 0.001)
