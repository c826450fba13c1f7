"""How kernels are compiled and cached.

A `stage` is an inner loop. An `entry` is what Python calls: it is cached on disk with every stage that it
uses. Neither may allocate, which spares them reference counts and halves the time to compile.
"""

import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching
from numba.core.runtime.nrt import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

# Index with `at(i)` in hot loops: Numba tests every signed index for a negative value.
at: Any = np.uint64
u8: Any = np.uint8
u16: Any = np.uint16
u32: Any = np.uint32
u64: Any = np.uint64

_OPTIONS: dict[str, Any] = {"nogil": True, "_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}
_STAGE_OPTIONS: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
# Kernels take code and constants from these packages. Numba by itself watches only the entry's own file.
_SOURCES = ("filter", "damage")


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


def _announce(how_often: str = "first run only") -> None:
    print(f"ghirbal: compiling for this machine (a few seconds, {how_often})", file=sys.stderr)


class _NoCache(caching.NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _announce("on every run until NUMBA_CACHE_DIR names a folder that can be written to")


class _Cache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _source_digest()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # The base class first imports all that the compiler could need, SciPy included. Loading does not.
        rtsys.initialize(target_context)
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
    """A cache beside the source, else in the user's cache folder, else in the temporary folder."""
    try:
        return _Cache(function)
    except RuntimeError:
        folder = _private_folder()
    if folder is None:
        return _NoCache()
    config: Any = numba.config
    config.CACHE_DIR, before = str(folder), config.CACHE_DIR
    try:
        return _Cache(function)
    finally:
        config.CACHE_DIR = before


def _private_folder() -> Path | None:
    """A temporary folder that nobody else can write to, since what is cached there gets run."""
    try:
        folder = Path(tempfile.gettempdir(), f"ghirbal-kernels-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
    except (OSError, AttributeError):
        return None
    return folder if status.st_uid == os.getuid() and status.st_mode & 0o777 == 0o700 else None
