"""Deduplication as a whole-corpus stage. Only documents that may have a duplicate are brought together."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from ghirbal.arrays import Utf8
from ghirbal.corpus.stage import Partition, Records, Stage, Step, hash_slots, mixed, records_of
from ghirbal.duplicates import minhash
from ghirbal.duplicates.choose import Bands, choose

#: The result for each document that has a duplicate. `kept` stands for it, and it for `copies`, itself
#: included. The report shows the text of those that are `shown`.
VERDICT = np.dtype(
    [
        ("id", np.int64),
        ("kept", np.int64),
        ("copies", np.int64),
        ("similarity", np.float32),
        ("shown", np.int32),
    ]
)
VERDICTS = "verdicts"
_BAND = np.dtype([("key", np.uint64), ("id", np.int64)])
_LINK = np.dtype([("id", np.int64), ("other", np.int64)])
_KINDS = {
    "documents": minhash.DOCUMENT,
    "bands": _BAND,
    "links": _LINK,
    "distinct-links": _LINK,
    "members": _LINK,
    "candidates": minhash.DOCUMENT,
    VERDICTS: VERDICT,
}
# Pairs that each partition offers to the report, of each of three sorts.
_SHOWN = 3


def stage(
    summarise: Callable[[Any], Iterable[Records]], similarity: float, left_out: Sequence[str] = ()
) -> Stage:
    """`summarise` gives the `summary` of the rows that take part.

    `left_out` are kinds of record from earlier steps, in the slot of their `id`, for rows that no longer do.
    """
    steps = (
        Step("buckets", ["bands"], _links),
        Step("links", ["links"], _distinct_links),
        Step("components", ["distinct-links"], _components, whole=True),
        Step("candidates", ["documents", "members", *left_out], partial(_candidates, left_out=left_out)),
        Step("verdicts", ["candidates"], partial(_verdicts, similarity=similarity)),
    )
    return Stage("duplicates", summarise, steps, _KINDS, [VERDICTS], reads_references=True)


def summary(texts: Utf8, ids: np.ndarray, similarity: float, *, is_reference: bool) -> Iterator[Records]:
    documents = minhash.documents(texts)
    documents["id"], documents["is_reference"] = ids, is_reference
    if not documents["fullness"].all():
        documents = _taken(documents, np.flatnonzero(documents["fullness"]))
    keys = Bands.at(similarity).keys(documents["signature"])
    bands = records_of(_BAND, key=keys.ravel(), id=np.repeat(documents["id"], keys.shape[1]))
    yield Records("documents", documents, hash_slots(documents["id"]))
    yield Records("bands", bands, hash_slots(keys.ravel()))


def _taken(records: np.ndarray, places: np.ndarray) -> np.ndarray:
    return records.view(f"V{records.itemsize}").take(places).view(records.dtype)


def _links(partition: Partition) -> Iterator[Records]:
    """From each document of a bucket to the first."""
    bands = partition["bands"]
    bands = _taken(bands, np.argsort(bands["key"]))
    keys, ids = bands["key"], bands["id"]
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
    firsts = np.repeat(np.minimum.reduceat(ids, starts), np.diff(starts, append=len(keys)))
    later = np.flatnonzero(ids != firsts)
    yield _distinct("links", records_of(_LINK, id=ids[later], other=firsts[later]))


def _distinct_links(partition: Partition) -> Iterator[Records]:
    """Copies meet in every band, and the next step must hold all links at once."""
    yield _distinct("distinct-links", partition["links"])


def _distinct(kind: str, links: np.ndarray) -> Records:
    stored = pa.Array.from_buffers(pa.binary(links.itemsize), len(links), [None, pa.py_buffer(links)])
    unique = stored.unique()
    links = np.frombuffer(unique.buffers()[1] or b"", _LINK, len(unique))
    return Records(kind, links, hash_slots(links["id"]))


def _components(partition: Partition) -> Iterator[Records]:
    """Each linked document, with the first of its connected component."""
    if not len(links := partition["distinct-links"]):
        return
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ids = np.sort(links.view(np.int64))
    ids = ids[np.append(True, ids[1:] != ids[:-1])]  # np.unique hashes, which takes several times as long.
    ends = tuple(np.searchsorted(ids, links[end]).astype(np.int32) for end in ("id", "other"))
    graph = coo_array((np.ones(len(links), np.bool_), ends), (len(ids), len(ids)))
    labels = connected_components(graph, directed=False)[1]
    firsts = ids[np.unique(labels, return_index=True)[1]]
    yield Records("members", records_of(_LINK, id=ids, other=firsts[labels]), hash_slots(ids))


def _candidates(partition: Partition, left_out: Sequence[str]) -> Iterator[Records]:
    """Send each linked document's signature to where the rest of its component goes."""
    documents, members = partition["documents"], partition["members"]
    for kind in left_out:
        members = members[~np.isin(members["id"], partition[kind]["id"])]
    _, places, found = np.intersect1d(documents["id"], members["id"], assume_unique=True, return_indices=True)
    candidates = _taken(documents, places)
    candidates["component"] = members["other"][found]
    yield Records("candidates", candidates, hash_slots(candidates["component"]))


def _verdicts(partition: Partition, similarity: float) -> Iterator[Records]:
    documents = partition["candidates"]
    stands_for, alike = choose(documents, similarity)
    ids, copies = documents["id"], np.bincount(stands_for, minlength=len(documents))
    verdicts = records_of(VERDICT, id=ids, kept=ids[stands_for], copies=copies, similarity=alike)
    # Nothing of a reference is written, so its pairs are not shown.
    pairs = np.flatnonzero((copies == 0) & (documents["is_reference"][stands_for] == 0))
    chance = mixed(ids[pairs])
    for ranks in (chance,), (chance, alike[pairs] == 1), (chance, alike[pairs]):
        shown = pairs[np.lexsort(ranks)[:_SHOWN]]
        verdicts["shown"][[*shown, *stands_for[shown]]] = True
    yield partition.to_shards(VERDICTS, verdicts[(copies != 1) & (documents["is_reference"] == 0)])
