"""A corpus of unlike files, and what must be equal however it is run."""

from support.files import documents, snapshot, write

NAMES = ["a.parquet", "b/c.jsonl", "b/d [1].jsonl.gz", "e.jsonl.zst", "f.parquet", "g.jsonl"]


def corpus_in(folder):
    rows = documents(50 * len(NAMES) ** 2)
    for index, name in enumerate(NAMES):
        write(folder / name, rows[50 * index**2 : 50 * (index + 1) ** 2])
    return folder


def results(folder):
    """The bytes of every row, count and report. The bookkeeping differs between stores, and is left out."""
    return {name: data for name, data in snapshot(folder).items() if not name.startswith(".ghirbal")}
