"""Examples divided so that no pair and no publisher stands on two sides."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ghirbal.errors import GhirbalError
from ghirbal.mt.examples import Example, digest

# Whole publishers are moved, so a side may pass its share by a little.
SLACK = 1.25
# The share of a side past which one publisher would speak for all of it.
LARGE = 0.5


@dataclass(frozen=True)
class Split:
    train: list[Example]
    calibration: list[Example]
    test: list[Example]
    by_publisher: bool
    # For each training example, a number that it shares with all that pairs and publishers link it to.
    groups: list[int]


def split(examples: Sequence[Example], held_out: float, seed: int, folds: int | None = None) -> Split:
    """Set `held_out` of the native examples aside for the threshold, and as much of both kinds for a test.

    The result does not depend on the order of `examples`. The test side stays empty where too few
    publishers are left for it. With `folds`, calibration is left to cross-validation if each kind has a
    group for every fold.
    """
    # A text that stood on two sides would be remembered, not judged.
    unique = {digest(example.text): example for example in sorted(examples, key=_order)}
    rows = [unique[key] for key in sorted(unique)]
    by_publisher = len({row.publisher for row in rows}) > 1
    groups = _groups(rows, by_publisher)
    sizes = np.zeros((groups.max() + 1, 2), np.int64)
    np.add.at(sizes, (groups, np.array([row.translated for row in rows], np.int64)), 1)

    free = np.random.default_rng(seed).permutation(len(sizes)).tolist()
    wanted = held_out * sizes.sum(axis=0)
    calibration = _take([group for group in free if sizes[group, 0]], sizes, sizes.sum(axis=0), wanted, (0,))
    if not calibration:
        raise GhirbalError(
            "No native text can be held out to set the threshold: it all comes from one publisher, or from "
            "publishers that share pairs. Add publishers, or name a finer column with --publisher-column."
        )
    free = [group for group in free if group not in calibration]
    test = _take(free, sizes, sizes[free].sum(axis=0), wanted, (0, 1))
    if folds and (np.count_nonzero(np.delete(sizes, list(test), axis=0), axis=0) >= folds).all():
        calibration = set()
    sides: tuple[list[Example], ...] = ([], [], [])
    for row, group in zip(rows, groups.tolist(), strict=True):
        sides[1 if group in calibration else 2 if group in test else 0].append(row)
    trained = groups[~np.isin(groups, [*calibration, *test])].tolist()
    return Split(sides[0], sides[1], sides[2], by_publisher, trained)


def _order(example: Example) -> tuple[str, ...]:
    return example.publisher, example.pair, example.label, example.system, example.source


def _groups(rows: Sequence[Example], by_publisher: bool) -> np.ndarray:
    """A number a row, shared by all rows that a chain of pairs and publishers links."""
    nodes: dict[tuple[str, str], int] = {}
    links = [
        (index, nodes.setdefault(key, len(rows) + len(nodes)))
        for index, row in enumerate(rows)
        for key in (("publisher", row.publisher if by_publisher else ""), ("pair", row.pair))
        if key[1]
    ]
    size = len(rows) + len(nodes)
    # SciPy 1.11 takes no wider indices here.
    ends = np.array(links, np.int32).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links)), tuple(ends)), shape=(size, size))
    return connected_components(graph, directed=False)[1][: len(rows)]


def _take(
    free: Sequence[int], sizes: np.ndarray, left: np.ndarray, wanted: np.ndarray, kinds: tuple[int, ...]
) -> set[int]:
    """Groups that hold about `wanted` examples of each of `kinds` and leave both kinds to train on."""
    taken: set[int] = set()
    held = np.zeros(2, np.int64)
    for kind in kinds:
        candidates = [group for group in free if sizes[group, kind] and group not in taken]
        # Smaller groups go first, so that a side speaks for several publishers.
        for group in sorted(candidates, key=lambda group: bool(sizes[group, kind] > LARGE * wanted[kind])):
            if held[kind] >= wanted[kind]:
                break
            after = held + sizes[group]
            fits = ((after <= SLACK * wanted) | (sizes[group] == 0)) & (after < left)
            if fits.all():
                taken.add(group)
                held = after
        if not held[kind]:
            possible = [group for group in candidates if (held + sizes[group] < left).all()]
            if not possible:
                return set()
            smallest = min(possible, key=lambda group: int(sizes[group].sum()))
            taken.add(smallest)
            held = held + sizes[smallest]
    return taken
