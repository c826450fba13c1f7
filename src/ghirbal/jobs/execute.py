"""What every job does round the runner: a sample or a whole run, and then the report's common fields."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any, TypeVar

import ghirbal
from ghirbal.errors import GhirbalError
from ghirbal.report import documents
from ghirbal.report.results import Result
from ghirbal.run.engines import Schedule
from ghirbal.run.inputs import Address, Addresses, resolve
from ghirbal.run.job import Job
from ghirbal.run.runner import run
from ghirbal.run.sample import Sample, run_sample, sample_for
from ghirbal.run.tally import Tally, examples

R = TypeVar("R", bound=Result)
# Makes a report of a tally and of the fields that `Result` has.
Build = Callable[[Tally, dict[str, Any]], R]


@cache
def rules_version() -> str:
    """Changes with any rule, table or built-in model, so that output of other rules is never mixed in."""
    root, digest = Path(ghirbal.__file__).parent, hashlib.sha256()
    files = (file for part in ("damage", "filter", "mt") for file in (root / part).rglob("*"))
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
    sample: int | None = None
    encoding: str | None = None
    overwrite: bool = False
    progress: bool = False

    def execute(self, job: Job, build: Build[R]) -> R:
        if self.sample is not None:
            return from_sample(job, sample_for(self.inputs, self.sample, self.encoding), build)
        if self.output is None and job.writes:
            raise GhirbalError("Name the output folder with -o DIR, or preview the run with --sample N.")
        started = perf_counter()
        inputs = resolve(self.inputs, self.encoding)
        done = run(
            job, inputs, self.output, self.schedule, overwrite=self.overwrite, show_progress=self.progress
        )
        common = _coverage(done.tally) | {
            "files": done.files,
            "skipped": done.skipped,
            "waiting_shards": done.waiting,
            "output": None if self.output is None else str(self.output),
            "shards": done.shards,
            "resumed_shards": done.resumed,
            "seconds": perf_counter() - started,
        }
        report = build(done.tally, common)
        if done.folder and not done.waiting:
            for name, text in documents.of_folder(report, done.kept_files).items():
                if name not in done.standing:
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
        tally, _coverage(tally) | {"files": sample.files, "skipped": sample.skipped, "sample": described}
    )


def _coverage(tally: Tally) -> dict[str, Any]:
    return {
        "rows": tally.get("rows", 0),
        "unreadable": tally.get("unreadable", 0),
        "unreadable_by_file": dict(sorted(tally.get("unreadable_by_file", {}).items())),
        "unreadable_files": dict(sorted(tally.get("unreadable_files", {}).items())),
        "undecodable_fields": tally.get("undecodable_fields", 0),
        "unexamined": sorted(tally.get("unexamined", {})),
        "problems": examples(tally.get("problems", [])),
    }
