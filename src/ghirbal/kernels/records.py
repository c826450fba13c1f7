"""A kernel's tables and scratch memory, each as one NumPy record of arrays.

A record reaches a kernel as one pointer, with every size and place known to the compiler. As separate
arrays they took longer to hand over than a short text takes to measure.
"""

import threading
from typing import Any

import numpy as np

# Inside a kernel its fields are attributes.
Record = Any

_CACHE_LINE = 64


def layout(**fields: Any) -> np.dtype:
    """Each field is another layout, or a type and a length. It starts a cache line, as vectors like."""
    formats = list(map(np.dtype, fields.values()))
    *offsets, size = np.cumsum(
        [0, *(kind.itemsize + -kind.itemsize % _CACHE_LINE for kind in formats)]
    ).tolist()
    return np.dtype({"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size})


def zeros(kind: np.dtype) -> np.ndarray:
    """An array of one record."""
    memory = np.zeros(kind.itemsize + _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][: kind.itemsize].view(kind)


def packed(**arrays: np.ndarray) -> np.ndarray:
    """An array of one record that holds these."""
    made = zeros(layout(**{name: (array.dtype, array.shape) for name, array in arrays.items()}))
    for name, array in arrays.items():
        made[name] = array
    return made


class Scratch(threading.local):
    """`memory` is a record of its own for each thread."""

    def __init__(self, kind: np.dtype) -> None:
        self.memory = zeros(kind)
