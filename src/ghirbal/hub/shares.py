"""How a sample's rows are shared among splits, and among the many files of one."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate

from ghirbal.hub import viewer
from ghirbal.hub.layout import Split
from ghirbal.run.inputs import Inputs, Source, combined
from ghirbal.run.sample import Sample, sample_of

# However small the files, a split's sample opens no more of them.
_MOST_FILES = 200


def share_out(sizes: Mapping[Split, int], rows: int) -> dict[Split, int]:
    """In proportion to size, but up to a tenth of the rows is set aside so that small splits are seen."""
    least = min(max(rows // (10 * len(sizes)), 1), viewer.LONGEST) if sizes else 0
    left, population = rows, sum(sizes.values())
    shares = {}
    # Where there are more splits than rows, the smallest go without.
    for place, split in enumerate(sorted(sizes, key=sizes.__getitem__)):
        fair = round(left * sizes[split] / population) if population else 0
        larger = len(sizes) - place - 1
        shares[split] = max(min(max(fair, least), sizes[split], left - larger), 0)
        left, population = left - shares[split], population - sizes[split]
    return shares


def _spread_files(sources: list[Source], count: int) -> list[Source]:
    """The files at `count` places spread over all the bytes, since each file's footer is a request."""
    if len(sources) <= count:
        return sources
    ends = list(accumulate(source.size for source in sources))
    places = (bisect_right(ends, ends[-1] * (2 * index + 1) // (2 * count)) for index in range(count))
    return [sources[min(place, len(sources) - 1)] for place in dict.fromkeys(places)]


def sample_files(sources: list[Source], rows: int, windows: int) -> Sample:
    def sample_all(some: list[Source]) -> Sample:
        # Combining them gives each sheet of a workbook an input of its own.
        return sample_of(combined([("", Inputs(some))]), rows, windows)

    chosen = _spread_files(sources, windows)
    sample = sample_all(chosen)
    if sample.population < rows and len(chosen) < len(sources):
        chosen = _spread_files(sources, min(2 * windows * rows // max(sample.population, 1), _MOST_FILES))
        sample = sample_all(chosen)
    if len(chosen) < len(sources):
        whole, part = (sum(source.size for source in group) for group in (sources, chosen))
        sample.population, sample.exact = sample.population * whole // max(part, 1), False
    return sample
