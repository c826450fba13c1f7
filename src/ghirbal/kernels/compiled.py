"""How kernels are compiled and cached.

A `stage` is an inner loop. An `entry` is what Python calls: it is cached on disk with every stage that it
uses. Neither may allocate, which spares them reference counts and halves the time to compile.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching

from ghirbal.kernels.cache_folder import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# Index with `at(i)` in hot loops: Numba tests every signed index for a negative value.
at: Any = np.uint64
i64: Any = np.int64
u8: Any = np.uint8
u16: Any = np.uint16
u32: Any = np.uint32
u64: Any = np.uint64

_config: Any = numba.config
_OPTIONS: dict[str, Any] = {"nogil": True, "_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}
_STAGE_OPTIONS: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
# Kernels take code and constants from these packages. Numba by itself watches only the entry's own file.
_SOURCES = ("kernels", "screen", "filter", "damage")


def stage(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return cast(Function, numba.njit(**_STAGE_OPTIONS)(function))


def entry(function: Function) -> Function:
    """Compile a function that Python calls, without the GIL, once for each installation."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = _disk_cache(function)
    return cast(Function, dispatcher)


@cache
def _source_digest() -> str:
    package = Path(__file__).parents[1]
    files = sorted(file for name in _SOURCES for file in (package / name).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


@cache
def _announce(how_often: str = "first run only") -> None:
    print(f"ghirbal: compiling for this machine (a few seconds, {how_often})", file=sys.stderr)


class _NoCache(caching.NullCache):
    def __init__(self, why: str) -> None:
        self._why = why

    def load_overload(self, sig: Any, target_context: Any) -> None:
        _announce(f"on every run {self._why}")


class _Cache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        _config.CACHE_DIR, before = str(folder), _config.CACHE_DIR
        try:
            super().__init__(function)
        finally:
            _config.CACHE_DIR = before
        self._cache_file._source_stamp = _source_digest()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # The base class first imports all that the compiler could need, SciPy included. Loading does not.
        try:
            if loaded := self._load_overload(sig, target_context):
                return loaded
        except (EOFError, pickle.UnpicklingError):  # Cut short, as by a power failure.
            self.flush()
        _announce()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError as error:
            print(f"ghirbal: the compiled code could not be kept for next time: {error}", file=sys.stderr)


def _disk_cache(function: Callable[..., Any]) -> Any:
    if _config.BOUNDSCHECK:  # Numba's cache does not know whether its code checks.
        return _NoCache("with NUMBA_BOUNDSCHECK")
    if folder := cache_folder(_config.CACHE_DIR):
        return _Cache(function, folder)
    return _NoCache("until NUMBA_CACHE_DIR names a folder that only you can write to")
