"""Shards in forked workers, which start at once, with the kernels already loaded.

Each worker has a pipe of its own. With the one queue of `ProcessPoolExecutor`, a worker that ends in the
middle of sending a receipt leaves the parent waiting for the rest for ever.
"""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from multiprocessing.connection import Connection, wait
from typing import Any, cast

import cloudpickle

from ghirbal.errors import GhirbalError
from ghirbal.run.folder import Receipt
from ghirbal.run.task import Advance, Task, Unit

# A shard, and the threads that it may use.
Call = tuple[Unit, int]


def run_forked(task: Task[Any], calls: Sequence[Call], advance: Advance, workers: int) -> Iterator[Receipt]:
    with ExitStack() as stack:
        for message in _messages(_start(task, calls, workers, stack), len(calls)):
            if isinstance(message, Exception):
                raise message
            if isinstance(message, int):
                advance(message)
            else:
                yield message


def _start(task: Task[Any], calls: Sequence[Call], workers: int, stack: ExitStack) -> list[Connection]:
    """The workers end when `stack` closes, or this process does."""
    context, pipes = multiprocessing.get_context("fork"), []
    lifeline = context.Pipe(duplex=False)
    for end in lifeline:
        stack.enter_context(end)
    # Ctrl-C goes to the whole group, and is for the parent alone. The workers inherit this mask.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        for _ in range(workers):
            ours, theirs = context.Pipe()
            pipes.append(stack.enter_context(ours))
            with theirs:
                worker = context.Process(target=_work, args=(task, calls, theirs, lifeline))
                worker.start()
            stack.callback(worker.join)
            stack.callback(worker.kill)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return pipes


def _messages(pipes: list[Connection], calls: int) -> Iterator[Receipt | int | Exception]:
    """Hand out the calls by number, and pass on what comes back: receipts, bytes done, or a fault."""
    waiting = iter(range(calls))

    def feed(pipe: Connection) -> None:
        if (index := next(waiting, None)) is not None:
            pipe.send(index)

    try:
        # A second call keeps a worker busy while its receipt is added up. Of few, it may leave one idle.
        for pipe in pipes * (2 if calls > 8 * len(pipes) else 1):
            feed(pipe)
        while calls:
            for pipe in cast(list[Connection], wait(pipes)):
                if isinstance(message := pipe.recv(), Receipt):
                    feed(pipe)
                    calls -= 1
                yield message
    except (EOFError, OSError) as error:
        raise GhirbalError(
            "A worker was killed, most likely for want of memory. Run it again with fewer --jobs."
        ) from error


def _work(
    task: Task[Any], calls: Sequence[Call], pipe: Connection, lifeline: tuple[Connection, Connection]
) -> None:
    def end_with_parent() -> None:
        lifeline[0].poll(None)
        os._exit(1)

    lifeline[1].close()
    threading.Thread(target=end_with_parent, daemon=True).start()
    # A store's connections cannot cross a fork. Unpickled, its client makes new ones. A user's rule may be a
    # lambda, which `pickle` cannot write.
    task = pickle.loads(cloudpickle.dumps(task))
    while True:
        try:
            pipe.send(task(*pickle.loads(pickle.dumps(calls[pipe.recv()])), pipe.send))
        except Exception as error:
            if not isinstance(error, GhirbalError):
                error.add_note(f"In a worker:\n{traceback.format_exc()}")
            pipe.send(error)
