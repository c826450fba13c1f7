"""Time every command and call on each shape of text, in each format: `python benchmarks/wide.py CORPUS`.

A cell is processor time a byte, as a multiple of that for ordinary text in the same row. Start-up is left out
of these, and has a table of its own.
"""

import argparse
import gc
import os
import shutil
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path

import pyarrow as pa
from common import ghirbal as command
from common import texts_of, timed
from shapes import DAMAGED, DAMAGED_SHARE, FORMATS, drawn, held, shapes, up_to

import ghirbal
from ghirbal.cli.main import main as cli

# Each input is timed again at this share of its size, to see whether time grows faster than size.
_SMALLER = 1 / 4
# Calls on one string get this share of the input.
_SLOW_SHARE = 1 / 8


def seconds(work):
    """In a child, so that no run inherits another's caches or garbage."""
    reading, writing = os.pipe()
    gc.freeze()  # Or the child's collector would walk all the texts that this process holds.
    if not os.fork():
        try:
            started = time.process_time()
            work()
            os.write(writing, str(time.process_time() - started).encode())
        finally:
            os._exit(0)
    os.close(writing)
    os.wait()
    with os.fdopen(reading) as result:
        return float(result.read() or "nan")


def run(*arguments):
    with Path(os.devnull).open("w") as nothing, redirect_stdout(nothing), redirect_stderr(nothing):
        if cli(list(map(str, arguments))) == 2:
            raise SystemExit(f"ghirbal {' '.join(map(str, arguments))} failed")


def commands(name, source, out, tokenizer):
    """What reads this format. The commands that are not about files are timed on one of them."""
    given = [source, *["--lines"] * (name == "Text lines"), "--jobs", 1]
    yield "audit", ("audit", *given)
    yield "repair", ("repair", *given, "-o", out)
    yield "clean", ("clean", *given, "-o", out, "--set", "min_words=0")
    if name == "Parquet":
        yield "mt score", ("mt", "score", *given, "-o", out)
        yield "tokens", ("tokens", *given, "--tokenizer", tokenizer)
    if name == "Text lines":
        yield "lint", ("lint", source, "--jobs", 1)


def trials(texts, work, formats, tokenizer):
    """Each row of the table, with its work on `texts` and the bytes that it covers."""
    for name in formats:
        file, save = FORMATS[name]
        if some := held(name, texts):
            save(work / file, some)
            for label, arguments in commands(name, work / file, work / "out", tokenizer):
                yield (name, label), partial(run, *arguments), some
    table = pa.table({"text": texts})
    yield ("Python", "sift"), partial(ghirbal.sift, table), texts
    few = up_to(texts, table.nbytes * _SLOW_SHARE)
    for call in (ghirbal.repair, ghirbal.scan, ghirbal.judge):
        yield ("Python", call.__name__), lambda call=call: list(map(call, few)), few


def rates(texts, formats, tokenizer, repeats):
    """Seconds a megabyte, by row."""
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        for row, work, covered in trials(texts, Path(folder), formats, tokenizer):
            times = []
            while len(times) < repeats and sum(times) < 1:
                times.append(seconds(work))
                shutil.rmtree(Path(folder, "out"), ignore_errors=True)
            found[row] = min(times) / sum(len(text.encode()) for text in covered) * 1e6
    return found


def small_tokenizer(texts, path):
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers

    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.train_from_iterator(
        texts, trainers.WordPieceTrainer(special_tokens=["[UNK]"], show_progress=False)
    )
    tokenizer.save(str(path))
    return path


def one_string(text, work, formats, tokenizer, repeats):
    print("\n| One short string | Seconds, whole process | Microseconds a call after that |\n|---|--:|--:|")

    def show(label, arguments, after=""):
        times = []
        for _ in range(repeats):
            times.append(timed(arguments).seconds)
            shutil.rmtree(work / "out", ignore_errors=True)
        print(f"| {label} | {min(times):.2f} | {after} |")

    show("`explain`", command("explain", text))
    for name in formats:
        file, save = FORMATS[name]
        save(work / file, [text])
        for label, arguments in commands(name, work / file, work / "out", tokenizer):
            show(f"`{label}`, {name}", command(*arguments))
    for name, given in {"repair": text, "scan": text, "judge": text, "sift": {"text": [text]}}.items():
        call = partial(getattr(ghirbal, name), given)
        each = seconds(lambda call=call: [call() for _ in range(1000)]) * 1000
        show(
            f"`ghirbal.{name}`",
            [sys.executable, "-c", f"import ghirbal; ghirbal.{name}({given!r})"],
            f"{each:.0f}",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+", help="anything that `ghirbal clean` reads")
    parser.add_argument("--column", default="text")
    parser.add_argument("--megabytes", type=float, default=32, help="of each shape; 32 is a million labels")
    parser.add_argument("--repeats", type=int, default=3, help="of runs that take under a second")
    parser.add_argument("--formats", nargs="*", default=list(FORMATS), choices=FORMATS)
    parser.add_argument("--shapes", nargs="*", help="beside ordinary text (default: all)")
    args = parser.parse_args()
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    texts, size = texts_of(args.corpus, args.column), args.megabytes * 1e6
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        tokenizer = small_tokenizer(up_to(texts, 1e5), work / "tokenizer.json")
        short = drawn(" ".join(texts[0].split()[:5]))
        # A page of short lines reaches the kernels that one line does not.
        page = "\n".join(" ".join(up_to(texts, 1e4)).split()[:200])
        for _, warm, _ in trials([short, page], Path(tempfile.mkdtemp(dir=work)), args.formats, tokenizer):
            warm()
            shutil.rmtree(next(work.glob("*/out"), work / "none"), ignore_errors=True)
        whole, smaller = {}, {}
        for shape, make in shapes(texts, size).items():
            if (args.shapes is None or shape in ("ordinary", *args.shapes)) and (some := make()):
                full = size * (DAMAGED_SHARE if shape in DAMAGED else 1)
                whole[shape] = rates(up_to(some, full), args.formats, tokenizer, args.repeats)
                smaller[shape] = rates(up_to(some, full * _SMALLER), args.formats, tokenizer, args.repeats)
        ordinary = whole.pop("ordinary")
        print(
            f"| Input | Run | Ordinary, MB/s | {' | '.join(whole)} | Growth |",
            f"|---|---|{'--:|' * (len(whole) + 2)}",
            sep="\n",
        )
        for row, rate in ordinary.items():
            cells = [f"{shape[row] / rate:.1f}" if row in shape else "" for shape in whole.values()]
            pairs = [
                (rate, smaller["ordinary"]),
                *((one.get(row), smaller[name]) for name, one in whole.items()),
            ]
            growth = max(large / small[row] for large, small in pairs if large and row in small)
            print(f"| {row[0]} | `{row[1]}` | {1 / rate:.0f} | {' | '.join(cells)} | {growth:.1f} |")
        one_string(short, work, args.formats, tokenizer, args.repeats)


if __name__ == "__main__":
    main()
