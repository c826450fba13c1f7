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
_LENT, _UNPLACED = "lent-sites", "unplaced-lines"
_SITE = np.dtype([("id", "<i8"), ("site", "<u8"), ("pages", "<i8")])


def stage(summarise: Callable[[Any], Iterable[Records]], *, has_references: bool = False) -> Stage:
    """The pages of `--against` take part, so that a page loses the same lines there as in the input."""
    steps = [
        *[Step("borrowed", [_LENT, _UNPLACED], _borrowed)] * has_references,
        Step("repeats", [_PAGES, _PARTS], _repeats, streams=[_PARTS]),
        Step("largest", [_SIZES], _largest, whole=True),
    ]
    kinds = {_PAGES: site_lines.PAGES, _PARTS: site_lines.PARTS, REPEATS: site_lines.ANSWERS}
    kinds |= {_LENT: site_lines.PAGES, _UNPLACED: site_lines.PARTS, _SIZES: _SITE, LARGEST: _SITE}
    return Stage("sites", summarise, steps, kinds, [REPEATS, LARGEST], reads_references=True)


def summary(
    texts: Utf8,
    addresses: pa.Array | pa.ChunkedArray,
    ids: np.ndarray,
    *,
    lends: bool = False,
    borrows: bool = False,
) -> Iterator[Records]:
    """A page that `borrows` and has no address takes the site of a copy of it that `lends`."""
    from ghirbal.web.sites import sites  # `default` has no use for the suffix list.

    lines, named = split(texts), sites(addresses)
    pages, parts = site_lines.summarise(lines, named, ids)
    yield Records(_PAGES, pages, hash_slots(pages["site"]))
    yield Records(_PARTS, parts, hash_slots(parts["site"]))
    if lends:
        yield Records(_LENT, pages, hash_slots(pages["identity"]))
    if borrows:
        unnamed = named._replace(names=["" if name else "unknown" for name in named.names])
        parts = site_lines.summarise(lines, unnamed, ids)[1]
        yield Records(_UNPLACED, parts, hash_slots(parts["identity"]))


def _borrowed(partition: Partition) -> Iterator[Records]:
    lent, parts = partition[_LENT], partition[_UNPLACED]
    lent = lent[np.lexsort([lent["id"], lent["identity"]])]
    parts = parts[np.isin(parts["identity"], lent["identity"])]
    parts["site"] = lent["site"][np.searchsorted(lent["identity"], parts["identity"])]
    yield Records(_PARTS, parts, hash_slots(parts["site"]))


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
