"""Finds the words and phrases of a list in texts, after folding, and across the clitics that Arabic attaches.

The list is a trie of words, stored as one hash table. A word of the text costs a look-up for each way to take
its clitics off, however long the list is. This is a pass of its own over the text.
"""

import unicodedata
from functools import cache, partial

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.filter import alphabet
from ghirbal.kernels.compiled import entry, stage, u16, u64, unsigned
from ghirbal.kernels.decode import character_at, units_of
from ghirbal.kernels.records import Record, Scratch, layout
from ghirbal.web.lines import BREAKS

# `start` and `stop` are bytes from the start of the row.
MATCH = np.dtype([(name, np.int64) for name in ("row", "entry", "start", "stop")])
_NODE = np.dtype([("key", np.uint64), ("entry", np.int64)])  # Its entry is -1 if a phrase only starts so.

# What a character is to a word. Any other value is its folded letter.
_SILENT, _SPACE, _STOP = 0, 1, 2
_ALEF, _BEH, _TEH, _FEH, _KAF, _LAM, _MEEM, _NOON, _HEH, _WAW, _YEH = alphabet.spell("ابتفكلمنهوي")
# Folding makes these two look like the pronouns ه and ي.
_TEH_MARBUTA, _ALEF_MAKSURA = map(ord, "ةى")
# Nearly any two letters are left of some word once a clitic is off: بنك is not بن.
_SHORTEST_STEM = 3
_LONGEST_WORD = 64  # The rest of a longer word is not compared.
_MOST_OPEN = 64  # Phrases that are under way at one word.
_BIT_SHIFT = np.uint64(30)
_ENDINGS = 1 << 15  # One for any three Arabic letters, which fold to five bits each.

_scratch = Scratch(
    layout(
        letters=(u16, _LONGEST_WORD),
        stems=(u64, 64),
        keys=(u64, (2, _MOST_OPEN)),
        starts=(np.int64, (2, _MOST_OPEN)),
    )
)


class Phrases:
    """`pronouns` says whether a word also matches with a pronoun attached."""

    def __init__(self, entries: Utf8, *, pronouns: bool) -> None:
        self._pronouns = pronouns
        # The last letters that a word may have if it matches. A pronoun hides those of its stem.
        self._endings = np.full(_ENDINGS, pronouns)
        self.words = np.zeros(len(entries.starts), np.int64)  # In each entry.
        _insert(*entries, _folded(), _scratch.memory, np.zeros(0, _NODE), self._endings, self.words)
        # At most a quarter full, so that most look-ups end at their first slot.
        self._nodes = np.zeros(4 << int(self.words.sum()).bit_length(), _NODE)
        _insert(*entries, _folded(), _scratch.memory, self._nodes, self._endings, self.words)
        # A long list's nodes do not fit in cache. A bit for each key does, and turns most look-ups away.
        self._bits = np.zeros(max(len(self._nodes) // 2, 1 << 12), np.uint8)
        places = self._nodes["key"][self._nodes["key"] != 0] >> _BIT_SHIFT & np.uint64(
            8 * len(self._bits) - 1
        )
        np.bitwise_or.at(self._bits, places // 8, (1 << places % 8).astype(np.uint8))

    def find(self, texts: Utf8) -> np.ndarray:
        """A `MATCH` for the longest entry that ends at each word, in order."""
        matches = np.empty(256 + int((texts.stops - texts.starts).sum()) // 256, MATCH)
        listed = self._nodes, self._bits, self._endings
        find = partial(_find, *texts, _folded(), _scratch.memory, *listed, self._pronouns)
        while (found := find(matches)) > len(matches):
            matches = np.empty(found, MATCH)
        return matches[:found]


@cache
def _folded() -> np.ndarray:
    """Arabic letters fold as in `alphabet`. Other letters lose their case, and all digits are one set."""
    codes = alphabet.codes()
    units = np.arange(1 << 16, dtype=np.uint32)
    table = np.where(np.char.isalnum(units.view("U1")), units, _SPACE).astype(np.uint16)
    for unit in np.flatnonzero(table[:0x2000] != _SPACE).tolist():
        table[unit] = ord(str(unicodedata.decimal(chr(unit), chr(unit).lower()))[0])
    arabic = (codes >= alphabet.ARABIC) & (codes & 0x1F < 30)
    table[arabic] = codes[arabic] & alphabet.FOLD
    table[(codes == alphabet.SKIPPED) | (codes & 0xF8 == alphabet.MARK)] = _SILENT
    table[units_of(f"{BREAKS}.!?؟")] = _STOP
    return table


@stage
def _next_word(
    data: np.ndarray, place: int, stop: int, folded: np.ndarray, letters: np.ndarray
) -> tuple[int, int, int, int, int]:
    """Fill `letters`. Returns their number, the word's span, its last character, and 1 after a stop."""
    size, start, last, opens = 0, place, 0, 0
    while place < stop:
        code, length = character_at(data, place, stop)
        letter = folded[unsigned(code)]
        if letter > _STOP:
            if not size:
                start = place
            if size < _LONGEST_WORD:
                letters[unsigned(size)], size, last = letter, size + 1, code
        elif letter != _SILENT:
            if size:
                break
            opens |= letter == _STOP
        place += length
    return size, start, place, last, opens


@stage
def _hash(letters: np.ndarray, start: int, stop: int, first: int, last: int) -> np.uint64:
    """Of `letters[start:stop]`, with these in the place of its first and last letters."""
    value = u64(first)
    for place in range(start + 1, stop - 1):
        value = value * u64(0x9E3779B97F4A7C15) + u64(letters[unsigned(place)])
    return value * u64(0x9E3779B97F4A7C15) + u64(last if stop - start > 1 else 0)


@stage
def _ending(letters: np.ndarray, size: int, most: int) -> np.uint64:
    """A place among `_ENDINGS` for a word's last `most` letters. Clitics before a stem leave them alone."""
    place = 0
    for back in range(1, most + 1):
        place = (place << 5) + letters[unsigned(max(size - back, 0))] * (back <= size)
    return unsigned(place % _ENDINGS)


@stage
def _child(parent: np.uint64, word: np.uint64, opens: int) -> np.uint64:
    """The key of a phrase that is one word longer. The root's is 0. A stop inside a phrase is part of it."""
    key = (word ^ (parent + u64(opens if parent else 0)) * u64(0xBF58476D1CE4E5B9)) * u64(0xD6E8FEB86659FD93)
    return key ^ key >> u64(32) | u64(1 << 63)


@stage
def _node(nodes: np.ndarray, key: np.uint64) -> Record:
    """The one with this key, or the empty one where it would go."""
    last = u64(len(nodes) - 1)
    slot = key & last
    while nodes[slot].key and nodes[slot].key != key:
        slot = slot + u64(1) & last
    return nodes[slot]


@entry
def _insert(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    folded: np.ndarray,
    memory: np.ndarray,
    nodes: np.ndarray,
    endings: np.ndarray,
    words: np.ndarray,
) -> None:
    """Count each entry's `words`, and put it in `nodes` if there are any. Of equals, the first stays."""
    letters = memory[0].letters
    for row in range(len(starts)):
        place, key, words[row] = starts[row], u64(0), 0
        while place < stops[row]:
            size, _, place, _, opens = _next_word(data, place, stops[row], folded, letters)
            words[row] += size > 0
            if size and len(nodes):
                endings[_ending(letters, size, 3 if size > 2 else 2)] = True
                key = _child(key, _hash(letters, 0, size, letters[0], letters[size - 1]), opens)
                node = _node(nodes, key)
                if not node.key:
                    node.key, node.entry = key, -1
        if key and _node(nodes, key).entry < 0:
            _node(nodes, key).entry = row


@stage
def _pronoun(letters: np.ndarray, size: int, last: int) -> int:
    """The length of the pronoun that a word may end in: ه ك ي, ها هم هن كم كن نا, هما or كما."""
    third, second, final = letters[max(size - 3, 0)], letters[max(size - 2, 0)], letters[size - 1]
    if (third in (_HEH, _KAF)) and second == _MEEM and final == _ALEF:
        return 3
    if (second in (_HEH, _KAF)) and (final in (_MEEM, _NOON)):
        return 2
    if (second in (_HEH, _NOON)) and final == _ALEF:
        return 2
    return (final in (_HEH, _KAF, _YEH)) and last not in (_TEH_MARBUTA, _ALEF_MAKSURA)


@stage
def _stems(letters: np.ndarray, size: int, pronoun: int, stems: np.ndarray) -> int:
    """Hash each reading of a word as [و ف] [ب ك ل] [ال] stem [pronoun]. Returns how many."""
    count, final = 0, letters[size - 1]
    for conjunction in range(2 if letters[0] == _WAW or letters[0] == _FEH else 1):
        following = letters[conjunction]
        prefixed = following in (_BEH, _KAF, _LAM)
        for start in range(conjunction, conjunction + 1 + prefixed):
            if start and size - start < _SHORTEST_STEM:
                break
            first = letters[start]
            stems[count], count = _hash(letters, start, size, first, final), count + 1
            if size - start >= 4 and letters[start + 1] == _LAM and (first in (_ALEF, _LAM)):
                stems[count], count = _hash(letters, start + 2, size, letters[start + 2], final), count + 1
                if first == _LAM:  # ل and ال are written لل.
                    stems[count], count = _hash(letters, start, size, _ALEF, final), count + 1
            elif pronoun and size - pronoun - start >= _SHORTEST_STEM:
                stop = size - pronoun
                stems[count], count = _hash(letters, start, stop, first, letters[stop - 1]), count + 1
                if letters[stop - 1] == _TEH:  # ة is written ت before a pronoun.
                    stems[count], count = _hash(letters, start, stop, first, _HEH), count + 1
    return count


@entry
def _find(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    folded: np.ndarray,
    memory: np.ndarray,
    nodes: np.ndarray,
    bits: np.ndarray,
    endings: np.ndarray,
    pronouns: bool,
    matches: np.ndarray,
) -> int:
    """Returns the number of matches, and writes as many as fit."""
    work, found = memory[0], 0
    for row in range(len(starts)):
        # `keys[side]` has the phrases that reach the word before, the longest first.
        place, side, under_way = starts[row], 0, 0
        while place < stops[row]:
            size, start, place, last, opens = _next_word(data, place, stops[row], folded, work.letters)
            if not size:
                break
            if not endings[_ending(work.letters, size, 3)] | endings[_ending(work.letters, size, 2)]:
                under_way = 0
                continue
            stems = _stems(
                work.letters, size, _pronoun(work.letters, size, last) if pronouns else 0, work.stems
            )
            work.keys[side, under_way], work.starts[side, under_way] = 0, start
            going_on, matched = 0, False
            for phrase in range(under_way + 1):
                for stem in range(stems):
                    key = _child(work.keys[side, phrase], work.stems[stem], opens)
                    bit = key >> _BIT_SHIFT & u64(8 * len(bits) - 1)
                    if not bits[bit >> u64(3)] >> (bit & u64(7)) & u64(1):
                        continue
                    node = _node(nodes, key)
                    if not node.key:
                        continue
                    first = work.starts[side, phrase]
                    if going_on < _MOST_OPEN - 1:
                        work.keys[1 - side, going_on], work.starts[1 - side, going_on] = node.key, first
                        going_on += 1
                    if node.entry >= 0 and not matched:
                        if found < len(matches):
                            match = matches[found]
                            match.row, match.entry = row, node.entry
                            match.start, match.stop = first - starts[row], place - starts[row]
                        found, matched = found + 1, True
            side, under_way = 1 - side, going_on
    return found
