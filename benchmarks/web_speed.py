"""Time `clean --preset web` on one core, and see its memory grow: `python benchmarks/web_speed.py FOLDER`.

The crawl is the corpus's native documents, each in the furniture of a reference page, on 2,000 sites.
"""

import argparse
import random
import sys
import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import web_pages as pages
from common import PEER_SHARE, best_of, ghirbal, timed


def crawl(folder, megabytes, wrap=True):
    """Rows up to that much text. Once the documents run out, new ones are made of their sources' lines."""
    chance, left = random.Random(0), megabytes * 1e6
    frames = [list(filter(pages.has_title, site)) for site in pages.labelled(folder).values()]
    frames = list(filter(None, frames))
    sources = [found for source, found in pages.documents(folder).items() if source in pages.native(folder)]
    documents = [(document, found) for found in sources for document in found]
    chance.shuffle(documents)
    for number in count():
        site, (document, source) = chance.randrange(2000), documents[number % len(documents)]
        if number >= len(documents):
            document = [chance.choice(chance.choice(source)) for _ in document]
        if wrap:
            frame = chance.choice(frames[site % len(frames)])
            document = pages.wrapped(frame, *pages.titled(document, chance))
        text = "\n".join(line.text for line in document)
        yield {"id": str(number), "url": f"https://www.site{site}.com/news/{number}", "text": text}
        if (left := left - len(text.encode())) <= 0:
            return


def saved(folder, rows):
    folder.mkdir()
    pq.write_table(
        pa.Table.from_pylist(list(rows)), folder / "0.parquet", compression="zstd", row_group_size=10_000
    )
    return folder


def speed(args, work):
    out, peers = work / "out", [sys.executable, Path(__file__).with_name("peers.py")]
    for kind, wrap in (("Whole pages", True), ("Extracted documents", False)):
        large = saved(work / kind, crawl(args.folder, args.megabytes, wrap))
        runs = {"pyarrow read and write": ([*peers, "parquet_copy", large, out], 1)}
        for preset in ("default", "web"):
            runs[f"clean --preset {preset}"] = ghirbal("clean", large, "-o", out, "--preset", preset), 1
        if wrap and not args.no_peer:
            small = saved(work / "small", crawl(args.folder, args.megabytes * PEER_SHARE))
            runs["datatrove, FineWeb-2 filters and MinHash"] = (
                [*peers, "datatrove_web", small, out],
                PEER_SHARE,
            )
        best = best_of(
            {name: partial(timed, command, busy=True) for name, (command, _) in runs.items()},
            args.repeats,
            out,
        )
        for name, (seconds, peak) in best.items():
            seconds /= runs[name][1]
            ratio = seconds / best["pyarrow read and write"].seconds
            print(f"| {kind} | {name} | {args.megabytes / seconds:.1f} MB/s | {ratio:.2f}x | {peak:.0f} MB |")


def memory(args, work):
    """Short pages, so that there are many."""
    for name, address in (("One site", "https://example.com/{}"), ("A site each", "https://site{}.com/a")):
        source = work / f"{name}.parquet"
        with pq.ParquetWriter(source, pa.schema({"url": pa.string(), "text": pa.string()})) as writer:
            for start in range(0, args.pages, 100_000):
                numbers = range(start, min(start + 100_000, args.pages))
                texts = [
                    f"الرئيسية\nاتصل بنا\nهذا هو الخبر رقم {n:x} وقد نشر في الصحيفة.\nحقوق النشر"
                    for n in numbers
                ]
                writer.write_table(pa.table({"url": list(map(address.format, numbers)), "text": texts}))
        settings = ["--set", "remove_boilerplate=true", "--set", "min_words=3"]
        seconds, peak = timed(ghirbal("clean", source, "-o", work / name, *settings))
        print(f"| {name} | {args.pages:,} pages | {seconds:.1f} s | {peak:.0f} MB |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="as for build_boilerplate.py")
    parser.add_argument("--only", nargs="+", default=["speed", "memory"], choices=["speed", "memory"])
    parser.add_argument("--megabytes", type=float, default=400)
    parser.add_argument("--pages", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-peer", action="store_true", help="leave out datatrove")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for measure in args.only:
            globals()[measure](args, Path(folder))
