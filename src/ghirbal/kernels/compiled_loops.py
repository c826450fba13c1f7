"""Compile the loops of `tiered`."""

import zlib
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numba
import numpy as np
from numba.extending import overload, register_jitable

from ghirbal.kernels import tiered
from ghirbal.kernels.compiled import entry

# What each byte adds to a CRC-32, without the inversions that zlib puts before and after.
_CRC_OF_BYTE = np.array(
    [zlib.crc32(bytes([byte]), 0xFFFFFFFF) ^ 0xFFFFFFFF for byte in range(256)], np.uint32
)
_OPTIONS: Any = {"_nrt": False, "error_model": "numpy"}


@overload(zlib.crc32, jit_options=_OPTIONS)
def _crc32(data, start):  # type: ignore[no-untyped-def]  # Numba wants the two signatures alike.
    def crc32(data, start):  # type: ignore[no-untyped-def]
        crc = start ^ 0xFFFFFFFF
        for at in range(len(data)):
            crc = _CRC_OF_BYTE[(crc ^ data[at]) & 0xFF] ^ crc >> 8
        return crc ^ 0xFFFFFFFF

    return crc32


@cache
def _entry(function: Callable[..., int]) -> Any:
    while tiered.LOOPS:
        register_jitable(**_OPTIONS)(tiered.LOOPS.pop())
    # A call takes less time than giving up the GIL and getting it back would.
    return entry(function, nogil=False)


def _as_arrays(tables: Any) -> Any:
    return type(tables)(*map(_as_arrays, tables)) if isinstance(tables, tuple) else np.asarray(tables)


def bound(function: Callable[..., int], tables: Any, examples: tuple[Any, ...]) -> Callable[..., int]:
    """`function` compiled, with `tables` as its first argument. It takes only the types of the `examples`."""
    arrays = _as_arrays(tables)
    # The dispatcher would work out the types on every call, which takes several times as long as the call.
    compiled = _entry(function).compile(tuple(map(numba.typeof, (arrays, *examples))))
    return partial(compiled, arrays)
