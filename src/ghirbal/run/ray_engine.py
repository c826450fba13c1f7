"""Shards as Ray tasks. Ray places them, and runs one again when its worker or node is lost."""

from __future__ import annotations

import io
import socket
import sys
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from time import monotonic
from typing import Any

import ray

import ghirbal
from ghirbal.errors import GhirbalError
from ghirbal.run.folder import MANIFEST, Receipt
from ghirbal.run.plan import WHOLE, Shard
from ghirbal.run.ray_session import session
from ghirbal.run.task import Advance, Task, U

# Ray's own default.
_RETRIES = 3
# Small shards share a Ray task. This much takes a model minutes, beside the seconds to load it for each task.
_GROUP_BYTES = 256 << 20
# Without a model a task starts in milliseconds, so each worker gets several, and they finish together.
_GROUPS_PER_WORKER = 16
# How soon a node that has joined gets work.
_LOOK_SECONDS = 2
_PATIENCE_SECONDS = 60
_SHARE = "Use a file system that every node mounts at the same path, or an object store such as s3://."


def run_on_ray(
    task: Task[U], shards: Sequence[U], advance: Advance, address: str | None, jobs: int | None
) -> Generator[Receipt]:
    with session(address, jobs):
        heavy = task.heavy
        kind, amount = _needs(heavy, len(shards), jobs)

        def workers() -> int:
            """Tasks beyond the cluster's size make an autoscaler add nodes, so only --jobs asks for them."""
            return max(1, int(jobs or ray.cluster_resources().get(kind, 0)) // amount)

        least = workers() * (1 if heavy else _GROUPS_PER_WORKER)
        count = min(len(shards), max(least, sum(shard.share for shard in shards) // _GROUP_BYTES))
        waiting = deque(shards[first::count] for first in range(count))
        needs: dict[str, Any] = {"num_cpus": 0, "num_gpus": 1} if kind == "GPU" else {"num_cpus": amount}
        remote: Any = ray.remote(max_retries=_RETRIES, **needs)(_run_group)
        stored = ray.put(task)
        running: dict[Any, Sequence[U]] = {}
        full, started = ray.available_resources().get(kind, 0) < amount, monotonic()
        try:
            while waiting or running:
                for _ in range(min(workers() - len(running), len(waiting))):
                    group = waiting.popleft()
                    running[remote.remote(stored, group, 1 if heavy else amount)] = group
                for call in ray.wait(list(running), timeout=_LOOK_SECONDS)[0]:
                    group, full = running.pop(call), False
                    yield from _receipts(call, group)
                    advance(sum(shard.share for shard in group))
                if full and monotonic() - started > _PATIENCE_SECONDS:
                    full = False
                    print("ghirbal: the Ray cluster had no room. See `ray status`.", file=sys.stderr)
        finally:
            for call in running:
                ray.cancel(call, force=True)


def _needs(heavy: bool, shards: int, jobs: int | None) -> tuple[str, int]:
    """The resource that one task takes, and how much of it."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    if heavy and any(node.get("GPU") for node in nodes):
        return "GPU", 1
    # A model takes a whole node. Other jobs turn the cores that too few shards leave idle into threads.
    free = ray.available_resources().get("CPU", 1)
    share = min(free, jobs or free) // (1 if heavy else max(1, shards))
    smallest = min((node["CPU"] for node in nodes if node.get("CPU")), default=1)
    return "CPU", max(1, int(min(share, smallest)))


def _receipts(call: Any, group: Sequence[U]) -> list[Receipt]:
    try:
        return ray.get(call)
    except ray.exceptions.RayError as error:
        if isinstance(cause := getattr(error, "cause", None), GhirbalError):
            raise GhirbalError(str(cause)) from None
        place = f"{group[0]}{' or a smaller file' if len(group) > 1 else ''}"
        last_line = str(error).strip().rpartition("\n")[2]
        if isinstance(error, ray.exceptions.RayTaskError):
            raise GhirbalError(
                f"{place}: a worker failed ({last_line}). Check that every node has ghirbal and the same "
                "packages, then run the same command again to go on."
            ) from error
        raise GhirbalError(
            f"{place}: {_RETRIES + 1} workers were lost on this file, most likely for want of memory "
            f"({last_line}). Run the command again with fewer --jobs."
        ) from error


def _run_group(task: Task[U], shards: Sequence[U], threads: int) -> list[Receipt]:
    """Refuses a node whose work would differ from the others', or would land where nobody looks."""
    node = f"Ray node {socket.gethostname()}"
    here = task.job.identity() | {"version": ghirbal.__version__}
    if any(task.identity.get(key) != value for key, value in here.items()):
        raise GhirbalError(f"{node} has another build of ghirbal. Install the same one everywhere.")
    if task.folder and not task.folder.load(MANIFEST):
        raise GhirbalError(f"{task.folder.location}: {node} does not see this folder. {_SHARE}")
    if unseen := next((one for one in shards if isinstance(one, Shard) and not _sees(one)), None):
        raise GhirbalError(f"{unseen}: {node} does not see this file, or sees another. {_SHARE}")
    try:
        return [task(shard, threads) for shard in shards]
    except GhirbalError as error:
        raise GhirbalError(f"{error} (on {node})") from None


def _sees(shard: Shard) -> bool:
    """Otherwise the file would be reported as unreadable, and the user sent to look for a fault in it."""
    with suppress(OSError), shard.source.location.open() as file:
        return file.seek(0, io.SEEK_END) == shard.source.size or shard.span == WHOLE
    return shard.span == WHOLE
