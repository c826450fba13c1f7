"""Compiled kernels on disk, each in a file whose path says all that its code depends on.

Numba's own cache (`cache=True`) can serve wrong code. It watches only the file of the function itself, and
it writes an index first and then reuses numbered files, so after a failed write or a race the index names
another kernel. It also imports the whole compiler, and SciPy, before it loads anything.
"""

import hashlib
import os
import pickle
import shutil
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, serialize

from ghirbal.kernels.cache_folder import cache_folder

# Kernels take their code and constants from these packages, and from no other.
SOURCES = ("duplicates", "kernels", "screen", "filter", "damage", "web")
# Room for a few releases on a cluster with several kinds of CPU. One folder holds under a megabyte.
MOST_FOLDERS = 16

_config: Any = numba.config


class DiskCache(caching.NullCache):
    """One function's compiled code, in `SOURCE-CPU/FUNCTION-SIGNATURE` below the cache folder."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        # Now, while the files are still those that were imported.
        self._source = _source_digest()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if (file := self._file(sig, target_context.codegen())) is None:
            _announce("on every run until NUMBA_CACHE_DIR names a folder that only you can write to")
            return None
        try:
            stored = pickle.loads(file.read_bytes())
            os.utime(file.parent)
        except (OSError, EOFError, pickle.UnpicklingError):  # Not there yet, or cut short.
            _announce("first run only")
            return None
        return _Codec().rebuild(target_context, stored)

    def save_overload(self, sig: Any, data: Any) -> None:
        file = self._file(sig, data.codegen)
        # Code that holds addresses of this process would be wrong in any other.
        if file is None or data.library.has_dynamic_globals:
            return
        try:
            file.parent.mkdir(exist_ok=True)
            _write_whole(file, serialize.dumps(_Codec().reduce(data)))
        except OSError as error:
            print(f"ghirbal: the compiled code could not be kept for next time: {error}", file=sys.stderr)
        _prune(file.parent.parent)

    def _file(self, signature: Any, codegen: Any) -> Path | None:
        if (root := cache_folder(_config.CACHE_DIR)) is None:
            return None
        cpu = _digest(codegen.magic_tuple())  # The system, the CPU's name and its instruction sets.
        return root / f"{self._source}-{cpu}" / f"{self._name}-{_digest(signature)}"


class _Codec(caching.CompileResultCacheImpl):
    """Numba's way from a compiled function to plain data and back."""

    def __init__(self) -> None:
        """The base class would look for a cache folder of its own."""


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


@cache
def _source_digest() -> str:
    """Of the kernels' source, and of what compiles it."""
    package = Path(__file__).parents[1]
    files = sorted(file for name in SOURCES for file in (package / name).rglob("*.py"))
    source = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    return _digest((source, versions, bool(_config.BOUNDSCHECK)))


@cache
def _announce(how_often: str) -> None:
    print(f"ghirbal: compiling for this machine (up to half a minute, {how_often})", file=sys.stderr)


def _write_whole(file: Path, data: bytes) -> None:
    partial = file.with_name(f"{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as out:
            out.write(data)
            out.flush()
            os.fsync(out.fileno())
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def _prune(root: Path) -> None:
    """Keep the folders that were used last. A process that loses its own only has to compile again."""
    with suppress(OSError):  # Another process is pruning too.
        for folder in sorted(root.iterdir(), key=lambda folder: -folder.stat().st_mtime)[MOST_FOLDERS:]:
            shutil.rmtree(folder)
