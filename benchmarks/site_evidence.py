"""Measure site evidence, and the page alone, on sites that are dealt from labelled documents.

    python benchmarks/site_evidence.py CORPUS [--split NUMBER]

Each document is judged with a scorer that was fitted, and had its line set, without that document's
publisher. The mixture's priors are not cross-validated. CORPUS is as for build_scorer.py.
"""

import argparse

import numpy as np
from build_scorer import Corpus
from filter_quality import share, table

from ghirbal import arrays
from ghirbal.corpus.stage import Homes, Partition
from ghirbal.filter.assess import assess
from ghirbal.filter.rules.translated import for_scorer
from ghirbal.filter.settings import load
from ghirbal.mt.linear import FOLDS
from ghirbal.site_evidence import stage

SIZES = (5, 20)
MIXED_SITE = 14  # Native pages. Half as many translated ones join them.
DEALS = 10


class Pages:
    """What each document shows alone, and the record that it leaves for its site."""

    def __init__(self, corpus, models, settings):
        self.dropped, self.spared = np.zeros((2, len(corpus.texts)), bool)
        self.words = np.zeros(len(corpus.texts))
        self.settings, records = load(overrides={"scorer_only_unsure": True} | settings), []
        for fold, model in enumerate(models):
            rows = np.flatnonzero(corpus.fold == fold)
            judged = assess(arrays.from_strings(list(corpus.texts[rows])), self.settings, builtin=model)
            self.dropped[rows], self.words[rows] = ~judged.keep, judged.signals["arabic_words"]
            self.spared[rows] = judged.keep & ~for_scorer(judged.documents, judged.keep)
            records.append(next(stage.summary(judged, rows, np.ones(len(rows), np.uint64))).values)
        records, self.enough = np.concatenate(records), self.words >= 20
        self.records, self.has_record = (
            np.zeros(len(corpus.texts), records.dtype),
            np.zeros_like(self.dropped),
        )
        self.records[records["id"]], self.has_record[records["id"]] = records, True

    def judged(self, sites):
        """Whether each page of each site is dropped, by any rule or for its site."""
        rows = np.concatenate(sites)
        pages = self.records[rows]
        pages["id"], pages["site"] = (
            np.arange(len(rows)),
            np.repeat(np.arange(len(sites)), list(map(len, sites))),
        )
        step = stage.stage(None, self.settings.site_chance, tag=False).steps[0]
        homes = Homes(np.zeros(1, np.int64), np.zeros(1, np.uint16))
        made = step.reduce(Partition({step.reads[0]: pages[self.has_record[rows]]}, homes))
        dropped = self.dropped[rows]
        verdicts = next(records.values for records in made if records.name == stage.VERDICTS)
        dropped[verdicts["id"]] = ~verdicts["cleared"]
        return rows, dropped


def main(corpus, settings):
    pages = Pages(corpus, [corpus.fit(corpus.fold != fold) for fold in range(FOLDS)], settings)
    source, chance = corpus.source, np.random.default_rng(0)
    long = np.array([len(text) >= 500 for text in corpus.texts])
    native, mt = corpus.native & pages.enough, (corpus.label == "mt") & pages.enough

    def by_source(rates, rows):
        return {str(name): rates[rows & (source == name)].mean() for name in np.unique(source[rows])}

    def mean(rates, rows):
        return f"{np.mean(list(by_source(rates, rows).values())):.1%}" if rows.any() else "-"

    def dealt(rows, size):
        """A source with fewer documents than `size` is one smaller site."""
        decks = (
            chance.permutation(np.flatnonzero(rows & (source == name))) for name in np.unique(source[rows])
        )
        return [site for deck in decks for site in np.array_split(deck, max(1, round(len(deck) / size)))]

    rates = {"Page alone": pages.dropped.astype(float)}
    for size in SIZES:
        rates[f"Sites of {size}"] = times = np.zeros(len(source))
        for _ in range(DEALS):
            rows, dropped = pages.judged(dealt(pages.enough, size))
            times[rows] += dropped / DEALS
    groups = {
        "Machine translation, 500 characters or more: mean over sources": lambda r: mean(r, mt & long),
        "Machine translation, shorter: mean over sources": lambda r: mean(r, mt & ~long),
        "Catalogs: mean over sources": lambda r: mean(r, pages.enough & (corpus.label == "catalog-mt")),
        "Spam: mean over sources": lambda r: mean(r, pages.enough & (corpus.label == "spam")),
        "Human translation": lambda r: share(r, pages.enough & (corpus.label == "human-translated")),
        "Native": lambda r: share(r, native),
    }
    head = ("Dropped, all rules together", *rates)
    table("Sites of one source", head, ((name, *map(of, rates.values())) for name, of in groups.items()))

    last = rates[f"Sites of {SIZES[-1]}"]
    worst = [
        name
        for name, rate in by_source(last, pages.enough & (corpus.label == "native")).items()
        if rate > 0.03
    ]
    worst += [name for name, rate in by_source(last, mt).items() if rate < 0.9]
    table(
        "Native sources that lose over 3%, and translated ones that keep over 10%",
        ("Source", "Documents", *rates),
        (
            (name, rows.sum(), *(share(one, rows) for one in rates.values()))
            for name in worst
            for rows in [pages.enough & (source == name)]
        ),
    )

    rows, dropped = pages.judged(
        [np.flatnonzero(source == name) for name in np.unique(source[corpus.label == "native"])]
    )
    words = {name: pages.words[rows] * (source[rows] == name) for name in np.unique(source[rows])}
    kept = {
        name: np.average(~dropped, weights=words)
        for name, words in ({"All": pages.words[rows]} | words).items()
    }
    table(
        "Native words kept, where each source is one site",
        ("Source", "Kept"),
        ((name, f"{kept[name]:.2%}") for name in ["All", *sorted(kept, key=kept.get)[:5]]),
    )

    translations = [np.flatnonzero(mt & (source == name)) for name in np.unique(source[mt])]
    mixed = [
        np.append(site, chance.choice(deck, min(len(deck), -(-len(site) // 2)), replace=False))
        for _ in range(DEALS)
        for site in dealt(native, MIXED_SITE)
        for deck in [translations[chance.integers(len(translations))]]
    ]
    rows, dropped = pages.judged(mixed)
    kinds = {"Native": native, "Translated": mt}
    table(
        "Sites that are one third translated",
        ("Dropped", "Page alone", "With its site"),
        (
            (name, share(pages.dropped[rows], of[rows]), share(dropped, of[rows]))
            for name, of in kinds.items()
        ),
    )
    table(
        "Kept without being shown to --scorer, with scorer_only_unsure",
        ("Documents", "Share"),
        [
            ("Native", share(pages.spared, native)),
            ("Machine translation, 500 characters or more: mean over sources", mean(pages.spared, mt & long)),
            ("Machine translation, shorter: mean over sources", mean(pages.spared, mt & ~long)),
        ],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--site-chance", type=float, default=load().site_chance)
    parser.add_argument("--split", type=int, default=0, help="from 1 up, other folds of the publishers")
    args = parser.parse_args()
    main(Corpus(args.corpus, args.split), {"site_chance": args.site_chance})
