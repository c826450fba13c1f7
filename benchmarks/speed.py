"""Time ghirbal beside a plain copy and beside its peers, on any corpus: `python benchmarks/speed.py CORPUS`.

Every figure is the processor time of a whole process on one core, the best of `--repeats` runs in turn.

The rules remember words and short pieces of damaged lines, so inputs that are wholly damaged repeat nothing.
The large input repeats the corpus, with its own damage. Other documents are damaged anew in each copy, until
one in a hundred has damage.
"""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

import pyarrow as pa
from common import PEER_SHARE, best_of, build, ghirbal, shuffled, texts_of, timed
from shapes import by_line, drawn, now_and_then

from ghirbal.screen import examine

DAMAGED_DOCUMENTS = 0.01


def megabytes_of(texts):
    return sum(len(text.encode()) for text in texts) / 1e6


def contests(texts, size, work, peer_python, pages):
    """For each contest, a way to get its entrants: (name, command, megabytes). The first is the yardstick."""
    out, small = work / "out", size * PEER_SHARE
    damaged = len(examine(pa.array(texts, pa.large_string())).found) / len(texts)

    def data(name, megabytes, files=6, suffix=".parquet"):
        folder, edit = work / name, now_and_then(DAMAGED_DOCUMENTS - damaged)
        return folder if folder.exists() else build(folder, texts, megabytes, files, suffix, edit)

    def script(name, folder, python=sys.executable):
        return [python, Path(__file__).with_name("peers.py"), name, folder, out]

    def cleans(folder):
        presets = ("default", "aramix")
        return [
            (f"clean, {name}", ghirbal("clean", folder, "-o", out, "--preset", name), size)
            for name in presets
        ]

    def parquet():
        folder = data("parquet", size)
        return [("pyarrow read and write", script("parquet_copy", folder), size), *cleans(folder)]

    def jsonl():
        folder = data("jsonl", size, suffix=".jsonl")
        return [("orjson parse and write", script("orjson_copy", folder), size), *cleans(folder)]

    def csv():
        folder = data("csv", size, suffix=".csv")
        return [("pyarrow read and write", script("csv_copy", folder), size), *cleans(folder)]

    def datatrove():
        peer = script("datatrove", data("small", small, 1), peer_python)
        return [*cleans(data("parquet", size))[:1], ("datatrove, FineWeb-2 filters", peer, small)]

    def audit():
        folder = data("parquet", size)
        return [
            ("audit", ghirbal("audit", folder), size),
            (
                "arabic-lint scan_text",
                script("arabic_lint", data("medium", 5 * small, 1), peer_python),
                5 * small,
            ),
            ("pyarrow read", script("parquet_read", folder), size),
        ]

    def repairs(name, broken):
        whole = megabytes_of(broken)
        folder, share = build(work / name, broken, whole, 1), min(whole, small / 2)
        peer = script("arafix", build(work / f"{name}-small", broken, share, 1), peer_python)
        return [
            ("repair", ghirbal("repair", folder, "-o", out), whole),
            ("ghirbal.repair(text)", script("ghirbal_repair", folder), whole),
            ("arafix fix", peer, share),
        ]

    def repair():
        sound = [row["text"] for row in shuffled(texts, min(3 * small, megabytes_of(texts)))]
        return repairs("shaped", by_line(drawn, sound))

    def pdf():
        return repairs("pdf", pages)

    def library():
        folder, medium = data("parquet", size), data("medium", 5 * small, 1)
        return [
            ("pyarrow read", script("parquet_read", folder), size),
            ("ghirbal.sift(batch)", script("ghirbal_sift", folder), size),
            ("ghirbal.judge(text)", script("ghirbal_judge", medium), 5 * small),
            ("ghirbal.repair(text), clean text", script("ghirbal_repair", medium), 5 * small),
        ]

    def lint():
        file = work / "small.txt"
        file.write_text(texts[0][:1000], encoding="utf-8")
        peer = [Path(peer_python).with_name("arabic-lint"), file]
        return [("arabic-lint, one small file", peer, 0.002), ("lint", ghirbal("lint", file), 0.002)]

    runs = (parquet, jsonl, csv, datatrove, audit, repair, *[pdf] * bool(pages), library, lint)
    return {run.__name__: run for run in runs}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+", help="anything that `ghirbal clean` reads")
    parser.add_argument("--column", default="text")
    parser.add_argument(
        "--megabytes", type=float, default=400, help="of text; the corpus is repeated to fill it"
    )
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--only", nargs="+", help="parquet, jsonl, csv, datatrove, audit, repair, pdf, library or lint"
    )
    parser.add_argument(
        "--pdf", nargs="+", help="text that was extracted from PDFs, for a contest of its own"
    )
    parser.add_argument("--peer-python", default=sys.executable, help="where the `bench` extra is installed")
    args = parser.parse_args()
    texts = texts_of(args.corpus, args.column)
    pages = texts_of(args.pdf, args.column) if args.pdf else []
    print("| Contest | Run | MB | Seconds | MB/s | Time per MB | Peak memory, MB |")
    print("|---|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        for job in ("clean", "audit"):  # The first compile is not what is measured.
            timed(ghirbal(job, build(work / job, texts, 0.5, 1), "-o", work / f"{job}-out"))
        for contest, prepare in contests(texts, args.megabytes, work, args.peer_python, pages).items():
            if args.only and contest not in args.only:
                continue
            entrants = prepare()
            runs = {name: partial(timed, command, busy=True) for name, command, _ in entrants}
            best = best_of(runs, args.repeats, work / "out")
            yardstick = best[entrants[0][0]].seconds / entrants[0][2]
            for name, _, megabytes in entrants:
                seconds, peak = best[name]
                figures = (
                    f"{seconds:.2f} | {megabytes / seconds:.1f} | {seconds / megabytes / yardstick:.2f}x"
                )
                print(f"| {contest} | {name} | {megabytes:.3g} | {figures} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
