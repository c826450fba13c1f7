"""Measure how ghirbal scales, on any corpus: `python benchmarks/scale.py CORPUS`. Needs Linux and two cores.

Times are the best of `--repeats` runs that take turns, and are of whole processes. Only Ray's contest times
the call of `clean`, on either engine: starting the cluster is left out, and starting its workers is not.
"""

import argparse
import sys
import tempfile
from functools import cached_property
from pathlib import Path

from common import PEER_SHARE, Timing, best_of, build, ghirbal, texts_of, timed

SMALL_FILE_MB = 0.05
# Large inputs are made of links to this many files, which spares building them.
DISTINCT_FILES = 8

CALL = """
import sys, time
from contextlib import nullcontext
import ghirbal
from ghirbal.run.ray_session import session
source, output, engine, figure = sys.argv[1:]
with session("local", 2) if engine == "ray" else nullcontext():
    started = time.perf_counter()
    ghirbal.clean(source, output, engine=engine, jobs=2)
    open(figure, "w").write(str(time.perf_counter() - started))
"""
PIPELINE = """
import sys
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import ParquetReader
from datatrove.pipeline.writers import ParquetWriter
source, output, whose, benchmarks = sys.argv[1:]
if whose == "ghirbal":
    from ghirbal.integrations.datatrove import GhirbalFilter, GhirbalRepair
    steps = [GhirbalRepair(), GhirbalFilter()]
else:
    sys.path.append(benchmarks)
    from common import fineweb2_filters
    steps = fineweb2_filters()
steps = [ParquetReader(source), *steps, ParquetWriter(output, compression="zstd")]
LocalPipelineExecutor(steps, logging_dir=f"{output}/logs").run()
"""


class Contests:
    """Each gives its entrants: (name, a function that times one run, megabytes), yardstick first."""

    names = ("files", "parquet", "jsonl", "ray", "volume", "small", "resume", "datatrove")

    def __init__(self, texts, work, args):
        self.texts, self.work, self.args = texts, work, args
        self.size, self.out = args.megabytes, work / "out"

    def files(self):
        return self._workers("16 files", self._many)

    def parquet(self):
        return self._workers("one Parquet file", build(self.work / "parquet", self.texts, self.size, 1))

    def jsonl(self):
        return self._workers(
            "one JSON Lines file", build(self.work / "jsonl", self.texts, self.size, 1, ".jsonl")
        )

    def ray(self):
        def call(engine):
            figure = self.work / "seconds"
            peak = timed([sys.executable, "-c", CALL, source, self.out, engine, figure], 2).peak_mb
            return Timing(float(figure.read_text()), peak)

        source = self._linked("ray", self._many, 64)
        return [(name, lambda name=name: call(name), 4 * self.size) for name in ("local", "ray")]

    def volume(self):
        each = self.args.gigabytes * 1000 / 100
        originals = build(self.work / "volume", self.texts, each * DISTINCT_FILES, DISTINCT_FILES)
        return self._growing("volume", originals, 100, each)

    def small(self):
        return self._growing("small", self._small, self.args.files, SMALL_FILE_MB)

    def resume(self):
        source, shards = self._linked("resume", self._small, self.args.shards), self.args.shards
        again = ghirbal("clean", source, "-o", self.work / "finished")
        timed(again, 2)
        return [(f"{shards:,} finished shards", lambda: timed(again, 2), shards * SMALL_FILE_MB)]

    def datatrove(self):
        def run(python, source, whose):
            return lambda: timed([python, "-c", PIPELINE, source, self.out, whose, Path(__file__).parent])

        share = self.size * PEER_SHARE
        theirs = run(self.args.peer_python, build(self.work / "share", self.texts, share, 1), "fineweb2")
        ours = run(sys.executable, self._many, "ghirbal")
        return [("FineWeb-2's Arabic filters", theirs, share), ("repair and filter steps", ours, self.size)]

    @cached_property
    def _many(self):
        return build(self.work / "many", self.texts, self.size, 16)

    @cached_property
    def _small(self):
        return build(self.work / "small", self.texts, 100 * SMALL_FILE_MB, 100)

    def _clean(self, source, jobs):
        return lambda: timed(ghirbal("clean", source, "-o", self.out, "--jobs", jobs), jobs)

    def _workers(self, name, source):
        return [(f"{name}, --jobs {jobs}", self._clean(source, jobs), self.size) for jobs in (1, 2)]

    def _growing(self, name, originals, files, each):
        """A tenth, then the whole: time in proportion keeps the rate, and flat memory keeps the peak."""
        return [
            (f"{count:,} files", self._clean(self._linked(name, originals, count), 2), count * each)
            for count in (files // 10, files)
        ]

    def _linked(self, name, originals, count):
        folder, files = self.work / f"{name}-{count}", sorted(originals.iterdir())
        folder.mkdir()
        for index in range(count):
            (folder / f"{index:05}.parquet").hardlink_to(files[index % len(files)])
        return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+", help="anything that `ghirbal clean` reads")
    parser.add_argument("--column", default="text")
    parser.add_argument(
        "--megabytes", type=float, default=1000, help="of text for the ratios; Ray gets 4 times"
    )
    parser.add_argument("--gigabytes", type=float, default=10, help="of text for `volume`")
    parser.add_argument("--files", type=int, default=10_000, help="for `small`")
    parser.add_argument("--shards", type=int, default=1000, help="for `resume`")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=Contests.names, default=Contests.names)
    parser.add_argument("--peer-python", default=sys.executable, help="where the `bench` extra is installed")
    args = parser.parse_args()
    print("| Contest | Run | MB | Seconds | MB/s | Speed | Peak memory of a process, MB |")
    print("|---|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        contests = Contests(texts_of(args.corpus, args.column), Path(folder), args)
        for job in ("clean", "repair"):  # The first compile is not what is measured.
            timed(
                ghirbal(job, build(Path(folder, job), contests.texts, 0.5, 1), "-o", Path(folder, f"{job}ed"))
            )
        for contest in args.only:
            entrants = getattr(contests, contest)()
            best = best_of({name: run for name, run, _ in entrants}, args.repeats, contests.out)
            rates = {name: megabytes / best[name].seconds for name, _, megabytes in entrants}
            for name, _, megabytes in entrants:
                (seconds, peak), speed = best[name], rates[name] / rates[entrants[0][0]]
                figures = f"{megabytes:g} | {seconds:.2f} | {rates[name]:.1f} | {speed:.2f}x | {peak:.0f}"
                print(f"| {contest} | {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
