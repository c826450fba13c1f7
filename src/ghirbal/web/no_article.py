"""Pages whose prose is no article, for a reason that no single line shows."""

import re

import numpy as np

from ghirbal.web.features import FEATURES, HEAD, INDEX_ADDRESS, PARAGRAPH
from ghirbal.web.lines import Lines

_CUT, _ERROR_WORDS = FEATURES.index("ends with ellipsis"), FEATURES.index("error words")
# A headline that is cut short has fewer words than an excerpt.
_EXCERPT_WORDS = 12
# A template cuts each excerpt at the same number of words or characters, and a writer's paragraphs vary.
_FEWEST_EXCERPTS, _LENGTH_SPREAD = 3, 0.25
# The whole of a title, or of its part before or after the site's name.
_NOT_FOUND = re.compile(
    r"(?:^|[-–—|·:»] )\W*(?:(?:error|خطأ|404|عذرا|عفوا|oops)\W+)*"
    r"(?:(?:page )?not found|(?:ال)?صفحة (?:المطلوبة )?غير موجود[ةه]|لم يتم العثور على الصفحة)"
    r"[\W404]*(?:$|[-–—|·:«] )",
    re.IGNORECASE,
)
# An apology and a word about the site. An article on such errors is longer.
_MOST_ERROR_WORDS = 200


def listings(lines: Lines, counts: np.ndarray, kept: np.ndarray, words: np.ndarray) -> np.ndarray:
    """The pages whose `kept` lines are mostly the cut-off openings of others, with no whole paragraph."""
    found, sizes = np.zeros(len(lines.firsts) - 1, bool), lines.stops - lines.starts
    excerpts = (counts[:, _CUT] > 0) & (words >= _EXCERPT_WORDS)
    for page in np.unique(
        np.searchsorted(lines.firsts, np.flatnonzero(excerpts & kept), "right") - 1
    ).tolist():
        span = slice(*lines.firsts[page : page + 2])
        cut, whole = excerpts[span], kept[span] & ~excerpts[span]
        if (sizes[span][whole] >= PARAGRAPH).any() or words[span] @ whole >= words[span] @ (cut & kept[span]):
            continue
        lengths = sizes[span][cut]
        is_regular = len(lengths) >= _FEWEST_EXCERPTS and lengths.std() <= _LENGTH_SPREAD * lengths.mean()
        # A title or a date stands between two excerpts.
        found[page] = (is_regular or counts[span.start, INDEX_ADDRESS]) and not (cut[1:] & cut[:-1]).any()
    return found


def errors(lines: Lines, counts: np.ndarray, kept: np.ndarray, words: np.ndarray) -> np.ndarray:
    """The pages whose title says that they were not found."""
    found, pages = np.zeros(len(lines.firsts) - 1, bool), np.flatnonzero(np.diff(lines.firsts))
    for page in pages[counts[lines.firsts[pages], _ERROR_WORDS] > 0].tolist():
        first, end = lines.firsts[page : page + 2]
        if words[first:end] @ kept[first:end] <= _MOST_ERROR_WORDS:
            title = lines.data[lines.starts[first] : lines.stops[first]][:HEAD].tobytes()
            found[page] = _NOT_FOUND.search(title.decode(errors="replace")) is not None
    return found
