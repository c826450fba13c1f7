"""Site evidence as a whole-corpus stage. Each page leaves a record, and those of a site meet."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ghirbal.corpus.stage import Partition, Records, Stage, Step, hash_slots, mixed, records_of
from ghirbal.filter.assess import Assessment
from ghirbal.site_evidence.mixture import BySubject, Mixture
from ghirbal.site_evidence.sources import BUILTIN, DECISIONS, SILENT, SOURCES, appealing, graded

#: The result for a page. `decision` is 0, or 1 more than the place in `DECISIONS` of what drops it. `shares`
#: are its site's, one for each of `DECISIONS`, and NaN where the site has too few pages to say.
#: A `cleared` page is kept, though the built-in scorer flags it.
VERDICT = np.dtype(
    [("id", np.int64), ("shares", np.float32, (len(DECISIONS),)), ("decision", np.uint8), ("cleared", bool)]
)
#: A page that the report shows, with the figures of its site.
SAMPLE = np.dtype(
    [
        ("id", np.int64),
        ("site", np.uint64),
        ("pages", np.int64),
        ("dropped", np.int64),  # By site evidence.
        ("share", np.float32),
        ("decision", np.uint8),  # A place in `DECISIONS`.
        ("sites", np.int64),  # How many were judged so, listed or not.
    ]
)
VERDICTS, SAMPLES, DROPS = "site-verdicts", "site-samples", "site-drops"
_PAGE = np.dtype(
    [
        ("id", np.int64),
        ("site", np.uint64),
        ("text", np.uint32),  # The same for copies of a page.
        ("classes", np.uint8, (len(SOURCES),)),
        ("open_to", np.uint8),
        ("appeals", bool),
    ]
)
_KINDS = {
    "site-pages": _PAGE,
    "site-candidates": SAMPLE,
    DROPS: np.dtype([("id", np.int64)]),
    VERDICTS: VERDICT,
    SAMPLES: SAMPLE,
}
# With fewer different pages than this, each is judged alone.
FEWEST_PAGES = 3
# The report lists the largest sites that lost a page, or that have this share of bad pages.
LISTED_SHARE, LISTED_SITES, SAMPLES_A_SITE = 0.5, 300, 3
# A flagged page is cleared if its site makes it more likely sound than not.
_CLEARED_UNDER = 0.5
# Sites weighed at once. Each takes 13 KB.
_CHUNK = 1024


def stage(
    summarise: Callable[[Any], Iterable[Records]], chance: float, *, tag: bool, then: Stage | None = None
) -> Stage:
    """`summarise` gives the `summary` of a block. With `tag`, every page gets a verdict, dropped or not.

    The stage `then` shares this one's pass over the input, and its steps may read `DROPS`. They are the
    pages that their site drops, and the `appealing` ones that it does not clear.
    """
    steps = [
        Step("sites", ["site-pages"], partial(_verdicts, chance=chance, tag=tag)),
        Step("largest-sites", ["site-candidates"], _largest, whole=True),
    ]
    then = then or Stage("site-evidence", summarise, [], {})
    results = [VERDICTS, SAMPLES, *then.results]
    return replace(then, steps=[*steps, *then.steps], kinds={**_KINDS, **then.kinds}, results=results)


def summary(judged: Assessment, ids: np.ndarray, sites: np.ndarray) -> Iterator[Records]:
    """`sites` are the `places.keys` of the rows."""
    classes, open_to = graded(judged)
    counts = judged.documents.counts
    text = mixed(mixed(counts["arabic_letters"] << 24 ^ counts["arabic_words"]) ^ mixed(counts["weight"]))
    pages = records_of(
        _PAGE, id=ids, site=sites, text=text >> np.uint64(32), classes=classes, open_to=open_to
    )
    pages["appeals"], is_heard = appealing(judged), (sites != 0) & (classes != SILENT).any(axis=1)
    yield Records("site-pages", pages[is_heard], hash_slots(sites[is_heard]))
    yield _drops(ids[pages["appeals"] & ~is_heard])


def _drops(ids: np.ndarray) -> Records:
    return Records(DROPS, records_of(_KINDS[DROPS], id=ids), hash_slots(ids))


def _verdicts(partition: Partition, chance: float, tag: bool) -> Iterator[Records]:
    pages = partition["site-pages"]
    if not len(pages):
        return
    pages = pages[np.lexsort((pages["id"], pages["text"], pages["site"]))]
    starts_site = np.append(True, pages["site"][1:] != pages["site"][:-1])
    site = np.cumsum(starts_site) - 1
    # A thousand copies of one translated notice are one page of evidence.
    distinct = starts_site | np.append(True, pages["text"][1:] != pages["text"][:-1])

    verdicts = records_of(VERDICT, id=pages["id"])
    shares = np.full((site[-1] + 1, len(DECISIONS)), np.nan)
    likeliest = np.zeros((len(pages), len(DECISIONS)), np.float32)
    for number, source in enumerate(SOURCES):
        place = DECISIONS.index(source.decision)
        chances, share = _weighed(source.mixture(), site, pages["classes"][:, number], distinct)
        shares[:, place] = np.fmax(shares[:, place], share)
        likeliest[:, place] = np.fmax(likeliest[:, place], chances)
        is_open = (pages["open_to"] >> number & 1 == 1) & (verdicts["decision"] == 0)
        verdicts["decision"][is_open & (chances >= chance)] = place + 1
        if source is BUILTIN:
            verdicts["cleared"] = pages["appeals"] & ~np.isnan(chances)
    verdicts["cleared"] &= (likeliest.max(axis=1) < _CLEARED_UNDER) & (verdicts["decision"] == 0)
    # Rounded, since the last bits of a matrix product may differ between machines.
    verdicts["shares"] = shares.round(3)[site]

    dropped, cleared = verdicts["decision"] != 0, verdicts["cleared"]
    yield partition.to_shards(VERDICTS, verdicts if tag else verdicts[dropped | cleared])
    yield _drops(pages["id"][dropped | pages["appeals"] & ~cleared])
    samples = _samples(pages, site, verdicts, likeliest >= 0.5, distinct)
    yield Records("site-candidates", samples, hash_slots(samples["site"]))


def _weighed(
    mixture: Mixture | BySubject, site: np.ndarray, classes: np.ndarray, distinct: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each page's chance of being bad, and each site's share of bad pages. `site` rises from 0."""
    chances, shares = np.full(len(site), np.nan, np.float32), np.full(site[-1] + 1, np.nan)
    heard = classes != SILENT
    is_weighed = np.bincount(site[heard & distinct], minlength=len(shares)) >= FEWEST_PAGES
    weighed, rows = np.flatnonzero(is_weighed), np.flatnonzero(heard & is_weighed[site])
    numbers = (np.cumsum(is_weighed) - 1)[site[rows]]
    for first in range(0, len(weighed), _CHUNK):
        sites, span = (
            weighed[first : first + _CHUNK],
            slice(*np.searchsorted(numbers, [first, first + _CHUNK])),
        )
        cells = (numbers[span] - first) * mixture.classes + classes[rows[span]]
        pages = np.bincount(cells[distinct[rows[span]]], minlength=len(sites) * mixture.classes)
        pages = pages.reshape(len(sites), -1)
        by_class = mixture.chances(pages)
        chances[rows[span]] = by_class.ravel()[cells]
        shares[sites] = (by_class * pages).sum(axis=1) / pages.sum(axis=1)
    return chances, shares


def _samples(
    pages: np.ndarray, site: np.ndarray, verdicts: np.ndarray, likely: np.ndarray, distinct: np.ndarray
) -> np.ndarray:
    """A few pages of each site that the report may list. Those that only their site dropped come first."""
    shares, dropped = np.nan_to_num(verdicts["shares"]), verdicts["decision"] != 0
    losses = np.bincount(site, dropped)[site]
    rows = np.flatnonzero((losses > 0) | (shares.max(axis=1) >= LISTED_SHARE))
    # Spam and catalogs are often translated too, and then the narrower name says more.
    high = shares[rows] >= LISTED_SHARE
    decision = np.where(high.any(axis=1), high.argmax(axis=1), shares[rows].argmax(axis=1))
    ranks = (mixed(pages["id"][rows]), ~likely[rows, decision], ~dropped[rows], ~distinct[rows], site[rows])
    order = np.lexsort(ranks)
    in_site = np.arange(len(order)) - np.searchsorted(site[rows], site[rows])
    chosen = order[in_site < SAMPLES_A_SITE]
    rows, decision = rows[chosen], decision[chosen]
    return records_of(
        SAMPLE,
        id=pages["id"][rows],
        site=pages["site"][rows],
        pages=np.bincount(site)[site[rows]],
        dropped=losses[rows],
        share=shares[rows, decision],
        decision=decision,
    )


def _largest(partition: Partition) -> Iterator[Records]:
    samples = partition["site-candidates"]
    sites, firsts = np.unique(samples["site"], return_index=True)
    sizes = samples["pages"][firsts] * samples["share"][firsts]
    listed = samples[np.isin(samples["site"], sites[np.argsort(-sizes, kind="stable")[:LISTED_SITES]])]
    listed["sites"] = len(sites)
    yield partition.to_shards(SAMPLES, listed)
