"""Let one batch reuse the memory of the last, in a process that is ghirbal's own.

Arrow's allocator and the C library's each give large blocks back to the system between batches, which must
then map and clear them again. With one heap that keeps them, a run takes less time and less memory.
"""

import ctypes
import os

# The numbers of `mallopt`'s parameters, from malloc.h.
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
# The largest block that glibc will take from its heap.
_LARGEST_BLOCK = 32 << 20
# Free bytes that the heap keeps: a row group's worth, and the copies that are made of a batch.
_KEPT = 128 << 20


def share_one_heap() -> None:
    """Call it before Arrow is imported. Only glibc was measured, so other C libraries are left alone."""
    if "CS_GNU_LIBC_VERSION" not in getattr(os, "confstr_names", ()):
        return
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        mallopt(_MMAP_THRESHOLD, _LARGEST_BLOCK)
        mallopt(_TRIM_THRESHOLD, _KEPT)
