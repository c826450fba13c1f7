"""How many workers to start by default."""

import os
import sys


def usable_cores() -> int:
    """A scheduler or `taskset` may allow only a few of the machine's."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
