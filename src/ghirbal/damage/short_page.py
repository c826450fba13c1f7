"""A closer look at a short text that has the lines of a printed page.

A long extraction always shows some sign. A short one may have no fault but a few misspelt words, none of
which starts a line. Little sound text is wrapped so, so little of it pays for this look.
"""

from collections.abc import Sequence
from itertools import pairwise

from ghirbal.damage import model, page_faults
from ghirbal.damage.alphabet import spell
from ghirbal.damage.hashed import ABSENT
from ghirbal.damage.line_forms import are_laid_out
from ghirbal.damage.model import LOOPS, SPACE, Model
from ghirbal.damage.split_word import turned_pieces
from ghirbal.damage.tables import NAT
from ghirbal.kernels.tiered import loop

#: In characters: the longest such text, and the limits of its widest line. `screen/pages.py` tests them too.
LONGEST, NARROWEST, WIDEST = 2000, 52, 125
#: A line that ends in one of these was not broken by the edge of a page.
STOPS = ".!؟?:"
#: In characters. Shorter lines are pieces and page numbers.
A_SCRAP = 10

# What a word must gain by one edit, and two words as one. Real words seldom gain so much.
_GAIN, _GAIN_AS_ONE = 5 * NAT, 10 * NAT
# Typists make such a slip once in several hundred words.
_WORDS_A_FAULT = 60


def is_one(texts: Sequence[str]) -> bool:
    """Whether half of the lines fill the width and end in mid-sentence. Those of a poem rhyme instead."""
    sizes = list(map(len, texts))
    if sum(sizes) + len(sizes) - 1 > LONGEST or not NARROWEST <= (widest := max(sizes)) <= WIDEST:
        return False
    lines = [text for text in texts if len(text) > A_SCRAP]
    ends = [line[-2] if line[-1] == " " else line[-1] for line in lines if 4 * len(line) > 3 * widest]
    running = sum([end not in STOPS and end != before for before, end in pairwise(["", *ends])])
    return 2 * running >= len(lines) > 1


@loop
def _is_misspelt(known: Model, key: bytes, before: bytes) -> bool:
    """Whether a word is far likelier with two letters swapped, one fewer, or joined to the word before it."""
    cost = model.cost(known, key)
    whole = model.listed_cost_of_parts(known, before, key, key[:0]) if len(before) else ABSENT
    if whole != ABSENT:
        apart = cost + model.cost(known, before) - model.pair_gain(known, before, key)
        if whole + _GAIN_AS_ONE <= apart:
            return True
    edited = model.cost_without_a_slip(known, key)
    return edited != ABSENT and edited + _GAIN <= cost


@loop
def misspelt_words(known: Model, spelt: bytes) -> int:
    count = start = 0
    before = spelt[:0]
    for end in range(len(spelt) + 1):
        if end == len(spelt) or spelt[end] == SPACE:
            key, start = spelt[start:end], end + 1
            count += 0 < len(key) <= model.LONGEST_WORD and _is_misspelt(known, key, before)
            before = key
    return count


LOOPS.add(misspelt_words)


def is_in_doubt(texts: Sequence[str]) -> bool:
    """Whether it is such a text, with more misspelt words than a typist leaves or other clues of faults."""
    if not is_one(texts) or are_laid_out(texts):
        return False
    spelt = spell("  ".join(texts))
    if LOOPS.misspelt_words(spelt) * _WORDS_A_FAULT >= len(spelt.split()):
        return bool(spelt.strip())
    if any(map(turned_pieces.gives_cause, texts)):
        return True
    return page_faults.are_in_doubt([text for text in texts if text.strip()])
