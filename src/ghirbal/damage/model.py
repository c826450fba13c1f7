"""The inner loops of the model of the language. `language` and `segment` are what the rules call.

Each is written so that Numba can compile it: see `kernels/tiered.py`. So none of them makes a string. The
checksums of a changed word, or of two words, are summed from the parts.
"""

from array import array
from functools import cache
from typing import NamedTuple
from zlib import crc32

from ghirbal.damage import tables, word_vectors
from ghirbal.damage.alphabet import TRIGRAMS, index_of, spell
from ghirbal.damage.hashed import ABSENT, look_up, probe
from ghirbal.damage.tables import NAT
from ghirbal.kernels.tiered import Tiered, loop

LONGEST_WORD = 24
#: Keys for what stands between Arabic words. No word is spelt with these bytes.
NUMBER, LATIN, STOP, COMMA = OTHER_TOKENS = b"0", b"1", b".", b","
#: Words fall into classes by the company that they keep. Class 0 is the edge of a line.
CLASSES = 128
#: Gains are stored as bytes, with this one for zero.
NO_GAIN = 128
#: The price of a space where there can be none.
NO_SPACE = 1 << 30

_PREFIXES = "و ف ب ل ك س ال وال بال فال كال وب ول وس لل ولل هال عال"
_SUFFIXES = "ه ها هم هما هن كم نا ني ك ي ة ا ات ين ون ان ية وا و ش"
#: Their keys.
AFFIXES = frozenset(spell(f"{_PREFIXES} {_SUFFIXES}").split())
_PREFIX, _SUFFIX, _LONGEST_AFFIX = 1, 2, 3
# About one word in fifty is not in the lexicon, and one in fifty takes a given affix.
_UNLISTED = _AFFIX = 4 * NAT
# A form that the lexicon lacks is rarer than those that it has, however common its stem. So its cost goes
# half the way to this.
_RARER_THAN_LISTED = 20 * NAT
# Both are common in posts and chats, where a writer who does it once does it throughout.
_ELONGATED = _ORNAMENTAL = 5 * NAT
# Two of these stretch a word, and three of any other letter.
_STRETCHED_BY_TWO = tuple(spell("اآويه"))
# Letters that are picked for their look or are at hand on a Persian keyboard, and hamzas that are misplaced.
_PLAINER = bytes.maketrans(spell("آأإگکیپچڤھہۆ"), spell("اااككيبجفههو"))
SPACE = ord(" ")

_LONGEST_PART = 14
# People write "and" apart now and then, but a lone letter among lost spaces is nearly always a prefix.
_LONE_LETTER = 6 * NAT
# Dialects end many words in waw, and print far more often starts the next one with it.
_AND, _ENDS_IN_AND = spell("و")[0], 2 * NAT
#: What those two take from "and" as a word of its own.
AND_APART = _LONE_LETTER + _ENDS_IN_AND
_ENDS_ITS_WORD = spell("ة")[0]


class Model(NamedTuple):
    words: memoryview
    pairs: memoryview
    vectors: word_vectors.WordVectors
    spelling: memoryview
    reversal_odds: memoryview
    #: By `index_of`: whether some letters are a prefix, a suffix or both.
    affixes: memoryview
    #: By byte: the plainer letter, or the same.
    plainer: memoryview


@cache
def load() -> Model:
    affixes = bytearray(TRIGRAMS)
    for kind, listed in ((_PREFIX, _PREFIXES), (_SUFFIX, _SUFFIXES)):
        for key in spell(listed).split():
            affixes[index_of(key)] |= kind
    return Model(
        tables.hashed("words"),
        tables.hashed("word_pairs"),
        word_vectors.load(),
        tables.numbers("spelling"),
        tables.numbers("reversal_odds"),
        affixes=memoryview(affixes),
        plainer=memoryview(_PLAINER),
    )


@loop
def ends(key: bytes) -> int:
    """The trigram index of a word's first two letters and its last."""
    return (key[0] & 63) << 12 | (key[1] & 63 if len(key) > 1 else 0) << 6 | key[-1] & 63


@loop
def sum_of_trigrams(table: memoryview, key: bytes, index: int) -> int:
    """`alphabet.trigrams` summed over a table. `index` is what comes before `key`."""
    total = 0
    for at in range(len(key)):
        index = (index & 0xFFF) << 6 | key[at] & 63
        total += table[index]
    return total + table[(index & 0xFFF) << 6]


@loop
def listed_cost(model: Model, key: bytes) -> int:
    return look_up(model.words, key)


@loop
def _cheaper(best: int, found: int, price: int) -> int:
    return found + price if found != ABSENT and (best == ABSENT or found + price < best) else best


@loop
def _plain_checksum(model: Model, key: bytes, without_repeats: bool) -> int:
    checksum, last = 0, -1
    for at in range(len(key)):
        if not (without_repeats and model.plainer[key[at]] == last):
            checksum = crc32(model.plainer[key[at] : key[at] + 1], checksum)
        last = model.plainer[key[at]]
    return checksum


@loop
def _plain_cost(model: Model, key: bytes, without_repeats: bool) -> int:
    forwards = _plain_checksum(model, key, without_repeats)
    return probe(model.words, forwards, _plain_checksum(model, key[::-1], without_repeats))


@loop
def _cost_as_a_form(model: Model, key: bytes) -> int:
    """What a word costs as a listed one with an affix, an elongation or an ornament. ABSENT if it is none."""
    best = ABSENT
    if len(key) > LONGEST_WORD:
        return best
    for size in range(1, min(len(key) - 2, _LONGEST_AFFIX + 1)):
        if model.affixes[index_of(key[:size])] & _PREFIX:
            best = _cheaper(best, look_up(model.words, key[size:]), _AFFIX)
        if model.affixes[index_of(key[-size:])] & _SUFFIX:
            best = _cheaper(best, look_up(model.words, key[:-size]), _AFFIX)
    if best != ABSENT and best < _RARER_THAN_LISTED:
        best = (best + _RARER_THAN_LISTED) // 2
    is_ornamental = is_elongated = False
    last, run = -1, 0
    for at in range(len(key)):
        letter = model.plainer[key[at]]
        last, run = letter, run + 1 if letter == last else 1
        is_ornamental |= letter != key[at]
        is_elongated |= run > 2 or (run == 2 and letter in _STRETCHED_BY_TWO)
    if is_ornamental:
        best = _cheaper(best, _plain_cost(model, key, False), _ORNAMENTAL)
    if is_elongated:
        best = _cheaper(best, _plain_cost(model, key, True), _ELONGATED)
    return best


@loop
def known_cost(model: Model, key: bytes) -> int:
    listed = look_up(model.words, key)
    return _cost_as_a_form(model, key) if listed == ABSENT else listed


@loop
def cost(model: Model, key: bytes) -> int:
    listed = look_up(model.words, key)
    if listed != ABSENT:
        return listed
    return _cheaper(_UNLISTED + sum_of_trigrams(model.spelling, key, 0), _cost_as_a_form(model, key), 0)


@loop
def pair_gain(model: Model, left: bytes, right: bytes) -> int:
    space = model.plainer[SPACE : SPACE + 1]
    forwards = crc32(right, crc32(space, crc32(left, 0)))
    gain = probe(model.pairs, forwards, crc32(left[::-1], crc32(space, crc32(right[::-1], 0))))
    return word_vectors.gain(model.vectors, left, right) if gain == ABSENT else gain - NO_GAIN


@loop
def listed_cost_of_parts(model: Model, start: bytes, middle: bytes, end: bytes) -> int:
    """Of the word that three parts spell."""
    forwards = crc32(end, crc32(middle, crc32(start, 0)))
    return probe(model.words, forwards, crc32(start[::-1], crc32(middle[::-1], crc32(end[::-1], 0))))


@loop
def cost_without_a_slip(model: Model, key: bytes) -> int:
    """Of the likeliest listed word that has two of its letters swapped, or a doubled one single."""
    best = ABSENT
    for at in range(len(key) - 1):
        middle = key[at : at + 2][::-1][: 1 + (key[at] != key[at + 1])]
        best = _cheaper(best, listed_cost_of_parts(model, key[:at], middle, key[at + 2 :]), 0)
    return best


@loop
def likeliest_words(model: Model, key: bytes, prices: "array[int]", starts: "array[int]") -> int:
    """The cost of the likeliest words that spell `key`, by the Viterbi algorithm.

    `prices[n]` is the price of a space before letter n. It becomes the cost of the likeliest words up to
    there, with that space, and `starts[n]` where the last of them starts.
    """
    prices[0] = 0
    for end in range(1, len(key) + 1):
        if end < len(key) and prices[end] == NO_SPACE:
            continue
        best, nearer = NO_SPACE, end
        for start in range(end - 1, -1, -1):
            if prices[start] == NO_SPACE:
                continue
            if nearer < end and (end - start > _LONGEST_PART or key[nearer - 1] == _ENDS_ITS_WORD):
                break
            word, nearer = key[start:end], start
            total = prices[start] + cost(model, word) + _LONE_LETTER * (len(word) == 1)
            total += _ENDS_IN_AND * (word[-1] == _AND)
            # A word that is further behind need not be looked up with its neighbour.
            if start and total < best + word_vectors.MOST_GAIN:
                total -= pair_gain(model, key[starts[start] : start], word)
            if total <= best:
                best, starts[end] = total, start
        prices[end] = best + (prices[end] if end < len(key) else 0)
    return prices[len(key)]


_NUMBERS = array("q")
#: Other modules add loops of their own.
LOOPS = Tiered(load)
LOOPS.add(listed_cost)
LOOPS.add(known_cost)
LOOPS.add(cost)
LOOPS.add(cost_without_a_slip)
LOOPS.add(pair_gain, b"")
LOOPS.add(likeliest_words, _NUMBERS, _NUMBERS)
tables.ON_USE.extend((load.cache_clear, LOOPS.reset))
