"""Rebuild the built-in translation scorer.

    python benchmarks/build_scorer.py CORPUS

CORPUS is a folder of SOURCE.jsonl.gz files with a sources.json (docs/scorer.md). Needs the `train` extra.
"""

import argparse
import gzip
import json
from pathlib import Path

import numpy as np

from ghirbal import arrays
from ghirbal.filter.linear import BUILTIN
from ghirbal.mt import linear

# Labelled native, but they hold unmarked translations. They are measured apart and never trained on.
MIXED = ("arwiki", "arwiki-industry", "reviews-travel")
# Lists of page titles, which would teach the scorer that a list is a translation.
NOT_PROSE = ("crusher-titles",)


class Corpus:
    """The labelled documents, as one array a field."""

    def __init__(self, folder):
        rows = []
        for source in json.loads(Path(folder, "sources.json").read_bytes()):
            # The FLORES sets translate the same sentences, so they are one publisher.
            publisher = "flores" if source["source"].startswith("flores") else source["repo"]
            with gzip.open(Path(folder, f"{source['source']}.jsonl.gz")) as lines:
                rows += [
                    json.loads(line) | {"publisher": publisher, "train": source["train"]} for line in lines
                ]
        self.texts = np.array([row["text"] for row in rows], object)
        for name in ("source", "genre", "label", "publisher", "train", "system"):
            setattr(self, name, np.array([row.get(name, "") for row in rows]))
        self.translated = np.isin(self.label, ("mt", "catalog-mt"))
        self.native = (self.label == "native") & ~np.isin(self.source, MIXED)
        self.trainable = self.train & (self.native | self.translated) & ~np.isin(self.source, NOT_PROSE)
        kinds = np.where(self.translated | self.native, self.label, "")
        self.fold = linear.folds(self.publisher, kinds)

    def fit(self, rows=True):
        rows = rows & self.trainable
        return linear.fit(
            arrays.from_strings(list(self.texts[rows])), self.translated[rows], self.publisher[rows]
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("-o", "--output", default=BUILTIN, help="default: the model in the package")
    args = parser.parse_args()
    scorer = Corpus(args.corpus).fit()
    scorer.save(args.output)
    print(f"Wrote {args.output}, fingerprint {scorer.fingerprint}")
