"""A table from byte strings to one byte each, which is mapped from its file and never parsed.

It is a hash table with linear probing. A slot holds 24 bits of a second hash and the value, so the file
holds no word, and about one absent key in five million finds a value.
"""

import mmap
from collections.abc import Mapping
from pathlib import Path
from struct import pack
from zlib import crc32

# With this share of the slots filled, an absent key tries four of them.
_LOAD = 0.6


def _fingerprint(key: bytes) -> int:
    # A checksum of the same bytes from another seed would collide wherever the first one does.
    return crc32(key[::-1]) >> 8 or 1


def write(path: Path, values: Mapping[bytes, int]) -> None:
    """The first number of the file is how many slots a search may start from."""
    size = int(len(values) / _LOAD) | 1
    slots = [0] * (size + 1)
    for key in sorted(values):
        place = crc32(key) % size
        while slots[place]:
            place += 1
        slots[place] = _fingerprint(key) << 8 | values[key]
        if slots[-1]:  # Every search must end at an empty slot.
            slots.append(0)
    path.write_bytes(pack(f"<{len(slots) + 1}I", size, *slots))


class HashedTable:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            numbers = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)).cast("I")
        self._size, self._slots = numbers[0], numbers[1:]

    def get(self, key: bytes) -> int | None:
        slots, place, wanted = self._slots, crc32(key) % self._size, _fingerprint(key)
        while slot := slots[place]:
            if slot >> 8 == wanted:
                return slot & 0xFF
            place += 1
        return None
