"""A page that has come apart into its letters.

Where a font draws its dots apart, pdfium may store each dotted letter, or each dot, on a line of its own.
"""

import re
from collections.abc import Sequence

from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.characters import CONTROLS
from ghirbal.damage.font_habits.spellings import strangeness

# A dot has no name, so it is stored as the control character that has the number of its glyph.
_ONE_GLYPH = re.compile(f" ?[{ARABIC}{CONTROLS}] ?")
# The share of its lines that are one glyph. A word that is written downwards has no other lines.
_LEAST_SHARE, _MOST_SHARE = 0.15, 0.8
# An index has each letter once, and a quiz has few but for its labels.
_FEWEST_KINDS, _FEWEST_REPEATS, _LABELS = 3, 4, "أابجدهصخ"
# Between the letters of such a page, a third of the parts are no word. In a list, few are.
_LEAST_STRANGE = 0.12


def is_in_letters(lines: Sequence[str]) -> bool:
    glyphs = [line.strip(" ") for line in lines if len(line) <= 3 and _ONE_GLYPH.fullmatch(line)]
    kinds = set(glyphs)
    return (
        _LEAST_SHARE * len(lines) <= len(glyphs) <= _MOST_SHARE * len(lines)
        and len(kinds.difference(_LABELS)) >= _FEWEST_KINDS
        and len(glyphs) - len(kinds) >= _FEWEST_REPEATS
        and _are_parts_of_words(lines)
    )


def _are_parts_of_words(lines: Sequence[str]) -> bool:
    keys = [key for key in spell(" ".join(lines)).split() if len(key) > 1]
    return sum(map(bool, map(strangeness, keys))) > _LEAST_STRANGE * len(keys)
