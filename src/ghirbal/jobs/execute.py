"""What every job does round the runner: a sample or a whole run, and then the report's common fields."""

import hashlib
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any, Self, TypeVar

import ghirbal
from ghirbal.errors import GhirbalError, IncompleteWarning
from ghirbal.formats import Reading
from ghirbal.jobs.columns import names_of
from ghirbal.jobs.inputs import Needs, references, resolve, sample_for, with_pandas_index
from ghirbal.jobs.text_column import TextColumn
from ghirbal.report import card, documents, wording
from ghirbal.report.results import Result
from ghirbal.report.visible import visible
from ghirbal.run.engines import Schedule
from ghirbal.run.folder import reports_of
from ghirbal.run.inputs import Address, Addresses, Inputs, Source
from ghirbal.run.job import Job
from ghirbal.run.runner import run
from ghirbal.run.sample import Sample, run_sample
from ghirbal.run.tally import Figures, Tally, examples

R = TypeVar("R", bound=Result)
# Makes a report of a tally and of the fields that `Result` has.
Build = Callable[[Figures, dict[str, Any]], R]


@cache
def rules_version() -> str:
    """Changes with any rule, table or built-in model, so that output of other rules is never mixed in."""
    root, digest = Path(ghirbal.__file__).parent, hashlib.sha256()
    parts = ("damage", "kernels", "screen", "filter", "duplicates", "web", "site_evidence", "data/scorer")
    files = (file for part in parts for file in (root / part).rglob("*"))
    for file in sorted(files):
        if file.is_file() and "__pycache__" not in file.parts:
            digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


@dataclass(frozen=True)
class Request:
    """The options that every job takes."""

    inputs: Addresses
    output: Address | None
    schedule: Schedule
    reading: Reading
    sample: int | None
    exclude: Sequence[str]
    overwrite: bool
    progress: bool

    @classmethod
    def of(
        cls,
        inputs: Addresses,
        output: Address | None,
        *,
        sample: int | None = None,
        exclude: str | Sequence[str] | None = None,
        overwrite: bool = False,
        progress: bool = False,
        **options: Any,
    ) -> Self:
        """`options` are the fields of `Schedule`, and those of `Reading` that users set."""
        known = [*Reading().told(), *(key.name for key in fields(Schedule))]
        for name in options.keys() - known:
            raise TypeError(f"This call has no keyword {name!r}. See docs/reference/python.md.")
        reading = Reading(**{name: options.pop(name) for name in Reading().told() if name in options})
        return cls(
            inputs, output, Schedule(**options), reading, sample, names_of(exclude), overwrite, progress
        )

    def execute(
        self,
        job: Job,
        build: Build[R],
        needs: Needs,
        *,
        drops_rows: bool = False,
        against: Sequence[Source] = (),
    ) -> R:
        report = self._report(job, build, needs, drops_rows, against)
        if not report.complete:
            # A script that never looks at the report would otherwise go on with part of its corpus.
            said = [wording.unread(report), *wording.problems(report)[:1], "The report names it all."]
            warnings.warn(visible(" ".join(said)), IncompleteWarning, stacklevel=3)
        return report

    def _report(
        self, job: Job, build: Build[R], needs: Needs, drops_rows: bool, against: Sequence[Source]
    ) -> R:
        if against and self.sample is not None:
            raise GhirbalError("--against needs a whole run. Leave out --sample.")
        if self.sample is not None:
            return from_sample(
                job, sample_for(self.inputs, self.sample, self.reading, needs, self.exclude), build
            )
        if self.output is None and job.writes:
            raise GhirbalError("Name the output folder with -o DIR, or preview the run with --sample N.")
        started = perf_counter()
        inputs = resolve(self.inputs, self.reading, self.output, needs, self.exclude)
        inputs.references = list(against)
        if both := {one.location.real() for one in against} & {
            one.location.real() for one in inputs.sources * bool(against)
        }:
            raise GhirbalError(f"{min(both)} is in the input and in --against. Leave it out with --exclude.")
        with ExitStack() as held:
            return self._whole(job, build, with_pandas_index(inputs) if drops_rows else inputs, held, started)

    def references(self, against: Addresses | None, column: TextColumn) -> tuple[list[Source], TextColumn]:
        """The files of `--against`, and `column` as one that knows where each has its text."""
        if not against:
            return [], column
        sources, chosen = references(against, self.reading, column)
        return sources, replace(column, chosen=chosen)

    def _whole(self, job: Job, build: Build[R], inputs: Inputs, held: ExitStack, started: float) -> R:
        done = run(
            job,
            inputs,
            self.reading,
            self.output,
            self.schedule,
            held,
            overwrite=self.overwrite,
            show_progress=self.progress,
        )
        common = _coverage(done.tally, inputs, done.facts) | {
            "files": len(inputs.sources),
            "waiting_shards": len(done.missing),
            "output": None if self.output is None else str(self.output),
            "shards": done.shards,
            "resumed_shards": done.resumed,
            "seconds": perf_counter() - started,
        }
        report = build(done.tally.figures, common)
        if done.folder and not done.missing and not done.current_reports >= {*reports_of(rows=job.writes)}:
            kept = [
                card.Kept(path, rows, shard.source.splits, shard.facts)
                for path, (shard, rows) in sorted(done.kept_files.items())
            ]
            for name, text in documents.of_folder(report, kept, inputs.configs).items():
                if name not in done.current_reports:
                    done.folder.write(name, text.encode())
        return report


def from_sample(job: Job, sample: Sample, build: Build[R]) -> R:
    tally = run_sample(job, sample)
    described = {
        "population": sample.population,
        "population_exact": sample.exact,
        "windows": sample.windows,
        "notes": sample.notes,
        **sample.origin,
    }
    return build(
        tally.figures, _coverage(tally, sample, sample.facts) | {"files": sample.files, "sample": described}
    )


def _coverage(tally: Tally, inputs: Inputs | Sample, facts: dict[str, dict[str, Any]]) -> dict[str, Any]:
    ways: dict[tuple[tuple[str, Any], ...], list[str]] = defaultdict(list)
    for name, known in sorted(facts.items()):
        ways[tuple(known.items())].append(name)
    return {
        "read_as": [
            dict(way) | {"files": len(names), "first": names[0]} for way, names in ways.items() if way
        ],
        "skipped": inputs.skipped,
        "ignored": inputs.ignored,
        "rows": tally.rows,
        "unreadable": tally.unreadable_by_file.total(),
        "unreadable_by_file": dict(sorted(tally.unreadable_by_file.items())),
        "unreadable_files": dict(sorted(tally.unreadable_files.items())),
        "undecodable_fields": tally.figures.get("undecodable_fields", 0),
        "damaged_headers": dict(sorted(tally.figures.get("damaged_headers", {}).items())),
        "unexamined": sorted(tally.figures.get("unexamined", {})),
        "problems": examples(tally.figures.get("problems", [])),
    }
