"""Measure the default preset on labelled documents, cross-validated by repository.

    python benchmarks/filter_quality.py CORPUS [--show LABEL_OR_SOURCE]

Each document is judged with a scorer that was fitted, and had its threshold set, without that document's
repository. The hand-set rules were not cross-validated: they were written with this corpus in view.
CORPUS is as for build_scorer.py. Needs about two minutes.
"""

import argparse
import random
import re

import numpy as np
import synthetic
from build_scorer import MIXED, NOT_PROSE, Corpus

from ghirbal import arrays
from ghirbal.decisions import KEPT
from ghirbal.filter import kernel
from ghirbal.filter.assess import assess
from ghirbal.filter.settings import load
from ghirbal.mt.linear import FOLDS
from ghirbal.report.intervals import wilson
from ghirbal.report.visible import visible

WEAKER_SYSTEMS = ("opus-mt", "argos", "bergamot", "nllb", "bloom")
NAMES = np.array(load().decisions)


class Judged:
    """Decisions for `texts`, each with the scorer that did not see its fold."""

    def __init__(self, texts, folds, models, preset="default", score=0.0):
        self.decision, self.signals = np.empty(len(texts), NAMES.dtype), {}
        for fold, model in enumerate(models):
            rows = np.flatnonzero(folds == fold)
            batch = arrays.from_strings([texts[row] for row in rows])
            result = assess(batch, load(preset), np.full(len(rows), score), builtin=model)
            self.decision[rows] = NAMES[result.decisions]
            for name, values in result.signals.items():
                self.signals.setdefault(name, np.zeros(len(texts)))[rows] = values
        self.dropped = ~np.isin(self.decision, list(KEPT))
        if preset == "default":
            self.flagged = self.signals["builtin_score"] >= load().thresholds["builtin_threshold"]


def share(hits, rows=None, interval=False):
    hits = hits if rows is None else hits[rows]
    if not len(hits):
        return "-"
    text = f"{hits.mean():.{2 if hits.mean() < 0.05 else 1}%}"
    if interval:
        low, high = wilson(int(hits.sum()), len(hits))
        text += f" ({hits.sum():,} of {len(hits):,}; {low:.2%} to {high:.2%})"
    return text


def table(title, head, rows):
    print(f"\n## {title}\n\n| {' | '.join(head)} |\n|{'---|' * len(head)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")


def main(corpus, show):
    models = [corpus.fit(corpus.fold != fold) for fold in range(FOLDS)]
    ours = Judged(corpus.texts, corpus.fold, models)
    card = Judged(corpus.texts, corpus.fold, models, "aramix")
    label, source, genre = corpus.label, corpus.source, corpus.genre
    enough = ours.signals["arabic_words"] >= 20
    long = np.array([len(text) >= 500 for text in corpus.texts])
    native, mt = corpus.native & enough, (label == "mt") & long

    def mean_recall(hits, rows):
        return f"{np.mean([hits[rows & (source == name)].mean() for name in np.unique(source[rows])]):.1%}"

    groups = {
        "Native, 20 words or more": native,
        "Name-dense": native & (genre == "name-dense"),
        "Qur'an and vocalised classical text": native & np.isin(genre, ("quran", "classical-vocalised")),
        "Wikipedia": enough & np.isin(source, MIXED[:2]),
        "Travel reviews": enough & (source == MIXED[2]),
        "Human translation": enough & (label == "human-translated"),
        "Machine translation, 500 characters or more": mt,
        "Machine translation, shorter": enough & (label == "mt") & ~long,
        "Catalog": label == "catalog-mt",
        "Spam": label == "spam",
        "Garbled": label == "garbled",
        "Other languages": label == "other-language",
    }
    table(
        "Dropped, all rules together, with no score column",
        ("Documents", "default (95% interval)", "aramix, given a score of 0"),
        ((name, share(ours.dropped, rows, True), share(card.dropped, rows)) for name, rows in groups.items()),
    )

    latin = np.array([len(re.findall("[A-Za-z]+", text)) for text in corpus.texts]) / np.maximum(
        ours.signals["arabic_words"], 1
    )
    weaker = mt & np.array([system.startswith(WEAKER_SYSTEMS) for system in corpus.system])
    catalogs = (label == "catalog-mt") & ~np.isin(source, NOT_PROSE)
    margins = np.zeros(len(long))
    for fold, model in enumerate(models):
        rows = arrays.encode(list(corpus.texts[corpus.fold == fold]))
        margins[corpus.fold == fold] = model.margins(kernel.count(rows, weights=model.weights))
    over = margins > np.quantile(margins[native & long], 0.997, method="higher")
    chance = random.Random(0)
    mixed = Judged([synthetic.with_chemicals(text, chance) for text in corpus.texts], corpus.fold, models)
    by_publisher = [
        ours.dropped[native & (corpus.publisher == p)].mean() for p in set(corpus.publisher[native])
    ]
    table(
        "The built-in scorer (500 characters or more, unless stated)",
        ("Measure", "Value"),
        [
            ("Mean recall over sources, with one line for all folds that flags 0.3%", mean_recall(over, mt)),
            ("Mean recall over sources, with each fold's own line", mean_recall(ours.flagged, mt)),
            ("The same, all rules together", mean_recall(ours.dropped, mt)),
            ("Native documents flagged", share(ours.flagged, native & long, True)),
            ("Native documents dropped, any length: mean over publishers", f"{np.mean(by_publisher):.2%}"),
            (
                "Catalogs in prose, any length: mean recall",
                mean_recall(ours.flagged, catalogs),
            ),
            ("Weaker and older systems: mean recall", mean_recall(ours.flagged, weaker)),
            (
                "Translations with a Latin word per 12 Arabic ones",
                share(ours.flagged, mt & (latin >= 1 / 12), True),
            ),
            ("Native text with as many", share(ours.flagged, native & long & (latin >= 1 / 12), True)),
            ("Chemical names put into translations (synthetic): mean recall", mean_recall(mixed.flagged, mt)),
            ("The same put into native text (synthetic): flagged", share(mixed.flagged, native & long)),
        ],
    )

    high = Judged(corpus.texts, corpus.fold, models, score=0.9)
    eligible = Judged(corpus.texts, corpus.fold, models, "aramix", 0.9).decision == "kept_classical"
    classical = np.isin(genre, ("quran", "classical-vocalised", "classical", "islamic-heritage", "poetry"))
    table(
        "Documents that the card would rescue from a score of 0.9",
        ("Documents", "Still rescued by default"),
        [
            ("Machine translation", share(~high.dropped, eligible & (label == "mt"), True)),
            *(
                (name, share(~high.dropped, eligible & (genre == name), True))
                for name in np.unique(genre[classical & eligible])
            ),
        ],
    )

    prose = [
        text for text in corpus.texts[native & np.isin(genre, ("news", "tech", "health"))] if len(text) > 1500
    ]
    made = list(synthetic.garbled(prose, 200))
    made += [
        ("stitched snippets", t)
        for t in synthetic.stitched(list(corpus.texts[source == "crusher-articles"]), 200)
    ]
    kinds, pages = np.array([kind for kind, _ in made]), [page for _, page in made]
    folds = np.full(len(pages), corpus.fold[source == "crusher-articles"][0])
    spam = [Judged(pages, folds, models, preset).dropped for preset in ("default", "aramix")]
    table(
        "Synthetic spam dropped",
        ("Kind", "default", "aramix"),
        ((kind, *(share(dropped, kinds == kind) for dropped in spam)) for kind in dict.fromkeys(kinds)),
    )

    def breakdown(rows):
        reasons, times = np.unique(ours.decision[rows & ours.dropped], return_counts=True)
        named = ", ".join(
            f"{reason} {count:,}" for count, reason in sorted(zip(times, reasons, strict=True))[::-1]
        )
        return f"{rows.sum():,}", share(ours.dropped, rows), share(ours.flagged, rows & long), named

    head = ("Documents", "Dropped", "Flagged by the scorer, 500+ characters", "Decisions")
    table(
        "Native, by genre",
        ("Genre", *head),
        ((g, *breakdown(native & (genre == g))) for g in np.unique(genre[native])),
    )
    sources = sorted(set(zip(label[enough], source[enough], strict=True)))
    table(
        "By source",
        ("Label", "Source", *head),
        ((*pair, *breakdown(enough & (source == pair[1]))) for pair in sources),
    )

    for row in np.flatnonzero((np.isin(label, show) | np.isin(source, show)) & enough):
        if ours.dropped[row] == (label[row] == "native"):
            print(f"\n{source[row]}, {ours.decision[row]}: {visible(corpus.texts[row][:260])}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument(
        "--show", action="append", default=[], help="print the mistakes for a label or a source"
    )
    args = parser.parse_args()
    main(Corpus(args.corpus), args.show)
