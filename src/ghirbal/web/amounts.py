"""Lists of amounts, such as a recipe's ingredients, whose short lines look like those of a menu.

Where no title stands between the menu and the list, the model leaves the menu some lines too late. Shape
alone does not settle it: keeping every doubtful list above an article also kept tags and related links.
"""

import re
from collections.abc import Iterator
from itertools import starmap

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.kernels.compiled import entry, stage
from ghirbal.web.characters import ARABIC, DIGIT
from ghirbal.web.features import AFTER, BEFORE, FEATURES, has_web_words, is_repeated
from ghirbal.web.lines import Lines

_FORMULA = FEATURES.index("formula words")
# Bytes, about 14 words.
_LONGEST_ITEM = 160
# Log odds. Ingredients under the reference sites' menus fall to about -5, and most menus end under -8.
_DOUBTFUL = -7
# A headline may start as an amount does, and a page may show it twice.
_FEWEST_AMOUNTS = 2
# The words are model-written.
_NUMBER = r"(?:[\d½¼¾⅓⅔][\d½¼¾⅓⅔ ./,٫-]*|(?:نصف?|ربع|ثلث|ثلاثة?|[أا]ربعة?|خمسة?) )"
_MEASURE = (
    "(?:كوب|[أا]كواب|ك[أا]س|كؤوس|فنجان|ملعق[ةهت]|ملاعق|كيلو(?:[جغ]رام)?|ك[جغ]م?|[جغ]رام|[جغ]م|غ|لتر|مل|حب[ةهت]"
    "|حبات|فص|فصوص|علب[ةهت]?|رش[ةه]|حزم[ةهت]|مكعب|مكعبات|قطع[ةهت]|شريح[ةهت]|شرائح|كيس|باكيت)(?:[اي]ن)?"
)
_AMOUNT = re.compile(rf"\W*{_NUMBER}?{_MEASURE}\b")
_COUNTED = re.compile(rf"\W*{_NUMBER}[ء-ي]")
_HEADING = re.compile(r"\W*(?:ال)?(?:مقادير|مكونات)\b")


def items(lines: Lines, counts: np.ndarray, odds: np.ndarray) -> list[int]:
    """The lines of such lists that the model doubts, where they run on into the article."""
    each, found = Utf8(lines.data, lines.starts, lines.stops), list[int]()
    for run in _doubtful_lists(lines, counts, odds):
        texts = dict(zip(run, each.take(np.array(run)).strings(), strict=True))
        amounts = [line for line, text in texts.items() if _AMOUNT.match(text)]
        if len({texts[line] for line in amounts}) >= _FEWEST_AMOUNTS:
            onward = range(amounts[-1], run.stop + (counts.item(run[-1], AFTER) > 0))
            end = next((line for line in onward if odds[line] >= 0), run.start)
            found += range(_opening(texts, counts, amounts[0]), end)
    return found


def _opening(texts: dict[int, str], counts: np.ndarray, amount: int) -> int:
    """The heading above the first amount, or else the first of the lines such as "2 onions" just above it."""
    if headings := [line for line, text in texts.items() if line < amount and _HEADING.match(text)]:
        return headings[-1]
    # A date starts with a number too.
    while _COUNTED.match(texts.get(amount - 1, "")) and not has_web_words(counts[amount - 1]):
        amount -= 1
    return amount


def _doubtful_lists(lines: Lines, counts: np.ndarray, odds: np.ndarray) -> Iterator[range]:
    """Runs of short lines that are the page's own, of which some would go but none surely.

    Reading a run costs far more than its counts do, so it must have words such as "spoon", or figures that
    are shorter than a year.
    """
    edges = np.empty((len(odds) // _FEWEST_AMOUNTS, 2), np.int64)
    return starmap(range, edges[: _find_lists(lines.stops - lines.starts, counts, odds, edges)].tolist())


@stage
def _is_item(sizes: np.ndarray, counts: np.ndarray, odds: np.ndarray, line: int) -> bool:
    if sizes[line] > _LONGEST_ITEM or not counts[line, BEFORE]:
        return False
    row = counts[line]
    # One item that reads like a menu's does not end a list. The line after a page's last is another page's.
    is_between = row[AFTER] > 0 and odds[line - 1] >= _DOUBTFUL and odds[line + 1] >= _DOUBTFUL
    is_own = row[_FORMULA] > 0 or not is_repeated(row) or odds[line] >= 0
    return is_own and (is_between or odds[line] >= _DOUBTFUL)


@entry
def _find_lists(sizes: np.ndarray, counts: np.ndarray, odds: np.ndarray, edges: np.ndarray) -> int:
    """Fill `edges` with where each starts and stops, and return how many."""
    found, first, amounts, loses_some = 0, 0, 0, False
    for line in range(len(odds) + 1):
        if line < len(odds) and _is_item(sizes, counts, odds, line):
            row = counts[line]
            amounts += row[_FORMULA] > 0 or (0 < row[DIGIT] < 4 and row[ARABIC] > 0)
            loses_some |= odds[line] < 0
        else:
            if amounts >= _FEWEST_AMOUNTS and loses_some:
                edges[found, 0], edges[found, 1], found = first, line, found + 1
            first, amounts, loses_some = line + 1, 0, False
    return found
