"""Shards on a Ray cluster.

Workers are actors, because a task would not keep its GPU, and so the model that it has loaded there.
"""

from __future__ import annotations

import io
import socket
import sys
from collections import Counter, deque
from collections.abc import Generator, Sequence
from time import monotonic
from typing import Any

import ghirbal
from ghirbal.errors import GhirbalError, require
from ghirbal.run.folder import MANIFEST, Receipt
from ghirbal.run.plan import WHOLE, Shard
from ghirbal.run.ray_session import session
from ghirbal.run.shard import Advance, Task

# As often as Ray tries a task of its own.
_ATTEMPTS = 4
# How soon a node that has joined gets work.
_LOOK_SECONDS = 2
# Longer than a worker takes to start on a busy node.
_PATIENCE_SECONDS = 60
_SHARE = "Use a file system that every node mounts at the same path, or an object store such as s3://."


def run_on_ray(
    task: Task, shards: Sequence[Shard], advance: Advance, address: str | None, jobs: int | None
) -> Generator[Receipt]:
    with session(address, jobs):
        pool = _Pool(task, shards, jobs)
        try:
            for shard, receipt in pool.run():
                advance(shard.share)
                yield receipt
        finally:
            pool.close()


class _Worker:
    def start(self, task: Task, threads: int) -> None:
        """Refuse a node whose work would differ from the others', or would land where nobody looks."""
        self._task, self._threads, self._node = task, threads, f"Ray node {socket.gethostname()}"
        here = task.job.identity() | {"version": ghirbal.__version__}
        if any(task.identity.get(key) != value for key, value in here.items()):
            raise GhirbalError(f"{self._node} has another build of ghirbal. Install the same one everywhere.")
        if task.folder and not task.folder.load(MANIFEST):
            raise GhirbalError(f"{task.folder.location}: {self._node} does not see this folder. {_SHARE}")

    def run(self, shard: Shard) -> Receipt:
        if shard.span != WHOLE and not _sees(shard):
            raise GhirbalError(
                f"{shard.source.location}: {self._node} does not see this file, or sees another. {_SHARE}"
            )
        try:
            return self._task(shard, self._threads)
        except GhirbalError as error:
            raise GhirbalError(f"{error} (on {self._node})") from None


def _sees(shard: Shard) -> bool:
    """Otherwise the file would be reported as unreadable, and the user sent to look for a fault in it."""
    try:
        with shard.source.location.open() as file:
            return file.seek(0, io.SEEK_END) == shard.source.size
    except OSError:
        return False


class _Pool:
    """As many workers as the cluster has room for. A lost one is replaced, and its shards go back in line."""

    def __init__(self, task: Task, shards: Sequence[Shard], jobs: int | None) -> None:
        self._ray = require("ray", "ray")
        self._task, self._jobs, self._waiting = task, jobs, deque(shards)
        self._actor = self._ray.remote(_Worker)
        self._needs = self._resources()
        # Each call under way, with its worker and its shard. A worker's first call has none: it starts it.
        self._calls: dict[Any, tuple[Any, Shard | None]] = {}
        self._workers: set[Any] = set()
        self._losses: Counter[str] = Counter()
        self._failed_starts = 0

    def run(self) -> Generator[tuple[Shard, Receipt]]:
        looked, started, begun = -float("inf"), monotonic(), False
        while self._waiting or any(shard for _, shard in self._calls.values()):
            if not self._calls or monotonic() - looked >= _LOOK_SECONDS:
                looked = monotonic()
                self._grow()
            done, _ = self._ray.wait(list(self._calls), timeout=_LOOK_SECONDS)
            if not begun and not done and monotonic() - started >= _PATIENCE_SECONDS:
                started = monotonic()
                print("ghirbal: waiting for room on the Ray cluster. See `ray status`.", file=sys.stderr)
            for call in done:
                begun = True
                if finished := self._collect(call):
                    yield finished

    def close(self) -> None:
        for worker in list(self._workers):
            self._dismiss(worker)

    def _nodes(self) -> list[dict[str, float]]:
        return [node["Resources"] for node in self._ray.nodes() if node["Alive"]]

    def _resources(self) -> dict[str, int]:
        """What one worker takes."""
        nodes, heavy = self._nodes(), self._task.job.heavy
        if heavy and any(node.get("GPU") for node in nodes):
            return {"GPU": 1}
        # A model takes a whole node. Other jobs turn the cores that too few shards leave idle into threads.
        free = self._ray.available_resources().get("CPU", 1)
        share = min(free, self._jobs or free) // (1 if heavy else len(self._waiting))
        smallest = min((node["CPU"] for node in nodes if node.get("CPU")), default=1)
        return {"CPU": max(1, int(min(share, smallest)))}

    def _grow(self) -> None:
        ((kind, amount),) = self._needs.items()
        # Workers that --jobs asks for beyond the cluster's size stay pending, which autoscalers act on.
        if self._jobs:
            wanted = self._jobs // amount
        else:
            wanted = max(1, sum(int(node.get(kind, 0)) // amount for node in self._nodes()))
        idle = sum(shard is None for _, shard in self._calls.values())
        for _ in range(min(wanted - len(self._workers), len(self._waiting) - idle)):
            cpus = self._needs.get("CPU", 0)
            worker = self._actor.options(num_cpus=cpus, num_gpus=self._needs.get("GPU", 0)).remote()
            self._workers.add(worker)
            self._calls[worker.start.remote(self._task, 1 if self._task.job.heavy else cpus)] = worker, None

    def _collect(self, call: Any) -> tuple[Shard, Receipt] | None:
        worker, shard = self._calls.pop(call)
        try:
            receipt = self._ray.get(call)
        except self._ray.exceptions.RayTaskError as error:
            if isinstance(error.cause, GhirbalError):
                raise GhirbalError(str(error.cause)) from None
            raise GhirbalError(
                f"{shard.source.location if shard else 'Ray'}: a worker failed ({_last_line(error)}). "
                "Check that every node has the same packages, then run the same command again to go on."
            ) from error
        except self._ray.exceptions.RayError as error:
            self._lose(worker, shard, error)
            return None
        self._failed_starts = 0
        if worker in self._workers:
            self._feed(worker)
        return (shard, receipt) if shard else None

    def _feed(self, worker: Any) -> None:
        held = sum(other is worker for other, _ in self._calls.values())
        # A second shard in hand hides the round trip, but near the end another worker may be free sooner.
        depth = 2 if len(self._waiting) > 4 * len(self._workers) else 1
        while held < depth and self._waiting:
            shard = self._waiting.popleft()
            self._calls[worker.run.remote(shard)] = worker, shard
            held += 1
        if not held:
            self._dismiss(worker)

    def _lose(self, worker: Any, shard: Shard | None, error: Exception) -> None:
        if shard:
            self._waiting.appendleft(shard)
            self._losses[shard.name] += 1
            if self._losses[shard.name] >= _ATTEMPTS:
                raise GhirbalError(
                    f"{shard.source.location}: {_ATTEMPTS} workers were lost on this file, most likely for "
                    f"want of memory ({_last_line(error)}). Run the command again with fewer --jobs."
                ) from error
        else:
            self._failed_starts += 1
            # One lost node may take many starting workers along, so go on while any other is at work.
            if self._failed_starts >= _ATTEMPTS and all(held is None for _, held in self._calls.values()):
                raise GhirbalError(
                    f"Ray's workers fail to start ({_last_line(error)}). Install ghirbal on every node."
                ) from error
        self._dismiss(worker)

    def _dismiss(self, worker: Any) -> None:
        self._workers.discard(worker)
        self._ray.kill(worker)


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2]
