"""Lists of amounts, such as a recipe's ingredients, whose short lines look like those of a menu.

Where no title stands between the menu and the list, the model leaves the menu some lines too late. Shape
alone does not settle it: keeping every doubtful list above an article also kept tags and related links.
"""

import re
from collections.abc import Iterator

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.web.characters import ARABIC, DIGIT
from ghirbal.web.features import AFTER, BEFORE, FEATURES, are_repeated, web_words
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
        texts = {line: each.row(line).decode(errors="replace") for line in run}
        amounts = [line for line in run if _AMOUNT.match(texts[line])]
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
    while _COUNTED.match(texts.get(amount - 1, "")) and not web_words(counts[amount - 1 : amount]).any():
        amount -= 1
    return amount


def _doubtful_lists(lines: Lines, counts: np.ndarray, odds: np.ndarray) -> Iterator[range]:
    """Runs of short lines that are the page's own, of which some would go but none surely.

    Reading a run costs far more than its counts do, so it must have words such as "spoon", or figures that
    are shorter than a year.
    """
    in_doubt = odds >= _DOUBTFUL
    # One item that reads like a menu's does not end a list. The line after a page's last is another page's.
    in_doubt[1:-1] |= in_doubt[:-2] & in_doubt[2:] & (counts[1:-1, AFTER] > 0)
    items = np.flatnonzero(in_doubt & (lines.stops - lines.starts <= _LONGEST_ITEM))
    found = counts.take(items, axis=0)
    has_formula = found[:, _FORMULA] > 0
    is_item = (has_formula | ~are_repeated(found) | (odds[items] >= 0)) & (found[:, BEFORE] > 0)
    has_figure = (found[:, DIGIT] > 0) & (found[:, DIGIT] < 4) & (found[:, ARABIC] > 0)
    items, may_be_amount = items[is_item], (has_formula | has_figure)[is_item]
    opens = np.diff(items, prepend=-2) > 1
    runs, firsts, lasts = opens.cumsum() - 1, items[opens], items[np.roll(opens, -1)]
    wanted = (np.bincount(runs, may_be_amount) >= _FEWEST_AMOUNTS) & (np.bincount(runs, odds[items] < 0) > 0)
    return map(range, firsts[wanted].tolist(), (lasts[wanted] + 1).tolist())
