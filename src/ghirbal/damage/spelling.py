"""What the spelling of a word says: how likely it is, and whether it is likelier backwards."""

from functools import lru_cache

from ghirbal.damage import tables
from ghirbal.damage.alphabet import spell, trigrams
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
_REMEMBERED_WORDS = 400_000
LONGEST_WORD = 24

_PREFIXES = tuple(map(spell, ("و", "ف", "ب", "ل", "ك", "س", "ال", "وال", "بال", "وب", "ول", "لل")))
_SUFFIXES = tuple(map(spell, ("ه", "ها", "هم", "هما", "نا", "ني", "ك", "ي", "ة", "ا", "ات", "ين", "ون")))
# About one word in twelve is not in the lexicon, and one in fifty takes a given affix.
_UNKNOWN = round(2.5 * NAT)
_AFFIX = 4 * NAT


class _Readings(dict[bytes, int]):
    def __missing__(self, key: bytes) -> int:
        table = tables.numbers("reversal_odds")
        odds, index = 0, key[0] & 63
        for byte in key[1:]:
            index = (index & 0xFFF) << 6 | byte & 63
            odds += table[index]
        odds += table[(index & 0xFFF) << 6]
        reading = odds << ODDS_SHIFT | (key in tables.words("swap_triggers"))
        if len(self) > _REMEMBERED_WORDS:
            self.clear()
        if len(key) <= LONGEST_WORD:
            self[key] = reading
        return reading


read = _Readings().__getitem__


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


@lru_cache(maxsize=1 << 16)
def known_cost(key: bytes) -> int | None:
    """The cost of a word that the lexicon has, as it is or without one affix."""
    lexicon = tables.words("lexicon")
    if key in lexicon:
        return lexicon[key] * NAT // 2
    stems = [key[len(prefix) :] for prefix in _PREFIXES if key.startswith(prefix)]
    stems += [key[: -len(suffix)] for suffix in _SUFFIXES if key.endswith(suffix)]
    costs = [lexicon[stem] for stem in stems if len(stem) > 2 and stem in lexicon]
    return min(costs) * NAT // 2 + _AFFIX if costs else None


@lru_cache(maxsize=1 << 16)
def cost(key: bytes) -> int:
    """-log P(word): the lower, the likelier."""
    spelt = _UNKNOWN + sum(map(tables.numbers("spelling").__getitem__, trigrams(b"\0" + key)))
    known = known_cost(key)
    return spelt if known is None else min(known, spelt)
