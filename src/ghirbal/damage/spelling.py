"""What letter trigrams say of the first words of a cell. This is all that sound text pays for."""

from ghirbal.damage import tables
from ghirbal.damage.alphabet import LAST_ARABIC, spell
from ghirbal.damage.memo import remembered
from ghirbal.damage.model import LOOPS, SPACE, Model, sum_of_trigrams
from ghirbal.damage.tables import NAT
from ghirbal.kernels.tiered import loop

#: The rules that need statistics look at a line only if its first words give them cause. That bounds what
#: a clean line costs, here and in the screen. Ten reversed words give odds of about 50 nats.
HEAD = 10
#: Reading also stops once the odds of reversal fall below this, as they do after three correct words,
GIVE_UP = -10 * NAT
#: but not in a cell so short that a swapped spelling may be its only sign of `ligature-swap`.
SHORT_CELL = 64

#: A word's reading is its odds of being reversed shifted left by this, plus one if it is a swapped spelling.
#: So one sum over a line serves two rules.
ODDS_SHIFT = 24
_GIVE_UP_READING = GIVE_UP << ODDS_SHIFT
SWAP_MASK = (1 << ODDS_SHIFT) - 1

#: A letter that costs this much after the two before it is a rare trigram. So many among the first words
#: of a cell suggest letters in no order.
RARE_TRIGRAM, GIBBERISH = 8 * NAT, 6


@remembered
def read(key: bytes) -> int:
    odds = sum_of_trigrams(tables.numbers("reversal_odds"), key[1:], key[0] & 63)
    return odds << ODDS_SHIFT | (key in tables.words("swap_triggers"))


def read_head(head: list[bytes], cell_length: int) -> int:
    """The sum of the readings of a cell's first words."""
    if cell_length <= SHORT_CELL:
        return sum(map(read, head))
    total = 0
    for key in head:
        total += read(key)
        if total < _GIVE_UP_READING:
            break
    return total


@loop
def rare_trigrams(known: Model, spelt: bytes) -> int:
    """In those of the first words that have only the letters of Arabic. The model knows little of others."""
    total = words = rare = index = 0
    is_arabic = True
    for at in range(len(spelt) + 1):
        byte = spelt[at] if at < len(spelt) else SPACE
        is_in_word = index & 63
        index = (index & 0xFFF) << 6 | (0 if byte == SPACE else byte & 63)
        is_arabic &= byte <= LAST_ARABIC
        if is_in_word:
            rare += known.spelling[index] >= RARE_TRIGRAM
        if is_in_word and byte == SPACE:
            total, words, rare, is_arabic = total + rare * is_arabic, words + 1, 0, True
            if words == HEAD:
                break
    return total


LOOPS.add(rare_trigrams)


def is_gibberish(spelt: bytes) -> bool:
    return LOOPS.rare_trigrams(spelt) >= GIBBERISH


def reversal_odds(text: str) -> int:
    """Positive where the letters read better backwards."""
    return sum(map(read, spell(text).split())) >> ODDS_SHIFT
