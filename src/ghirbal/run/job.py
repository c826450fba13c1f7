"""What the runner asks of a job. It knows no more of the rules than this."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

from ghirbal.corpus.stage import Stage
from ghirbal.formats.base import Batch, Block, Columns, Unreadable
from ghirbal.run.rows import Placed
from ghirbal.run.tally import Figures, Tally

# Rows of one file, with its name and columns.
Piece = tuple[str, Columns, Block | Unreadable]
# Some rows of the file with this name, read when asked for.
Head = Callable[[str], list[Block]]


@dataclass(frozen=True)
class Outcome:
    batch: Batch
    figures: Figures
    kept: int = 0
    # "kept" and "dropped", each from `batch.select`.
    chunks: dict[str, Any] = field(default_factory=dict)
    # The lines for "changes" and "duplicates". Each starts with the `place` of its row.
    lists: dict[str, list[dict[str, Any]]] = field(default_factory=dict)

    def tally(self) -> Tally:
        return Tally(len(self.batch.rows), self.kept, figures=self.figures)


class Job(Protocol):
    """Picklable, and safe to call from several threads."""

    @property
    def writes(self) -> bool:
        """Whether outcomes hold rows to write."""

    @property
    def heavy(self) -> bool:
        """Whether it runs a neural model, which takes a GPU or every core for itself."""

    def identity(self) -> dict[str, Any]:
        """All that decides the output, apart from the input. Runs that differ in it are never mixed."""

    def fitted(self, columns: Mapping[str, Columns], head: Head) -> Self:
        """The job for these files. It refuses, before the first row, those whose columns will not do."""

    def prepare(self, previews: Iterator[list[Piece]]) -> None:
        """Called once before workers start, who inherit what it loads. It may refuse the input.

        The first preview is cheap. The next is a sample of the whole input, and is read only if asked for.
        """

    def stages(self) -> Sequence[Stage]:
        """What must be known of the whole corpus before a row is decided, in order."""

    def process(self, block: Placed) -> Outcome: ...
