"""Deduplication as a whole-corpus stage. Only documents that may have a duplicate are brought together."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from ghirbal.arrays import Utf8
from ghirbal.corpus.stage import SLOTS, Partition, Records, Stage, Step, hash_slots, mixed, records_of, taken
from ghirbal.duplicates import minhash
from ghirbal.duplicates.buckets import LINK, MEMBER, Buckets
from ghirbal.duplicates.choose import Bands
from ghirbal.duplicates.components import components
from ghirbal.duplicates.rounds import choices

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
_KINDS = {
    "documents": minhash.DOCUMENT,
    "bands": MEMBER,
    "links": LINK,
    "contracted-links": LINK,
    "members": LINK,
    "candidates": minhash.DOCUMENT,
    VERDICTS: VERDICT,
}
# Pairs that each partition offers to the report, of each of three sorts.
_SHOWN = 3
# Arrow's hash table takes ten times the room of the links that it holds, and keeps that room afterwards.
_LINKS_AT_ONCE = 500_000


def stage(
    summarise: Callable[[Any], Iterable[Records]], similarity: float, left_out: Sequence[str] = ()
) -> Stage:
    """`summarise` gives the `summary` of the rows that take part.

    `left_out` are kinds of record from earlier steps, in the slot of their `id`, for rows that no longer do.
    """
    steps = (
        Step("buckets", ["bands"], _links, streams=["bands"]),
        Step("links", ["links"], _contracted),
        Step("components", ["contracted-links"], _components, whole=True),
        Step("candidates", ["documents", "members", *left_out], partial(_candidates, left_out=left_out)),
        Step("verdicts", ["candidates"], partial(_verdicts, similarity=similarity), streams=["candidates"]),
    )
    return Stage("duplicates", summarise, steps, _KINDS, [VERDICTS], reads_references=True)


def summary(texts: Utf8, ids: np.ndarray, similarity: float, *, is_reference: bool) -> Iterator[Records]:
    documents = minhash.documents(texts)
    documents["id"], documents["is_reference"] = ids, is_reference
    if not documents["fullness"].all():
        documents = taken(documents, np.flatnonzero(documents["fullness"]))
    keys = Bands.at(similarity).keys(documents["signature"])
    bands = records_of(MEMBER, key=keys.ravel(), id=np.repeat(documents["id"], keys.shape[1]))
    yield Records("documents", documents, hash_slots(documents["id"]))
    yield Records("bands", bands, hash_slots(keys.ravel()))


def _links(partition: Partition) -> Iterator[Records]:
    """From each document of a bucket to the first."""
    buckets = Buckets()
    for bands in partition.streams["bands"]():
        yield from _distinct("links", buckets.add(bands))


def _contracted(partition: Partition) -> Iterator[Records]:
    """Fewer links that connect the same documents, since the next step must hold them all at once.

    A document keeps its link to the first of its neighbours, and its other neighbours are linked to that
    one. Copies have the same neighbours, so those links repeat. This is the *small-star* operation.
    """
    neighbours = Buckets()
    between = neighbours.add(partition["links"].view(MEMBER))
    own = neighbours.firsts()
    yield Records("contracted-links", own.view(LINK), hash_slots(own["key"]))
    del neighbours, own
    yield from _distinct("contracted-links", between)


def _distinct(kind: str, links: np.ndarray) -> Iterator[Records]:
    parts = min(len(links) // _LINKS_AT_ONCE + 1, SLOTS)
    part_of = hash_slots(links["id"]) % parts
    for part in range(parts):
        some = links if parts == 1 else taken(links, np.flatnonzero(part_of == part))
        stored = pa.Array.from_buffers(pa.binary(some.itemsize), len(some), [None, pa.py_buffer(some)])
        unique = stored.unique()
        some = np.frombuffer(unique.buffers()[1] or b"", LINK, len(unique))
        yield Records(kind, some, hash_slots(some["id"]))


def _components(partition: Partition) -> Iterator[Records]:
    members = components(partition["contracted-links"])
    yield Records("members", members, hash_slots(members["id"]))


def _candidates(partition: Partition, left_out: Sequence[str]) -> Iterator[Records]:
    """Send each linked document's signature to where the rest of its component goes."""
    documents, members = partition["documents"], partition["members"]
    for kind in left_out:
        members = members[~np.isin(members["id"], partition[kind]["id"])]
    _, places, found = np.intersect1d(documents["id"], members["id"], assume_unique=True, return_indices=True)
    candidates = taken(documents, places)
    candidates["component"] = members["other"][found]
    yield Records("candidates", candidates, hash_slots(candidates["component"]))


def _verdicts(partition: Partition, similarity: float) -> Iterator[Records]:
    chosen = choices(partition.streams["candidates"], similarity)
    chosen = taken(chosen, np.argsort(chosen["id"]))
    stands_for = np.searchsorted(chosen["id"], chosen["kept"])
    copies = np.bincount(stands_for, minlength=len(chosen))
    verdicts = records_of(
        VERDICT, id=chosen["id"], kept=chosen["kept"], copies=copies, similarity=chosen["similarity"]
    )
    # Nothing of a reference is written, so its pairs are not shown.
    pairs = np.flatnonzero((copies == 0) & ~chosen["kept_is_reference"])
    chance, alike = mixed(chosen["id"][pairs]), chosen["similarity"][pairs]
    for ranks in (chance,), (chance, alike == 1), (chance, alike):
        shown = pairs[np.lexsort(ranks)[:_SHOWN]]
        verdicts["shown"][[*shown, *stands_for[shown]]] = True
    yield partition.to_shards(VERDICTS, verdicts[(copies != 1) & ~chosen["is_reference"]])
