"""`mt train`, `evaluate` and `score`, `survey` and `lint`, each on a small input and a large one.

python benchmarks/commands.py CORPUS [--only mt survey lint] [--copies 3] [--datasets 300] [--tree FOLDER]

CORPUS is labelled, in the layout of the reference corpus. The survey asks the loopback Hub of the tests, with
no limit on its rate. Times are processor seconds of the whole process, on one core.
"""

import argparse
import gzip
import os
import random
import sys
import tempfile
from pathlib import Path

import orjson
import pyarrow as pa
import pyarrow.parquet as pq
import pygments
from common import ghirbal, timed

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support.hub import Dataset, parquet, serving

# As in a crawl, where most sites have a few pages.
PAGES_A_SITE = 20
ROWS_A_DATASET = 2000


def rows_of(corpus):
    files = (gzip.decompress(path.read_bytes()) for path in sorted(corpus.glob("*.jsonl.gz")))
    rows = [orjson.loads(line) for file in files for line in file.splitlines()]
    return random.Random(0).sample(rows, len(rows))


def show(name, what, megabytes, *arguments):
    seconds, peak = timed(ghirbal(*arguments), busy=True)
    print(
        f"{name}, {what}: {seconds:.2f} s, {megabytes / seconds:.1f} MB/s, {peak:.0f} MB at most", flush=True
    )


def megabytes_of(rows):
    return sum(len(row["text"].encode()) for row in rows) / 1e6


def labelled(rows, copies):
    """Each copy has its words rotated, since training drops a text that is repeated."""
    ordered = sorted(rows, key=lambda row: row["source"])
    for copy in range(copies):
        for number, row in enumerate(ordered):
            words = row["text"].split(" ")
            yield {
                "text": " ".join(words[copy:] + words[:copy]),
                "url": f"https://site{copy}-{number // PAGES_A_SITE}.example/{number}",
                **{name: row.get(name) for name in ("label", "source", "genre", "system")},
            }


def mt(rows, folder, args):
    for size, some in ("small", labelled(rows[:1000], 1)), ("large", labelled(rows, args.copies)):
        some, source = list(some), folder / f"{size}.parquet"
        pq.write_table(pa.Table.from_pylist(some), source, compression="zstd", row_group_size=10_000)
        about = f"{len(some):,} documents, {megabytes_of(some):.0f} MB", megabytes_of(some)
        show("mt train", *about, "mt", "train", source, "-o", folder / f"{size}-scorer")
        show("mt evaluate", *about, "mt", "evaluate", source)
        show("mt score", *about, "mt", "score", source, "-o", folder / f"{size}-scores")


def survey(rows, folder, args):
    """Two datasets in three come from the viewer, and the third from its Parquet file."""
    chance = random.Random(0)
    for count in 3, args.datasets:
        with serving() as hub:
            os.environ.update(hub.environment(folder / f"home{count}"))
            for number in range(count):
                some = [{"text": row["text"]} for row in chance.choices(rows, k=ROWS_A_DATASET)]
                hub.datasets[f"o/{number}"] = (
                    Dataset({("default", "train"): some})
                    if number % 3 < 2
                    else Dataset(
                        files={"train.parquet": parquet(some)}, viewer_error=(500, "UnexpectedError")
                    )
                )
            sampled = megabytes_of(rows) / len(rows) * 1000 * count
            show(
                "survey", f"{count:,} datasets of 1,000 sampled rows", sampled, "survey", "--rate", 1_000_000
            )


def lint(rows, folder, args):
    def tree(name, files):
        (folder / name).mkdir()
        for file, text in files:
            (folder / name / file).write_text(text, "utf-8")
        return folder / name

    texts = [row["text"] for row in rows[:3000]]
    lines = iter([line for text in texts for line in text.splitlines()])
    catalogues = (orjson.dumps({f"key{n}": line for n, line in zip(range(100), lines)}) for _ in range(200))  # noqa: B905
    for name, path in {
        "one small file": tree("small", [("ar.md", texts[0][:1000])]),
        "Arabic documents": tree("documents", ((f"{n}.md", text) for n, text in enumerate(texts))),
        "Arabic catalogues": tree(
            "locales", ((f"{n}.json", one.decode()) for n, one in enumerate(catalogues))
        ),
        "a tree of source code": args.tree,
    }.items():
        files = [one for one in path.rglob("*") if one.is_file() and one.suffix not in (".pyc", ".so", ".a")]
        size = sum(file.stat().st_size for file in files) / 1e6
        show("lint", f"{name} ({len(files):,} files, {size:.1f} MB)", size, "lint", path, "-q")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="+", default=["mt", "survey", "lint"])
    parser.add_argument("--copies", type=int, default=3, help="of the corpus, in the large input of `mt`")
    parser.add_argument("--datasets", type=int, default=300)
    parser.add_argument(
        "--tree",
        type=Path,
        default=Path(pygments.__file__).parent,
        help="source code to lint (default: Pygments)",
    )
    args = parser.parse_args()
    corpus = rows_of(args.corpus)
    for case in mt, survey, lint:
        if case.__name__ in args.only:
            with tempfile.TemporaryDirectory() as scratch:
                case(corpus, Path(scratch), args)
