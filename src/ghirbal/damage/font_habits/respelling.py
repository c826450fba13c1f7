"""Give each word of a line its likeliest reading, under the habits of its text."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from ghirbal.damage import language
from ghirbal.damage.alphabet import LETTER_OF, SILENT, spell
from ghirbal.damage.characters import LETTERS, one_of
from ghirbal.damage.document import Document
from ghirbal.damage.font_habits.inference import Habits, Words
from ghirbal.damage.font_habits.junk import LOST
from ghirbal.damage.font_habits.spellings import Reading, Speller, strangeness
from ghirbal.damage.tables import NAT

WORD = re.compile(f"[{one_of(LETTERS)}][{one_of(LETTERS + SILENT)}]*")
#: Proof reaches only so far: in a book stored as one line, a pasted sentence says nothing of the rest.
PASSAGE = re.compile(r".{1,500}[^ ]*+(?:.{1,250}$)?")
_TANWIN_OF_LAM_ALEF = "ل\u064bا", "لا\u064b"
_LOST = re.compile(f"[{LOST}]|\\(cid:[0-9]+\\)")
_A_MARKER = len("(cid:9999)")
_PARTS_OF_A_WORD = re.compile(f"(?<![^ ])[^ ]{{0,40}}?(?:{_LOST.pattern})[^ ]*")
_LETTER_AND_MARKS = re.compile(f"([^{one_of(SILENT)}])([{one_of(SILENT)}]*)")
# Where this share of a line's words is strange even when mended, it is noise, and each needs a wide margin.
_NOISE, _MARGIN_IN_NOISE = 0.4, 8 * NAT
# Its neighbours cannot take more than this from a word.
_BEYOND_DOUBT = 10 * NAT
# In words. A longer text has witnesses enough without the cost of their neighbours.
_A_PAGE = 300
_MOST_FROM_NEIGHBOURS = 5 * NAT


class Change(NamedTuple):
    start: int
    end: int
    mended: str
    reading: Reading


def _beside(keys: Sequence[bytes], start: int, end: int, first: bytes, last: bytes) -> int:
    gain = language.pair_gain(keys[start - 1], first) if start else 0
    return gain + (language.pair_gain(last, keys[end]) if end < len(keys) else 0)


def _from_neighbours(keys: Sequence[bytes], start: int, end: int, key: bytes) -> int:
    """How much better `key` fits in the place of `keys[start:end]`."""
    return _beside(keys, start, end, key, key) - _beside(keys, start, end, keys[start], keys[end - 1])


def whole_words(document: Document) -> bytes:
    """The keys of its words, but for those that junk has cut in two. Two spaces part its cells."""
    return b"  ".join(
        [
            spell(_PARTS_OF_A_WORD.sub("", cell.text)) if _LOST.search(cell.text) else cell.spelt()
            for cell in document.cells()
        ]
    )


def words_of(spelt: bytes, speller: Speller) -> Words:
    """The distinct words of a text with their readings, and the rows of words that may be one."""
    keys = spelt.split()
    distinct = dict.fromkeys(keys)
    words: Words = dict(zip(distinct, map(speller.readings, distinct), strict=True))
    for at, key in enumerate(keys if len(keys) < _A_PAGE else ()):
        if (readings := speller.readings(key)) and readings[0].gain > 0:
            more = max(0, min(_from_neighbours(keys, at, at + 1, readings[0].key), _MOST_FROM_NEIGHBOURS))
            words[key] = [readings[0]._replace(gain=readings[0].gain + more), *readings[1:]]
    return words | {key: speller.readings(key) for _, key in speller.in_parts(spelt.split(b" "))}


@lru_cache(maxsize=1 << 14)
def written(stored: str, reading: Reading) -> str:
    """A reading in letters. The marks keep their places, and those of a letter that goes join the next."""
    letters, marks = map(list, zip(*_LETTER_AND_MARKS.findall(stored), strict=True))
    for start, end, meant, _ in reading.edits:
        own = {spell(letter)[0]: letter for letter in letters[start:end]}
        kept = [
            some
            for letter, some in zip(letters[start:end], marks[start:end], strict=True)
            if letter != " " or some
        ]
        if not meant:
            marks[start - 1] += "".join(kept)
            del letters[start:end], marks[start:end]
            continue
        kept += [""] * (len(meant) - len(kept))
        marks[start:end] = [*kept[: len(meant) - 1], "".join(kept[len(meant) - 1 :])]
        letters[start:end] = [own.get(byte) or LETTER_OF[byte] for byte in meant]
    # Lam-alef is one glyph, so its tanwin is stored on either letter. Most people type it last.
    return "".join(map(str.__add__, letters, marks)).replace(*_TANWIN_OF_LAM_ALEF, "ا\u064bل" in stored)


def _touches_junk(line: str, change: Change) -> bool:
    near = _LOST.finditer(line, max(change.start - _A_MARKER, 0), change.end + _A_MARKER)
    return any(junk.end() == change.start or junk.start() == change.end for junk in near)


def changes(
    passage: re.Match[str],
    speller: Speller,
    habits: Habits,
    allows: Callable[[str, Change], bool] | None = None,
) -> Iterator[Change]:
    """In order. `allows` is given the line, and may refuse a change."""
    line, spelt = passage.string, spell(passage[0])
    keys, with_gaps = spelt.split(), spelt.split(b" ")
    rows = [(at - with_gaps[:at].count(b""), key) for at, key in speller.in_parts(with_gaps)]
    words: list[re.Match[str]] = []
    options = []
    # The surest come first, so that a doubtful word is weighed between neighbours that are already mended.
    singles = compress(enumerate(keys), map(speller.readings, keys))
    for start, key in (*sorted(singles, key=lambda one: -speller.readings(one[1])[0].gain), *rows):
        end, best = start + key.count(b" ") + 1, None
        least = 0.0
        readings = speller.readings(key)
        for reading in readings:
            if (gain := reading.gain - habits.price(reading, key)) < -_BEYOND_DOUBT:
                continue
            if len(readings) > 1 or gain < _BEYOND_DOUBT:
                gain += _from_neighbours(keys, start, end, reading.key)
            if gain <= least:
                continue
            words = words or list(WORD.finditer(line, *passage.span()))
            stored = line[words[start].start() : words[end - 1].end()]
            if stored.count(" ") == end - start - 1 and spell(stored) == key:
                change = Change(words[start].start(), words[end - 1].end(), written(stored, reading), reading)
                if not _touches_junk(line, change) and (not allows or allows(line, change)):
                    least, best = gain, change
        if best:
            options.append((end - start > 1, least, range(start, end), best))
            keys[start] = best.reading.key if end - start == 1 else keys[start]
    if not options:
        return
    taken: set[int] = set()
    chosen = []
    # The gain of a row is over the best readings of its parts, so it goes before them.
    margin = _MARGIN_IN_NOISE * (sum(map(bool, map(strangeness, keys))) > _NOISE * len(keys) + 1)
    for _, gain, places, change in sorted(options, key=lambda option: option[:2], reverse=True):
        if gain > margin and taken.isdisjoint(places):
            taken.update(places)
            chosen.append(change)
    yield from sorted(chosen, key=lambda change: change.start)
