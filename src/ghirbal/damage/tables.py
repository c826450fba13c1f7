"""The statistics that the rules read, each loaded when it is first needed.

`python -m ghirbal.damage.build` writes them. A `.bin` file is one byte of format number and then zlib
data. A `.table` file is a table of `hashed`, and a `.rows` file is signed bytes.
Odds and costs are whole numbers of quarter nats, so the rules and the screen add them up alike.
"""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path

from ghirbal.damage import hashed as hash_table
from ghirbal.errors import GhirbalError

FORMAT = 1
FOLDER = Path(__file__).with_name("data")
NAT = 4

#: What `use` calls, for the modules that keep the tables in another form.
ON_USE: list[Callable[[], None]] = []

_folder = FOLDER


def use(folder: Path) -> None:
    """Read the tables from another folder. Call it before any rule runs, because the rules remember words."""
    global _folder
    _folder = folder
    numbers.cache_clear()
    words.cache_clear()
    hashed.cache_clear()
    mapped.cache_clear()
    for forget in ON_USE:
        forget()


def write(folder: Path, name: str, data: bytes) -> None:
    (folder / f"{name}.bin").write_bytes(bytes([FORMAT]) + zlib.compress(data, 9))


def _read(name: str) -> bytes:
    path = _folder / f"{name}.bin"
    data = path.read_bytes()
    if data[0] != FORMAT:
        raise GhirbalError(f"{path} has format {data[0]}, not {FORMAT}. Reinstall ghirbal.")
    return zlib.decompress(data[1:])


@cache
def numbers(name: str) -> memoryview:
    """A table of signed bytes."""
    return memoryview(_read(name)).cast("b")


def pack_words(values: dict[bytes, int]) -> bytes:
    """Line n lists the keys whose value is n."""
    lines: list[list[bytes]] = [[] for _ in range(max(values.values(), default=0) + 1)]
    for key in sorted(values):
        lines[values[key]].append(key)
    return b"\n".join(b" ".join(keys) for keys in lines)


@cache
def words(name: str) -> dict[bytes, int]:
    """A table from word keys to small numbers."""
    values: dict[bytes, int] = {}
    for value, line in enumerate(_read(name).split(b"\n")):
        values.update(dict.fromkeys(line.split(), value))
    return values


@cache
def hashed(name: str) -> memoryview:
    return hash_table.read(_folder / f"{name}.table")


@cache
def mapped(name: str) -> memoryview:
    return hash_table.mapped(_folder / f"{name}.rows").cast("b")
