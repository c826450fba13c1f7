"""`dedup`: its decisions against exact Jaccard similarity, its speed beside the peers, and its growth.

python benchmarks/dedup.py CORPUS [--only quality speed scale] [--megabytes 400] [--documents 10000000]
"""

import argparse
import json
import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from common import PEER_SHARE, best_of, ghirbal, texts_of, timed

# The truth is worked out without ghirbal's own code, with the folding that Arabic search engines use.
FOLD = str.maketrans(
    "أإآٱةىیکؤئ٠١٢٣٤٥٦٧٨٩", "ااااهييكوي0123456789", "\u0640\u0670" + "".join(map(chr, range(0x64B, 0x660)))
)
RESPELLINGS = [
    lambda text: text.translate(str.maketrans("أإآةى", "اااهي")),
    lambda text: text.translate(str.maketrans("يك0123456789", "یک٠١٢٣٤٥٦٧٨٩")),
    lambda text: re.sub("[\u064b-\u0652]", "", text).replace("،", " , ").replace("ل", "لـ"),
    lambda text: text,
]


def shingles(text):
    words = re.findall(r"[^\W_]+", text.lower().translate(FOLD))
    return {hash(tuple(words[first : first + 5])) for first in range(len(words) - 4)} or {hash(text)}


def jaccard(first, second):
    return len(first & second) / len(first | second)


def variant(text, chance, others):
    """Respelt, and then cut, added to, or with some words replaced."""
    words, share = (
        chance.choice(RESPELLINGS)(text).split(),
        chance.choice([0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5]),
    )
    changed, way = int(share * len(words)), chance.randrange(3)
    for _ in range(changed // 8 * (way == 0)):
        words[chance.randrange(len(words))] = "بديل"
    return " ".join(words[changed * (way == 1) :] + chance.choice(others).split()[: changed * (way == 2)])


def quality(texts, folder):
    chance = random.Random(0)
    planted = [variant(text, chance, texts) for text in chance.choices(texts, k=len(texts) // 2)]
    # Variants of variants make chains.
    planted += [variant(text, chance, texts) for text in chance.choices(planted, k=len(texts) // 6)]
    texts = chance.sample(texts + planted, len(texts) + len(planted))
    pq.write_table(pa.table({"text": texts}), folder / "planted.parquet")
    timed(ghirbal("dedup", folder / "planted.parquet", "-o", folder / "quality"))
    lines = [json.loads(line) for path in (folder / "quality").glob("duplicates/*") for line in path.open()]
    kept_for, sets = {line["row"]: line["kept_row"] for line in lines}, list(map(shingles, texts))

    # Two sets that are 90% alike share one of the first tenth of their members, in any one order.
    counts, holders = Counter(one for members in sets for one in members), defaultdict(list)
    for row, members in enumerate(sets):
        for one in sorted(members, key=lambda one: (counts[one], one))[: len(members) // 10 + 1]:
            holders[one].append(row)
    pairs = {pair for rows in holders.values() for pair in combinations(rows, 2)}
    alike = [(a, b) for a, b in pairs if jaccard(sets[a], sets[b]) >= 0.9]
    caught = sum(a in kept_for or b in kept_for for a, b in alike)
    justified = sum(jaccard(sets[row], sets[kept]) >= 0.6 for row, kept in kept_for.items())
    print(f"{len(texts):,} documents, of which {len(planted):,} are planted")
    print(f"pairs 90% alike that lose a member: {caught:,} of {len(alike):,} ({caught / len(alike):.2%})")
    print(
        f"dropped, with a kept one 60% alike: {justified:,} of {len(lines):,} ({justified / len(lines):.2%})"
    )


def crawl(path, texts, megabytes, repeated):
    """That share of the rows repeats an earlier one. The others are new, with their words shuffled."""
    chance, rows, size = random.Random(0), [], 0
    while size < megabytes * 1e6:
        words = chance.choice(texts).split()
        is_copy = rows and chance.random() < repeated
        rows.append(chance.choice(rows) if is_copy else " ".join(chance.sample(words, len(words))))
        size += len(rows[-1].encode())
    table = pa.table({"id": list(map(str, range(len(rows)))), "text": rows})
    pq.write_table(table, path, compression="zstd", row_group_size=10_000)
    return path


def rensa(source, output):
    from rensa import RMinHash, RMinHashLSH

    table, index, keep = pq.read_table(source), RMinHashLSH(0.75, 128, 16), []
    for row, text in enumerate(table["text"].to_pylist()):
        words, signature = text.split(), RMinHash(128, 1)
        signature.update([" ".join(words[first : first + 5]) for first in range(len(words) - 4)])
        keep.append(not index.query(signature))
        if keep[-1]:
            index.insert(row, signature)
    Path(output).mkdir()
    pq.write_table(table.filter(keep), Path(output, "kept.parquet"), compression="zstd")


def datatrove(source, output):
    from datatrove.data import Document
    from datatrove.pipeline.dedup import MinhashDedupSignature

    rows = pq.read_table(source).to_pylist()
    MinhashDedupSignature(output, language="arb_Arab").run(Document(**row) for row in rows)


def speed(texts, folder, megabytes, repeated, repeats, peers):
    out, whole = folder / "out", crawl(folder / "whole.parquet", texts, megabytes, repeated)
    part = crawl(folder / "part.parquet", texts, megabytes * PEER_SHARE, repeated)
    runs = {
        "dedup": (megabytes, ghirbal("dedup", whole, "-o", out)),
        "rensa": (megabytes, [sys.executable, __file__, "--peer", "rensa", whole, out]),
        "datatrove": (megabytes * PEER_SHARE, [sys.executable, __file__, "--peer", "datatrove", part, out]),
    }
    best = best_of(
        {name: partial(timed, runs[name][1], busy=True) for name in ("dedup", *peers)}, repeats, out
    )
    print(f"{repeated:.0%} of the rows are copies")
    for name, timing in best.items():
        rate, ours = runs[name][0] / timing.seconds, megabytes / best["dedup"].seconds
        print(f"{name}: {rate:.1f} MB/s, {timing.peak_mb:.0f} MB at most; dedup is {ours / rate:.1f}x")


def scale(texts, folder, documents):
    words = pa.array(sorted({word for text in texts[::20] for word in text.split()}))
    chance, page = np.random.default_rng(0), max(texts[:50], key=len)[:1500]

    template = chance.integers(len(words), size=60)

    def joined(picks):
        edges = np.arange(len(picks) + 1) * picks.shape[1]
        return pc.binary_join(pa.ListArray.from_arrays(edges, words.take(picks.ravel())), " ")

    def short(rows):
        """Of 12 words each. A third repeat another."""
        picks = chance.integers(len(words), size=(rows, 12))
        picks[::3] = picks[chance.integers(rows, size=len(picks[::3]))]
        return joined(picks)

    def templated(rows):
        """Any two are about half alike, so nearly all are compared, and all are kept."""
        return joined(np.hstack([np.tile(template, (rows, 1)), chance.integers(len(words), size=(rows, 25))]))

    cases = [("short documents", documents // 10, short), ("short documents", documents, short)]
    copies = (documents // 100, documents // 10, documents // 2)
    cases += [("copies of one page", total, lambda rows: pa.array([page] * rows)) for total in copies]
    cases += [("pages of one template", documents // 10, templated)]
    for number, (name, rows, make) in enumerate(cases):
        source = folder / f"{number}.parquet"
        with pq.ParquetWriter(source, pa.schema({"text": pa.string()}), compression="zstd") as writer:
            for start in range(0, rows, 100_000):
                writer.write_table(pa.table({"text": make(min(100_000, rows - start))}))
        seconds, peak = timed(ghirbal("dedup", source, "-o", folder / f"scale{number}"), busy=True)
        print(
            f"{rows:,} {name}: {seconds:.1f} s, {seconds / rows * 1e6:.1f} s a million, {peak:.0f} MB at most"
        )


if __name__ == "__main__" and sys.argv[1:2] == ["--peer"]:
    {"rensa": rensa, "datatrove": datatrove}[sys.argv[2]](*sys.argv[3:])
elif __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--only", nargs="+", default=["quality", "speed", "scale"])
    parser.add_argument("--peers", nargs="*", default=["rensa", "datatrove"])
    parser.add_argument("--megabytes", type=float, default=400)
    parser.add_argument("--repeated", type=float, default=0.5, help="the share of rows that are copies")
    parser.add_argument("--documents", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    corpus = texts_of(args.corpus)
    with tempfile.TemporaryDirectory() as scratch:
        if "quality" in args.only:
            quality(corpus, Path(scratch))
        if "speed" in args.only:
            speed(corpus, Path(scratch), args.megabytes, args.repeated, args.repeats, args.peers)
        if "scale" in args.only:
            scale(corpus, Path(scratch), args.documents)
