"""What the speed benchmarks share: inputs of a chosen size, a timed process, and the peers' set-up."""

import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

SCORE = "mmbert_translated_score"
# The peers manage about a megabyte a second, so they get a share of the input and are compared by rate.
PEER_SHARE = 1 / 40


class Timing(NamedTuple):
    seconds: float
    peak_mb: float  # of the largest process


def texts_of(corpus, column="text"):
    from ghirbal.formats.base import Unreadable
    from ghirbal.jobs.inputs import resolve

    texts = []
    for source in resolve(corpus).sources:
        with source.open() as reader:
            for block in reader.read(media=False):
                if not isinstance(block, Unreadable):
                    texts += filter(None, block.columns({(column,): "text"}).fields[0].values.to_pylist())
    return texts


def shuffled(texts, megabytes, seed=0, edit=None):
    """Shuffled copies of `texts` as rows, up to that much UTF-8. Of the made-up scores, 3% are over 0.1.

    `edit` is given each copy of a text and the random generator.
    """
    chance, left, number = random.Random(seed), megabytes * 1e6, 0
    while True:
        for given in chance.sample(texts, len(texts)):
            text = edit(given, chance) if edit else given
            yield {"id": f"{seed}-{number}", "text": text, SCORE: chance.random() * 0.103}
            left, number = left - len(text.encode()), number + 1
            if left <= 0:
                return


def build(folder, texts, megabytes, files=6, suffix=".parquet", edit=None):
    """Files like AraMix's: zstd Parquet in groups of 10,000 rows. Or the same rows as JSON Lines or CSV."""
    import orjson
    import pyarrow as pa
    import pyarrow.parquet as pq
    from pyarrow import csv

    Path(folder).mkdir(parents=True)
    for index in range(files):
        rows = list(shuffled(texts, megabytes / files, index, edit))
        path = Path(folder, f"{index:05}{suffix}")
        if suffix == ".parquet":
            pq.write_table(pa.Table.from_pylist(rows), path, compression="zstd", row_group_size=10_000)
        elif suffix == ".csv":
            csv.write_csv(pa.Table.from_pylist(rows), path)
        else:
            path.write_bytes(b"".join(orjson.dumps(row) + b"\n" for row in rows))
    return Path(folder)


def ghirbal(*arguments):
    return [sys.executable, "-m", "ghirbal", *map(str, arguments)]


# A child's peak memory starts at its parent's, so a small process stands in between.
_MEASURE = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
elapsed, busy = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
open(sys.argv[1], "w").write(f"{elapsed} {busy} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


def timed(command, cores=1, *, busy=False):
    """The whole process, start-up included, held to that many cores. Needs Linux.

    With `busy`, the seconds are processor time, which other work on the machine disturbs less.
    """
    allowed = sorted(os.sched_getaffinity(0))[-cores:]
    with tempfile.NamedTemporaryFile("r") as figures:
        done = subprocess.run(
            [sys.executable, "-S", "-c", _MEASURE, figures.name, *map(str, command)],
            capture_output=True,
            text=True,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        # 1 is how `audit` and `lint` say that they found damage.
        if done.returncode not in (0, 1) or "Traceback" in done.stderr:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
        elapsed, processor, kilobytes = figures.read().split()
    return Timing(float(processor if busy else elapsed), int(kilobytes) / 1024)


def best_of(runs, repeats, output):
    """Each named run's best timing. They take turns, so that a busy spell costs them alike."""
    timings = {name: [] for name in runs}
    for name, run in [*runs.items()] * repeats:
        timings[name].append(run())
        shutil.rmtree(output, ignore_errors=True)
    return {name: min(each) for name, each in timings.items()}


def fineweb2_filters():
    """FineWeb-2's quality filters with its arb_Arab thresholds, less the language filter and its download."""
    from datatrove.pipeline.filters import FineWebQualityFilter, GopherQualityFilter, GopherRepetitionFilter

    language = "arb_Arab"
    return [
        GopherRepetitionFilter(
            language=language,
            dup_para_frac=0,
            dup_line_char_frac=0,
            dup_para_char_frac=0,
            dup_line_frac=0.304,
            top_n_grams=((2, 0.197), (3, 0.172), (4, 0.146)),
            dup_n_grams=((5, 0.165), (6, 0.153), (7, 0.142), (8, 0.131), (9, 0.12), (10, 0.109)),
        ),
        FineWebQualityFilter(
            language=language,
            short_line_thr=999,
            char_duplicates_ratio=0.1,
            line_punct_thr=0.143,
            new_line_ratio=0.189,
        ),
        GopherQualityFilter(
            language=language,
            min_avg_word_length=2,
            max_avg_word_length=9,
            max_non_alpha_words_ratio=0.787,
            # Their list has 19 entries; its length does not change the time.
            stop_words=["،", "في", "من", "على", "إلى", "أن", "عن", "مع", "التي", "عام", "المتحدة"],
            min_stop_words=2,
        ),
    ]
