"""Where shards run. An engine schedules `Task` calls and hands back their receipts, in any order."""

from __future__ import annotations

import multiprocessing
import sys
from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace

from ghirbal.cores import usable_cores
from ghirbal.errors import GhirbalError, require, suggestion
from ghirbal.run.folder import Receipt
from ghirbal.run.forked import run_forked
from ghirbal.run.task import Advance, Task, U
from ghirbal.run.threads import in_order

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

    def share(self, shards: Sequence[U]) -> list[U]:
        """This rank's shards, largest first so that no worker is left with a long one at the end."""
        return sorted(shards, key=lambda shard: -shard.share)[self.rank or 0 :: self.world_size or 1]

    def shares(self, units: Sequence[U]) -> list[list[U]]:
        """This rank's share, and then the others', from the end that their owners come to last."""
        size = self.world_size or 1
        others = [replace(self, rank=((self.rank or 0) + turn) % size) for turn in range(1, size)]
        rest = [unit for other in others for unit in reversed(other.share(units))]
        return [self.share(units), rest] if rest else [self.share(units)]

    def session(self) -> AbstractContextManager[None]:
        """Keeps a cluster up from one step to the next."""
        if self.engine != "ray":
            return nullcontext()
        from ghirbal.run.ray_session import session

        return session(self.address, self.jobs)

    def run(self, task: Task[U], shards: Sequence[U], advance: Advance) -> Generator[Receipt]:
        if self.engine == "ray":
            from ghirbal.run.ray_engine import run_on_ray

            return run_on_ray(task, shards, advance, self.address, self.jobs)
        return _run_here(task, shards, advance, 1 if task.heavy else self.jobs or usable_cores())


def _run_here(task: Task[U], shards: Sequence[U], advance: Advance, jobs: int) -> Generator[Receipt]:
    workers = min(jobs, len(shards))
    # Cores that the last round of shards leaves idle become threads inside them. That is also how a file
    # that cannot be split (one row group, or gzip) gets more than one core.
    last_round = len(shards) % jobs
    threads = [1] * (len(shards) - last_round) + [jobs // max(1, last_round)] * last_round
    calls = list(zip(shards, threads, strict=True))
    if workers == 1:
        yield from (task(shard, spare, advance) for shard, spare in calls)
    elif _may_fork(task):
        yield from run_forked(task, calls, advance, workers)
    else:
        # Spawned workers would run the user's script again. The kernels and Arrow release the GIL.
        yield from in_order(lambda call: task(*call, advance), calls, workers)


def _may_fork(task: Task[U]) -> bool:
    private = task.folder and task.folder.location.private
    return sys.platform == "linux" and not multiprocessing.current_process().daemon and not private
