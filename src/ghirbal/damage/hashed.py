"""A table from byte strings to small numbers, which is mapped from its file and never parsed.

It is a hash table with linear probing. A slot of 32 bits holds the value and part of a second hash, so the
file holds no word. With values of 8 bits, about one absent key in five million finds a value, and with 16
bits one in 20,000. The second hash is the CRC-32 of the key read backwards: one from another seed would
collide wherever the first one does.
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


def table_of(values: Mapping[bytes, int], bits: int = 8) -> memoryview:
    """The first number is how many slots a search may start from. The slots follow it."""
    size = int(len(values) / _LOAD) | 1
    table = array("I", [size]) + array("I", [0]) * (size + 1)
    for key in sorted(values):
        place = crc32(key) % size + 1
        while table[place]:
            place += 1
        table[place] = (crc32(key[::-1]) >> bits or 1) << bits | values[key]
        if table[-1]:  # Every search must end at an empty slot.
            table.append(0)
    return memoryview(table).toreadonly()


def write(path: Path, values: Mapping[bytes, int], bits: int = 8) -> None:
    path.write_bytes(table_of(values, bits))


def mapped(path: Path) -> memoryview:
    with path.open("rb") as file:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def read(path: Path) -> memoryview:
    return mapped(path).cast("I")


@loop
def probe(table: memoryview, forwards: int, backwards: int, bits: int = 8) -> int:
    """The value of the key that has these two checksums, or ABSENT."""
    place, wanted = forwards % table[0] + 1, max(backwards >> bits, 1)
    while table[place]:
        if table[place] >> bits == wanted:
            return table[place] & (1 << bits) - 1
        place += 1
    return ABSENT


@loop
def look_up(table: memoryview, key: bytes, bits: int = 8) -> int:
    """The value of `key`, or ABSENT."""
    return probe(table, crc32(key, 0), crc32(key[::-1], 0), bits)
