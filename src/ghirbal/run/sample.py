"""Run a job on windows of rows spread evenly over the whole input."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from ghirbal.errors import UnreadableError
from ghirbal.formats.base import Block, Columns, Unreadable, Window
from ghirbal.run.inputs import Inputs, Source
from ghirbal.run.job import Job, Piece
from ghirbal.run.rows import Placed
from ghirbal.run.shard import count, until_fault
from ghirbal.run.stages import in_memory
from ghirbal.run.storage import overlapped
from ghirbal.run.tally import Tally

# Neighbouring rows are alike, so many small windows say more than a few large ones. Over a network each
# window costs a request and at least a page.
_WINDOWS = 100
REMOTE_WINDOWS = 10
_WINDOW_ROWS = 1000
# Only Parquet says how many rows it has. Up to this size the others are read through to count,
# which takes a few seconds at most.
_SCAN_BYTES = 1 << 30
_REMOTE_SCAN_BYTES = 32 << 20


@dataclass
class Sample:
    """Pieces to read, and what they stand for. The other fields are final once `pieces` has run out."""

    pieces: Iterable[Piece] = ()
    columns: dict[str, Columns] = field(default_factory=dict)
    files: int = 0
    skipped: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    facts: dict[str, dict[str, Any]] = field(default_factory=dict)  # how each file was read
    sources: dict[str, Source] = field(default_factory=dict)  # where the rows come from files
    origin: dict[str, Any] = field(default_factory=dict)  # such as the revision read
    population: int = 0
    exact: bool = True  # whether `population` was counted
    windows: int = 0
    notes: list[str] = field(default_factory=list)  # each says how the sample falls short of the whole


def spread(population: int, rows: int, windows: int) -> list[Window]:
    """`rows` rows in about `windows` windows, each in the middle of its share of the population."""
    if rows >= population:
        return [Window(0, population)] if population else []
    windows = min(rows, max(windows, rows // _WINDOW_ROWS))
    gap = population - rows
    return [
        Window(
            rows * index // windows + gap * (2 * index + 1) // (2 * windows),
            rows * (index + 1) // windows - rows * index // windows,
        )
        for index in range(windows)
    ]


def sample_of(inputs: Inputs, rows: int, remote_windows: int = REMOTE_WINDOWS) -> Sample:
    sources = inputs.sources
    sample = Sample(files=len(sources), skipped=inputs.skipped, ignored=inputs.ignored)
    sample.sources = {source.name: source for source in sources}
    local = all(source.location.local for source in sources)
    uncounted = sum(source.size for source in sources if source.format != "parquet")
    scan = uncounted <= (_SCAN_BYTES if local else _REMOTE_SCAN_BYTES)

    def look(source: Source) -> tuple[Columns, tuple[int, bool], list[Piece]]:
        try:
            with source.open() as reader:
                sample.facts[source.name] = source.facts(reader)
                return reader.columns(), reader.count(scan=scan), []
        except UnreadableError as error:
            return {}, (0, True), [(source.name, {}, Unreadable("", str(error), 0))]

    counts: list[tuple[int, bool]] = []
    faults: list[Piece] = []
    for source, (columns, counted, fault) in zip(
        sources, overlapped(look, sources, local=local), strict=True
    ):
        if columns:
            sample.columns[source.name] = columns
        counts.append(counted)
        faults += fault
    starts = [0, *accumulate(number for number, _ in counts)]
    sample.population, sample.exact = starts[-1], all(exact for _, exact in counts)
    windows = spread(sample.population, rows, _WINDOWS if local else remote_windows)
    sample.windows = len(windows)

    def pieces() -> Iterator[Piece]:
        yield from faults
        for source, start, (number, exact) in zip(sources, starts, counts, strict=False):
            if inside := _inside(windows, start, number):
                for block in until_fault(_read(source, inside, number, exact, sample.notes)):
                    yield source.name, sample.columns.get(source.name, {}), block

    sample.pieces = pieces()
    return sample


def _inside(windows: Sequence[Window], start: int, rows: int) -> list[Window]:
    clipped = ((max(window.start - start, 0), min(sum(window) - start, rows)) for window in windows)
    return [Window(first, stop - first) for first, stop in clipped if first < stop]


def _read(
    source: Source, windows: Sequence[Window], rows: int, exact: bool, notes: list[str]
) -> Iterator[Block | Unreadable]:
    with source.open() as reader:
        if not source.location.local and (source.format == "parquet" or not exact):
            moved = reader.nearby(windows)
            if moved is None:
                notes.append(
                    f"{source.name} cannot be read from the middle, so its sample is from its start."
                )
            windows = moved or [Window(0, sum(window.rows for window in windows))]
        yield from reader.sample(windows, rows=rows, exact=exact)


def run_sample(job: Job, sample: Sample) -> Tally:
    def head(name: str) -> list[Block]:
        if name in sample.sources:  # The rows that a whole run would look at.
            return sample.sources[name].head()
        sample.pieces = list(sample.pieces)
        return [
            block for file, _, block in sample.pieces if file == name and not isinstance(block, Unreadable)
        ]

    job, tally = job.fitted(sample.columns, head), Tally()
    names: list[str] = []

    def placed() -> Iterator[Placed]:
        for name, columns, block in sample.pieces:
            if isinstance(block, Unreadable):
                count(tally, name, block, [0, len(names)])
            else:
                names.append(name)  # Windows may lack their rows' numbers, so each counts as a file.
                yield Placed(block, columns, names, [len(names) - 1])

    for block in in_memory(stages, list(placed())) if (stages := job.stages()) else placed():
        count(tally, block.name, job.process(block), [0, block.files[0]])
    return tally
