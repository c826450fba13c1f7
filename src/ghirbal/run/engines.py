"""Where shards run. An engine schedules `Task` calls and hands back their receipts, in any order."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from ghirbal.errors import GhirbalError, require, suggestion
from ghirbal.run.folder import Receipt
from ghirbal.run.plan import Shard
from ghirbal.run.shard import Advance, Task

ENGINES = ("local", "ray")


@dataclass(frozen=True)
class Schedule:
    jobs: int | None = None
    engine: str = "local"
    address: str | None = None
    rank: int | None = None
    world_size: int | None = None

    def __post_init__(self) -> None:
        if self.engine not in ENGINES:
            raise GhirbalError(f"There is no engine {self.engine!r}. {suggestion(self.engine, ENGINES)}")
        if self.jobs is not None and self.jobs < 1:
            raise GhirbalError(f"--jobs must be 1 or more, not {self.jobs}.")
        if self.address and self.engine != "ray":
            raise GhirbalError("--address names a Ray cluster. Add --engine ray.")
        if (self.rank is None) != (self.world_size is None):
            raise GhirbalError(
                "--rank and --world-size go together. Give both, as in --rank 0 --world-size 8."
            )
        if self.world_size is not None and self.rank not in range(self.world_size):
            raise GhirbalError(f"--rank counts from 0, so it must be under --world-size {self.world_size}.")
        if self.engine == "ray":
            require("ray", "ray")  # Before --overwrite has cleared anything.

    @property
    def ranked(self) -> bool:
        return (self.world_size or 1) > 1

    def share(self, shards: Sequence[Shard]) -> list[Shard]:
        """This rank's shards, largest first so that no worker is left with a long one at the end."""
        return sorted(shards, key=lambda shard: -shard.share)[self.rank or 0 :: self.world_size or 1]

    def run(self, task: Task, shards: Sequence[Shard], advance: Advance) -> Generator[Receipt]:
        if self.engine == "ray":
            from ghirbal.run.ray_engine import run_on_ray

            return run_on_ray(task, shards, advance, self.address, self.jobs)
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        return _run_here(task, shards, advance, 1 if task.job.heavy else self.jobs or cores)


def _run_here(task: Task, shards: Sequence[Shard], advance: Advance, jobs: int) -> Generator[Receipt]:
    workers = min(jobs, len(shards))
    # Cores that the last round of shards leaves idle become threads inside them. That is also how a file
    # that cannot be split (one row group, or gzip) gets more than one core.
    last_round = len(shards) % jobs
    threads = [1] * (len(shards) - last_round) + [jobs // max(1, last_round)] * last_round
    calls = zip(shards, threads, strict=True)
    if workers == 1:
        yield from (task(shard, spare, advance) for shard, spare in calls)
    elif _may_fork(task):
        yield from _run_forked(task, calls, advance, workers)
    else:
        # Spawned workers would run the user's script again. The kernels and Arrow release the GIL.
        with ThreadPoolExecutor(workers) as pool:
            yield from _completed(
                lambda shard, spare: pool.submit(task, shard, spare, advance), calls, workers, int
            )


def _may_fork(task: Task) -> bool:
    private = task.folder and task.folder.location.private
    return sys.platform == "linux" and not multiprocessing.current_process().daemon and not private


def _run_forked(
    task: Task, calls: Iterator[tuple[Shard, int]], advance: Advance, workers: int
) -> Iterator[Receipt]:
    """Forked workers start at once, with the kernels already loaded."""
    from concurrent.futures import ProcessPoolExecutor

    context = multiprocessing.get_context("fork")
    done, lifeline = context.Value("q", 0), os.pipe()

    def report() -> None:
        # Never wait for the lock: a killed worker may have taken it along.
        if done.get_lock().acquire(block=False):
            size, done.value = done.value, 0
            done.get_lock().release()
            advance(size)

    pool = ProcessPoolExecutor(workers, context, _start_worker, (task, done, lifeline))
    try:
        yield from _completed(lambda *call: pool.submit(_work, *call), calls, 2 * workers, report)
        pool.shutdown()
    except BrokenExecutor as error:
        raise GhirbalError(
            "A worker was killed, most likely for want of memory. Run it again with fewer --jobs."
        ) from error
    finally:
        for end in lifeline:
            os.close(end)
        pool.shutdown(cancel_futures=True)


def _completed(
    submit: Callable[..., Future[Receipt]],
    calls: Iterator[tuple[Shard, int]],
    ahead: int,
    tick: Callable[[], object],
) -> Iterator[Receipt]:
    running: set[Future[Receipt]] = set()
    while running := running | {submit(*call) for call in islice(calls, ahead - len(running))}:
        finished, running = wait(running, timeout=0.2, return_when=FIRST_COMPLETED)
        tick()
        yield from (future.result() for future in finished)


_work_here: Callable[[Shard, int], Receipt]


def _start_worker(task: Task, done: Any, lifeline: tuple[int, int]) -> None:
    global _work_here

    def advance(size: int) -> None:
        with done.get_lock():
            done.value += size

    def end_with_parent() -> None:
        os.read(lifeline[0], 1)  # Returns when the parent closes its end, or is killed.
        os._exit(1)

    # A store's connections cannot cross a fork. Unpickled, its client makes new ones.
    _work_here = partial(pickle.loads(pickle.dumps(task)), advance=advance)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.close(lifeline[1])
    threading.Thread(target=end_with_parent, daemon=True).start()


def _work(shard: Shard, threads: int) -> Receipt:
    return _work_here(shard, threads)
