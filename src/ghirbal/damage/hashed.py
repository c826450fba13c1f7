"""A table from byte strings to one byte each, which is mapped from its file and never parsed.

It is a hash table with linear probing. A slot holds 24 bits of a second hash and the value, so the file
holds no word, and about one absent key in five million finds a value. The second hash is the CRC-32 of the
key read backwards: one from another seed would collide wherever the first one does.
"""

import mmap
from array import array
from collections.abc import Mapping
from pathlib import Path
from zlib import crc32

from ghirbal.kernels.tiered import loop

#: What a search gives for a key that the table lacks.
ABSENT = -1
# With this share of the slots filled, an absent key tries four of them.
_LOAD = 0.6


def table_of(values: Mapping[bytes, int]) -> memoryview:
    """The first number is how many slots a search may start from. The slots follow it."""
    size = int(len(values) / _LOAD) | 1
    table = array("I", [size]) + array("I", [0]) * (size + 1)
    for key in sorted(values):
        place = crc32(key) % size + 1
        while table[place]:
            place += 1
        table[place] = (crc32(key[::-1]) >> 8 or 1) << 8 | values[key]
        if table[-1]:  # Every search must end at an empty slot.
            table.append(0)
    return memoryview(table).toreadonly()


def write(path: Path, values: Mapping[bytes, int]) -> None:
    path.write_bytes(table_of(values))


def read(path: Path) -> memoryview:
    with path.open("rb") as file:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)).cast("I")


@loop
def probe(table: memoryview, forwards: int, backwards: int) -> int:
    """The value of the key that has these two checksums, or ABSENT."""
    place, wanted = forwards % table[0] + 1, max(backwards >> 8, 1)
    while table[place]:
        if table[place] >> 8 == wanted:
            return table[place] & 0xFF
        place += 1
    return ABSENT


@loop
def look_up(table: memoryview, key: bytes) -> int:
    """The value of `key`, or ABSENT."""
    return probe(table, crc32(key, 0), crc32(key[::-1], 0))
