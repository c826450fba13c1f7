"""Connected components by union-find. Importing SciPy's takes as long as signing 100 MB of text."""

import numpy as np

from ghirbal.corpus.stage import records_of
from ghirbal.duplicates.buckets import LINK
from ghirbal.kernels.compiled import entry, stage


def components(links: np.ndarray) -> np.ndarray:
    """A `LINK` from each linked document to the first of its component."""
    ends = links.view(np.int64)
    ids = np.sort(ends)
    ids = ids[np.diff(ids, prepend=-1) != 0]  # np.unique hashes, which takes several times as long.
    parents = np.arange(len(ids))
    _unite(np.searchsorted(ids, ends), parents)
    return records_of(LINK, id=ids, other=ids[parents])


@stage
def _root(parents: np.ndarray, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]  # Path halving.
        node = parents[node]
    return node


@entry
def _unite(ends: np.ndarray, parents: np.ndarray) -> None:
    """Each two `ends` are a link. Every node is left with the lowest of its component as its parent."""
    for first in range(0, len(ends), 2):
        one, other = _root(parents, ends[first]), _root(parents, ends[first + 1])
        parents[max(one, other)] = min(one, other)
    for node in range(len(parents)):
        parents[node] = parents[parents[node]]
