"""The whole-corpus stage of `remove_boilerplate`: what each site repeats, and which sites are the largest."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from ghirbal.arrays import Utf8
from ghirbal.corpus.stage import Partition, Records, Stage, Step, hash_slots, records_of
from ghirbal.web import site_lines
from ghirbal.web.lines import split

REPEATS, LARGEST = "site-repeats", "largest-sites"
# A report counts each of this many sites exactly. To count all would take memory for each site of a crawl.
REPORTED_SITES = 200
_PAGES, _PARTS, _SIZES = "pages", "page-lines", "site-sizes"
_SITE = np.dtype([("id", "<i8"), ("site", "<u8"), ("pages", "<i8")])


def stage(summarise: Callable[[Any], Iterable[Records]]) -> Stage:
    steps = [
        Step("repeats", [_PAGES, _PARTS], _repeats, streams=[_PARTS]),
        Step("largest", [_SIZES], _largest, whole=True),
    ]
    kinds = {_PAGES: site_lines.PAGES, _PARTS: site_lines.PARTS, REPEATS: site_lines.ANSWERS}
    return Stage("sites", summarise, steps, kinds | {_SIZES: _SITE, LARGEST: _SITE}, [REPEATS, LARGEST])


def summary(texts: Utf8, addresses: pa.Array | pa.ChunkedArray, ids: np.ndarray) -> Iterator[Records]:
    from ghirbal.web.sites import sites  # `default` has no use for the suffix list.

    for name, records in zip(
        (_PAGES, _PARTS), site_lines.summarise(split(texts), sites(addresses), ids), strict=True
    ):
        yield Records(name, records, hash_slots(records["site"]))


def _repeats(partition: Partition) -> Iterator[Records]:
    for answers in site_lines.reduce(partition[_PAGES], partition.streams[_PARTS]):
        yield partition.to_shards(REPEATS, answers)
    keys, pages = np.unique(partition[_PAGES]["site"], return_counts=True)
    largest = _top(records_of(_SITE, site=keys, pages=pages))
    yield Records(_SIZES, largest, np.zeros(len(largest), np.uint16))


def _largest(partition: Partition) -> Iterator[Records]:
    """Every shard is told of them all."""
    largest, slots = _top(partition[_SIZES]), np.unique(partition.homes.slots)
    yield Records(LARGEST, np.tile(largest, len(slots)), slots.repeat(len(largest)))


def _top(sizes: np.ndarray) -> np.ndarray:
    return sizes[np.lexsort([sizes["site"], -sizes["pages"]])[:REPORTED_SITES]]
