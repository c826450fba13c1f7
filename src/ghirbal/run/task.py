"""What an engine schedules: a task, called on one unit of work at a time. Any call may be repeated."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from ghirbal.run.folder import Folder, Receipt
from ghirbal.run.job import Job
from ghirbal.run.staged import Staging
from ghirbal.run.tally import Tally

# Hears of a unit's bytes as they are done.
Advance = Callable[[int], object]


class Unit(Protocol):
    @property
    def share(self) -> int:
        """The bytes that it reads."""


U = TypeVar("U", bound=Unit)


@dataclass(frozen=True, kw_only=True)
class Task(ABC, Generic[U]):
    job: Job
    identity: dict[str, Any]
    folder: Folder | None
    run_id: str | None = None

    @property
    def heavy(self) -> bool:
        return self.job.heavy

    @abstractmethod
    def key(self, unit: U) -> str:
        """Changes with anything that decides what is written for the unit."""

    @abstractmethod
    def receipt_name(self, unit: U) -> str: ...

    @abstractmethod
    def work(self, unit: U, threads: int, advance: Advance, staging: Staging | None) -> Tally: ...

    def __call__(self, unit: U, threads: int = 1, advance: Advance = int) -> Receipt:
        """The unit's files are published first, and its receipt last."""
        if self.folder and self.job.writes:
            with self.folder.staging("shard") as folder:
                tally = self.work(unit, threads, advance, staging := Staging(folder))
                self.folder.check_held(self.run_id)  # No lock reaches other machines, or a store.
                receipt = Receipt(self.key(unit), self.folder.publish(staging.paths), tally)
        else:
            receipt = Receipt(self.key(unit), {}, self.work(unit, threads, advance, None))
        if self.folder:
            self.folder.check_held(self.run_id)
            self.folder.write_receipt(self.receipt_name(unit), receipt)
        return receipt
