"""Work on threads, with its results in order and only a few of them held."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

A = TypeVar("A")
T = TypeVar("T")


def in_order(work: Callable[[A], T], items: Iterable[A], threads: int) -> Iterator[T]:
    """`map` on threads. Reading `items` and using the results stay with the caller."""
    if threads == 1:
        yield from map(work, items)
        return
    pending: deque[Future[T]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        try:
            for item in items:
                pending.append(pool.submit(work, item))
                # Enough to keep the threads busy while the caller writes a row group.
                if len(pending) > threads + 16:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
