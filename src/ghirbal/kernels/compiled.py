"""How kernels are compiled and cached.

A `stage` is an inner loop. An `entry` is what Python calls: it is cached on disk with every stage that it
uses. Neither may allocate, which spares them reference counts and halves the time to compile.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from ghirbal.kernels.disk_cache import DiskCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Index with `unsigned(i)` in hot loops: Numba tests every signed index for a negative value.
unsigned: Any = np.uint64
i64: Any = np.int64
u8: Any = np.uint8
u16: Any = np.uint16
u32: Any = np.uint32
u64: Any = np.uint64

_OPTIONS: dict[str, Any] = {"nogil": True, "_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}
_STAGE_OPTIONS: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}


def stage(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return cast(Function, numba.njit(**_STAGE_OPTIONS)(function))


def entry(function: Function, nogil: bool = True) -> Function:
    """Compile a module's function that Python calls, without the GIL, once for each installation."""
    options: dict[str, Any] = _OPTIONS | {"nogil": nogil}
    dispatcher = numba.njit(**options)(function)
    dispatcher._cache = DiskCache(function)  # Numba has no public way to give a function another cache.
    return cast(Function, dispatcher)
