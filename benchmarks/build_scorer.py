"""Rebuild the built-in translation scorer.

    python benchmarks/build_scorer.py CORPUS

CORPUS is a folder of SOURCE.jsonl.gz files with a sources.json (docs/models.md).
"""

import argparse
import gzip
import json
from pathlib import Path

import numpy as np

from ghirbal import arrays, sources
from ghirbal.filter.linear import BUILTIN
from ghirbal.mt import linear

# Labelled native, but they hold unmarked translations. They are measured apart and never trained on.
MIXED = ("arwiki", "arwiki-industry", "reviews-travel", "shaiclub")
# All rules together may drop 0.3% of native documents, and the others take 0.06%. An eighth of the corpus's
# native documents are not trained on and are never flagged, so the rest may have 0.27%. A line at the very
# limit would pass it on every other sample.
FALSE_POSITIVES = 0.0025
# Lists of page titles, which would teach the scorer that a list is a translation.
NOT_PROSE = ("crusher-titles",)
# Sources that begin with one of these share their sentences across repositories, so they are one publisher.
SHARED_TEXT = ("flores", "medical-qa")


def _shuffled_folds(publishers, kinds, seed):
    """As `linear.folds`, but each round of the deal goes to the folds in a random order."""
    chance, (names, publisher) = np.random.default_rng(seed), np.unique(publishers, return_inverse=True)
    fold = np.zeros(len(names), int)
    for kind in np.unique(kinds):
        sizes = np.bincount(publisher[kinds == kind], minlength=len(names))
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        rounds = [chance.permutation(linear.FOLDS) for _ in range(len(order) // linear.FOLDS + 1)]
        fold[order] = np.concatenate(rounds)[: len(order)]
    return fold[publisher]


class Corpus:
    """The labelled documents, as one array a field. Each `split` puts other publishers in a fold."""

    def __init__(self, folder, split=0):
        rows = []
        for source in json.loads(Path(folder, "sources.json").read_bytes()):
            publisher = next(filter(source["source"].startswith, SHARED_TEXT), source["repo"])
            with gzip.open(Path(folder, f"{source['source']}.jsonl.gz")) as lines:
                rows += [
                    json.loads(line) | {"publisher": publisher, "train": source["train"]} for line in lines
                ]
        self.texts = np.array([row["text"] for row in rows], object)
        for name in ("source", "genre", "label", "publisher", "train", "system"):
            setattr(self, name, np.array([row.get(name, "") for row in rows]))
        self.translated = np.isin(self.label, ("mt", "catalog-mt"))
        self.native = (self.label == "native") & ~np.isin(self.source, MIXED)
        # Technical prose is scarce among the native documents and common among the translated, so people's
        # translations of it count as native. Without them, a native manual is flagged for its subject.
        self.human = (self.label == "human-translated") & (self.genre == "tech")
        known = self.native | self.translated | self.human
        self.trainable = self.train & known & ~np.isin(self.source, NOT_PROSE)
        kinds = np.where(self.translated | self.native, self.label, "")
        self.fold = (
            _shuffled_folds(self.publisher, kinds, split) if split else linear.folds(self.publisher, kinds)
        )

    def fit(self, rows=True):
        rows = rows & self.trainable
        texts, human = arrays.from_strings(list(self.texts[rows])), self.human[rows]
        return linear.fit(texts, self.translated[rows], self.publisher[rows], FALSE_POSITIVES, human)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("-o", "--output", default=BUILTIN, help="default: the model in the package")
    args = parser.parse_args()
    corpus = Corpus(args.corpus)
    sources.check("scorer", corpus.source[corpus.trainable], Path(args.output))
    scorer = corpus.fit()
    scorer.save(args.output)
    print(f"Wrote {args.output}, fingerprint {scorer.fingerprint}")
