"""Measure each source with tables that were built without its repository.

Most sources are not in the shipped tables. The repositories that are fall into two halves, and each half is
measured with tables built from the other.
"""

import gzip
import json
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from ghirbal.damage import tables
from ghirbal.damage.build import build
from ghirbal.sources import MANIFEST, listed


def add_arguments(parser):
    parser.add_argument("corpus", type=Path, nargs="+", help="folders of SOURCE.jsonl.gz, with sources.json")
    parser.add_argument("--tables", type=Path, help="keep the two sets of tables here, and reuse them")


def source_of(path):
    return path.name.removesuffix(".jsonl.gz")


def texts_of(path):
    with gzip.open(path) as rows:
        return [json.loads(row)["text"] for row in rows]


def _halves():
    """The repositories of the tables. Those that hold FLORES, which others share, are in the first."""
    sources = defaultdict(list)
    for text in listed("damage")["texts"]:
        sources[text["repo"]].append(text)
    flores = {repo for repo, texts in sources.items() if any("FLORES" in text["licence"] for text in texts)}
    ranked = sorted(sources.keys() - flores, key=lambda repo: (-len(sources[repo]), repo))
    return {*flores, *ranked[::2]}, set(ranked[1::2])


def _files_by_half(corpora, halves):
    """Under None are the files that the shipped tables have not seen."""
    files = defaultdict(list)
    for corpus in corpora:
        for source in json.loads((corpus / "sources.json").read_text("utf-8")):
            repos = {part["repo"] for part in source.get("from", [source])}
            half = next((number for number, half in enumerate(halves) if repos & half), None)
            files[0 if "flores" in source["source"] else half].append(corpus / f"{source['source']}.jsonl.gz")
    return files


def _in_new_process(function, *args):
    """The rules remember what their tables said, so each set of tables gets a process."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def _with_tables(folder, function, *args):
    tables.use(folder)
    return function(*args)


def measure(function, args):
    """The results of `function(files, args)` for each part of `args.corpus`, with tables that lack it."""
    halves = _halves()
    with TemporaryDirectory() as scratch:
        for half, files in _files_by_half(args.corpus, halves).items():
            folder = tables.FOLDER if half is None else (args.tables or Path(scratch)) / str(half)
            if not folder.exists():
                _in_new_process(build, args.corpus, folder, MANIFEST, halves[half])
            yield _in_new_process(_with_tables, folder, function, files, args)
