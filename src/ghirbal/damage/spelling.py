"""What the spelling of a word says: how likely it is, and whether it is likelier backwards."""

from ghirbal.damage import tables
from ghirbal.damage.alphabet import spell
from ghirbal.damage.memo import remembered
from ghirbal.damage.tables import NAT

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
LONGEST_WORD = 24

_PREFIXES = set(spell("و ف ب ل ك س ال وال بال وب ول لل").split())
_SUFFIXES = set(spell("ه ها هم هما نا ني ك ي ة ا ات ين ون").split())
# About one word in twelve is not in the lexicon, and one in fifty takes a given affix.
_UNKNOWN = round(2.5 * NAT)
_AFFIX = 4 * NAT


def _sum_of_trigrams(table: memoryview, key: bytes, index: int) -> int:
    """`alphabet.trigrams` summed over a table in half the time. `index` is what comes before `key`."""
    total = 0
    for byte in key:
        index = (index & 0xFFF) << 6 | byte & 63
        total += table[index]
    return total + table[(index & 0xFFF) << 6]


@remembered
def read(key: bytes) -> int:
    odds = _sum_of_trigrams(tables.numbers("reversal_odds"), key[1:], key[0] & 63)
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


def reversal_odds(text: str) -> int:
    """Positive where the letters read better backwards."""
    return sum(map(read, spell(text).split())) >> ODDS_SHIFT


def known_cost(key: bytes) -> int | None:
    """The cost of a word that the lexicon has, as it is or without one affix."""
    look_up = tables.words("lexicon").get
    if (best := look_up(key)) is not None:
        return best * NAT // 2
    for size in range(1, min(len(key) - 2, 4)):
        if key[:size] in _PREFIXES and (stem := look_up(key[size:])) and (not best or stem < best):
            best = stem
        if key[-size:] in _SUFFIXES and (stem := look_up(key[:-size])) and (not best or stem < best):
            best = stem
    return best and best * NAT // 2 + _AFFIX


@remembered
def cost(key: bytes) -> int:
    """-log P(word): the lower, the likelier."""
    spelt = _UNKNOWN + _sum_of_trigrams(tables.numbers("spelling"), key, 0)
    known = known_cost(key)
    return spelt if known is None or spelt < known else known
