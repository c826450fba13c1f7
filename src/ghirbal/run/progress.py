"""Progress on standard error: a bar on a terminal, and a line a minute in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

_LOG_SECONDS = 60


@contextmanager
def progress(total: int, label: str = "", *, show: bool) -> Iterator[Callable[[int], object]]:
    """Yields a function to call with the bytes done."""
    if not show:
        yield int
    elif sys.stderr.isatty():
        from tqdm import tqdm

        tqdm.monitor_interval = 0  # Its thread would be alive when workers are forked.
        with tqdm(
            desc=label, total=total, unit="B", unit_scale=True, smoothing=0.05, leave=False, miniters=1
        ) as bar:
            yield bar.update
    else:
        started = logged = monotonic()
        done = 0

        def advance(size: int) -> None:
            nonlocal done, logged
            done += size
            if (now := monotonic()) - logged >= _LOG_SECONDS:
                from tqdm import tqdm

                logged = now
                print(
                    tqdm.format_meter(done, total, now - started, 0, label, unit="B", unit_scale=True),
                    file=sys.stderr,
                )

        yield advance
