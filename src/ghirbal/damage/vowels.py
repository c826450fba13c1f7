"""The model of vowel marks: what it costs for a letter of a vocalised word to carry some marks."""

from functools import lru_cache

from ghirbal.damage import tables
from ghirbal.damage.hashed import ABSENT, look_up
from ghirbal.damage.tables import NAT

# What each shorter context costs, where the longer one was never seen with these marks.
_BACKING_OFF = 3 * NAT // 2
_NEVER_SEEN = 6 * NAT


def code(marks: str) -> bytes:
    """The same for marks that are typed in either order."""
    return bytes(sorted({ord(mark) & 0x7F for mark in marks}))


def contexts(key: bytes, at: int) -> tuple[bytes, ...]:
    """What is known of the letter `key[at]`, from the most to the least."""
    word = b"  %b  " % key
    place = (at == 0) + 2 * (at == len(key) - 1)
    return (
        b"w%d%b:" % (at, key),
        b"4%b:" % word[at + 1 : at + 5],
        b"3%b:" % word[at + 1 : at + 4],
        b"1%d%c:" % (place, key[at]),
    )


@lru_cache(maxsize=1 << 16)
def cost(key: bytes, at: int, marks: str) -> int:
    table, wanted, total = tables.hashed("vowels"), code(marks), 0
    for context in contexts(key, at):
        if (found := look_up(table, context + wanted)) != ABSENT:
            return total + found
        total += _BACKING_OFF * (look_up(table, context + b"?") != ABSENT)
    return total + _NEVER_SEEN
