"""One shape of a letter that a PDF names as some other letter, so that `على` is stored as `عمى` throughout.

Any shape may have any name. But a text that has this fault nearly lacks that shape, and few texts lack a
common one. So the search starts from the shapes that are missing.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from ghirbal.damage import language, tables
from ghirbal.damage.alphabet import ENDS_A_GROUP, LETTER_OF, NEVER_JOIN_NEXT, key_pattern, spell
from ghirbal.damage.document import Proof
from ghirbal.damage.font_habits.spellings import Edit, Family, Habit, Speller, strangeness
from ghirbal.damage.tables import NAT

# There are thousands of such habits to try, so it takes many words to show one.
MISNAMED = Family("misnamed_letters", Proof(40, 30, 25), slip=8, noise=0.5)
_CHANCE = 0.002

# People write these for each other, or leave them out of one place in a word.
_WRITERS_CHOICE = "ءآأؤإئاةىثذظ"
# A shape is missing if the text has under this share of the number that common words would give it, and that
# number is at least so large.
_MISSING, _FEWEST_EXPECTED = 0.2, 6
# So many strange words are tried with each missing shape, and a name must make common words of so many.
_SAMPLE, _FEWEST_WITNESSES, _COMMON = 200, 3, 14 * NAT
# In fewer distinct words, hardly any shape is expected so often.
_FEWEST_WORDS = 40
_MOST_NAMES = 12
# In letters. Some name makes a word of nearly any string so short.
_SCRAP = 4
# Egyptians write the first for the second, and a swapped lam-alef has a rule of its own.
_SPELT_EITHER_WAY = {tuple(spell(pair).split()) for pair in ("ى ي", "ة ه", "ال لا")}
_IN_CONTEXT = key_pattern(r"(?<=(.))(لا|\S)(?=(.))")
_ENDS_A_GROUP = ENDS_A_GROUP + b" "


class _Shape(NamedTuple):
    letters: bytes
    joins_the_last: bool
    joins_the_next: bool


def _shape(key: bytes, start: int, end: int, letters: bytes) -> _Shape:
    """That which `letters` would have in the place of `key[start:end]`."""
    is_last = key[end : end + 1] in (b"", b" ")
    return _Shape(
        letters,
        start > 0 and key[start - 1] not in _ENDS_A_GROUP,
        not is_last and letters[-1] not in _ENDS_A_GROUP,
    )


def _pattern(shape: _Shape) -> str:
    letters = "".join(map(LETTER_OF.__getitem__, shape.letters))
    before = f"(?<{'=' if shape.joins_the_last else '!'}[^\\s{NEVER_JOIN_NEXT}].{{{len(letters)}}})"
    after = "" if letters[-1] in NEVER_JOIN_NEXT else r"(?=\S)" if shape.joins_the_next else r"(?!\S)"
    # The letters come first, because a search for them is ten times as fast.
    return f"{letters}{before}{after}"


@cache
def _usual_shares() -> list[tuple[_Shape, re.Pattern[bytes], float]]:
    """How often each shape comes in a common word."""
    keys = [key for key in tables.words("word_classes") if set(key) <= LETTER_OF.keys()]
    # Each letter with its neighbours, since there are few of those and many words.
    contexts = Counter(_IN_CONTEXT.findall(b" %b " % b" ".join(keys)))
    counts = Counter[_Shape]()
    for (before, letters, after), count in contexts.items():
        counts[_shape(before + letters + after, 1, 1 + len(letters), letters)] += count
    return [
        (shape, key_pattern(_pattern(shape)), count / len(keys))
        for shape, count in counts.items()
        if shape.letters not in spell(_WRITERS_CHOICE)
    ]


def _missing(keys: set[bytes]) -> Iterator[_Shape]:
    words = b" ".join(keys)
    for shape, pattern, share in _usual_shares():
        if (expected := share * len(keys)) >= _FEWEST_EXPECTED and len(
            pattern.findall(words)
        ) < _MISSING * expected:
            yield shape


def _names(shape: _Shape, keys: Iterable[bytes]) -> Iterator[bytes]:
    """Letters in whose place the shape makes a common word, once for each word."""
    for key in keys:
        spans = (
            (start, start + size) for size in {1, len(shape.letters)} for start in range(len(key) - size + 1)
        )
        yield from {
            key[start:end]
            for start, end in spans
            if _shape(key, start, end, shape.letters) == shape
            and (language.listed_cost(key[:start] + shape.letters + key[end:]) or _COMMON + 1) <= _COMMON
        }


def _edits(habits: dict[tuple[bytes, _Shape], Habit], key: bytes, _: int) -> Iterator[Edit]:
    for (name, shape), habit in habits.items():
        start = key.find(name)
        while start >= 0:
            if _shape(key, start, start + len(name), shape.letters) == shape:
                yield Edit(start, start + len(name), shape.letters, (habit,))
            start = key.find(name, start + 1)


def speller_for(spelt: bytes) -> Speller | None:
    """One that knows the names which a text may have for its missing shapes, if there are any."""
    keys = set(spelt.split())
    if len(keys) < _FEWEST_WORDS or not (missing := list(_missing(keys))):
        return None
    strange = sorted([key for key in keys if _SCRAP < len(key) <= language.LONGEST_WORD and strangeness(key)])
    sample = strange[:: len(strange) // _SAMPLE + 1]
    witnesses = Counter((name, shape) for shape in missing for name in _names(shape, sample))
    habits = {
        (name, shape): Habit(MISNAMED, _CHANCE, _pattern(shape))
        for (name, shape), count in sorted(witnesses.items(), key=lambda item: (-item[1], item[0]))[
            :_MOST_NAMES
        ]
        if count >= _FEWEST_WITNESSES and (name, shape.letters) not in _SPELT_EITHER_WAY
    }
    return Speller(partial(_edits, habits)) if habits else None
