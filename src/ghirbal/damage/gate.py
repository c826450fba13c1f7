"""The tests of a cell's words that make it a suspect. `screen/words.py` repeats them, compiled."""

from ghirbal.damage import ligature_swap, spelling, visual_order, word_gap, word_order
from ghirbal.damage.alphabet import spell


def reads_wrong(cell: str) -> bool:
    spelt, head, reading = spelling.read_cell(spell(cell), len(cell))
    return bool(head) and (
        reading >> spelling.ODDS_SHIFT >= visual_order.SUSPECT
        or reading & spelling.SWAP_MASK > 0
        or len(head[0]) >= word_gap.LONG_WORD
        or ligature_swap.shows_sign(cell)
        or (len(head) >= word_order.FEWEST_WORDS and word_order.is_suspect(cell, spelt))
    )
