"""Measure the `other_language` rule on languages and repositories that its model has not seen.

    python benchmarks/language_quality.py CORPUS... [--sources MANIFEST] [--show COUNT]

Each CORPUS is as for `python -m ghirbal.filter.language.build`. A source is in another language if the
manifest says so, or if its name is `other-LANGUAGE` or `crawl-LANGUAGE`. Takes about three minutes.
"""

import argparse
import random
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from ghirbal import arrays
from ghirbal.filter import kernel
from ghirbal.filter.assess import assess
from ghirbal.filter.language import build
from ghirbal.filter.language.letters import words
from ghirbal.filter.settings import load
from ghirbal.report.visible import visible
from ghirbal.sources import MANIFEST, listed

FOLDS = 5
SETTINGS = replace(load(), repair=False, builtin_scorer=False)
SHORTEST = SETTINGS.thresholds["min_words"]
# Sources that are reported by themselves, by the start of their names.
KINDS = {
    "Qur'an": "quran",
    "Tweets and comments": "tweets|comments",
    "Verse": "poetry|muqtabas-poetry",
    "Dictionaries, word tables and place names": "dict|morph|wordfreq|places",
    "Line-ups": ".*lineups",
}
PERSIAN_KEYBOARD = str.maketrans("يىك", "ییک")
ORNAMENTS = str.maketrans("كهةوا", "گہہۆآ")


def joined(texts):
    """Rows that are too short to be judged, joined until they are just long enough: the hardest case."""
    documents, pending, length = [], [], 0
    for text in texts:
        pending.append(text)
        if (length := length + len(words(text))) >= SHORTEST:
            documents.append("\n".join(pending))
            pending, length = [], 0
    return documents


def fails(texts, weights):
    kernel.tables()["language_weights"] = weights
    signals = assess(arrays.encode(texts), SETTINGS).signals
    return signals["other_language_share"] >= SETTINGS.thresholds["other_language_share"]


def with_quotation(text, quoted, chance):
    """A fifth of the result's words are quoted, in one run."""
    own = text.split()
    place, start = chance.randrange(len(own)), chance.randrange(len(quoted))
    return " ".join([*own[:place], *quoted[start : start + len(own) // 4], *own[place:]])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+")
    parser.add_argument("--sources", type=Path, default=MANIFEST)
    parser.add_argument("--show", type=int, default=0, help="print this many mistakes of each source")
    args = parser.parse_args()
    manifest = listed("language", args.sources)
    trained = {text["source"]: text for text in manifest["texts"]}
    texts = {name: build.texts_of(path) for name, path in build.source_files(args.corpus).items()}
    counted = {name: build.counted(texts[name]) for name in trained}
    lists = {entry["language"]: build.listed(entry["code"]) for entry in manifest.get("word_lists", [])}
    sources = defaultdict(list)
    for name in texts:
        named = re.match("(?:other|crawl)-([a-z]+)", name)
        sources[trained[name]["language"] if name in trained else named[1] if named else build.ARABIC] += [
            name
        ]
    arabic = sources.pop(build.ARABIC)

    def fitted(without):
        return build.fit(((trained[n]["language"], counted[n]) for n in trained if n not in without), lists)

    def show(name, documents, wrong):
        for row in np.flatnonzero(wrong)[: args.show]:
            print(f"    {name}: {visible(documents[row][:160])}")

    print(f"| Language, left out | Documents | Dropped | Of {SHORTEST} words |\n|---|---|---|---|")
    for language, names in sorted(sources.items()):
        weights, documents = fitted(names), [text for name in names for text in joined(texts[name])]
        pieces = joined(word for text in documents for word in text.split())
        whole, short = fails(documents, weights), fails(pieces, weights)
        print(f"| {language} | {len(documents):,} | {whole.mean():.1%} | {short.mean():.1%} |")
        show(language, documents, ~whole)

    repos = sorted({trained[name]["repo"] for name in arabic if name in trained})
    folds = defaultdict(list)
    for name in arabic:  # The sources that no model is fitted on are a fold of their own.
        folds[repos.index(trained[name]["repo"]) % FOLDS if name in trained else FOLDS].append(name)
    quoted, chance = " ".join(texts[sources["persian"][0]]).split(), random.Random(0)
    failed = defaultdict(list)
    for names in folds.values():
        weights = fitted(names)
        for name in names:
            kind = next((kind for kind, start in KINDS.items() if re.match(start, name)), "Other documents")
            documents = joined(texts[name])
            failed[kind] += (wrong := fails(documents, weights)).tolist()
            show(name, documents, wrong)
            if kind == "Other documents":
                for change, changed in {
                    "with Persian yeh and kaf": [text.translate(PERSIAN_KEYBOARD) for text in documents],
                    "with five letters ornamented": [text.translate(ORNAMENTS) for text in documents],
                    "with a fifth quoted in Persian": [with_quotation(t, quoted, chance) for t in documents],
                }.items():
                    failed[f"{kind}, {change}"] += fails(changed, weights).tolist()
    print("\n| Arabic, its repository left out | Documents | Dropped |\n|---|---|---|")
    for kind, wrong in sorted(failed.items()):
        print(f"| {kind} | {len(wrong):,} | {sum(wrong)} ({np.mean(wrong):.3%}) |")


if __name__ == "__main__":
    main()
