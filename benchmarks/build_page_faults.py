"""Fit the model that reports pages whose lines are still out of order or in pieces.

    python benchmarks/build_page_faults.py CORPUS... --pairs PAIRS...

It learns from extracted pages as `repair` leaves them (see `pdf_repair.py` for PAIRS), and from the corpus as
it is and wrapped like a page. Each text is read with tables that have not seen it. The thresholds and the
printed figures come from five folds by repository.
"""

import argparse
import gzip
import json
import random
import re
import textwrap
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import held_out
import numpy as np
from pdf_repair import BAD, accuracy
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from ghirbal import screen, sources
from ghirbal.damage import page_faults
from ghirbal.damage.characters import EMBEDDING, FORMS

# A page with fewer of its words is an example of faults, and one with more an example of none.
FAULTY, SOUND = 0.95, 0.97
# Sound pages are many and alike.
SHARE_OF_SOUND_PAGES, SHARE_OF_UNREPAIRED_PAGES = 0.25, 0.3
# The weights of the kinds of example that are not typed text, and what a bad page has on top.
WEIGHTS, WEIGHT_OF_BAD = {"extracted": 0.5, "unrepaired": 0.3, "truth": 3}, 3
# The share of wrapped paragraphs that may be reported.
FALSE_REPORTS = 0.01
# The same for texts that have short lines of any length, which are far commoner in a corpus.
FALSE_REPORTS_OF_LISTS = 0.002
# The share of sound texts in which some lines may count as lost.
FALSE_LOSSES = 0.0001
FEWEST_SOURCES = 3
FOLDS = 5

PARAGRAPHS, WITH_ISLANDS, DOCUMENTS, LISTS = 250, 400, 30, 200  # From each source.
WIDTHS = 60, 70, 70, 80, 95, 110
LONGEST_LIST_LINE, MOST_LINES = 250, 30
ISLAND = re.compile(r'\d+|[A-Za-z]+|[()\[\]«»"%-]')


class Example(NamedTuple):
    source: str
    #: "extracted", "truth" for the text of such a page, or how a typed text is laid out.
    kind: str
    accuracy: float
    passages: list[dict[str, float]]


def example(source, kind, right, text):
    passages = page_faults.passages([line for line in text.splitlines() if line.strip()])
    return Example(source, kind, right, list(map(page_faults.features, passages)))


def typed(texts, chance):
    """Paragraphs, more of those with numbers and punctuation, whole documents, and those with short lines."""

    def some(items, count):
        return chance.sample(items, min(count, len(items)))

    def wrapped(lines):
        wrapper = textwrap.TextWrapper(chance.choice(WIDTHS), break_on_hyphens=False, break_long_words=False)
        return [part for line in lines for part in wrapper.wrap(line[-2000:])]

    paragraphs = [" ".join(line.split()) for text in texts for line in text.split("\n") if len(line) > 130]
    with_islands = [line for line in paragraphs if len(ISLAND.findall(line[:400])) > 2]
    for kind, lines in (
        ("paragraph", some(paragraphs, PARAGRAPHS)),
        ("islands", some(with_islands, WITH_ISLANDS)),
    ):
        for line in lines:
            parts, size = wrapped([line]), chance.randint(3, 6)
            # Most end where their paragraph does, as the extracted pages do.
            last = max(len(parts) - size, 0)
            first = last if chance.random() < 0.7 else chance.randint(0, last)
            yield kind, "\n".join(parts[first : first + size])
    for text in some(texts, DOCUMENTS):
        yield "document", "\n".join(wrapped(text.split("\n")[:MOST_LINES])[: chance.randint(6, MOST_LINES)])
    heads = [text.split("\n")[:MOST_LINES] for text in texts]
    for lines in some(
        [one for one in heads if len(one) > 2 and max(map(len, one)) < LONGEST_LIST_LINE], LISTS
    ):
        yield "list", "\n".join(lines)


def sound_texts(path):
    with gzip.open(path) as rows:
        labelled = [(row.get("label", "native"), row["text"]) for row in map(json.loads, rows)]
    return [text for label, text in labelled if label != "other-language" and FORMS.isdisjoint(text)]


def examples_of(files, args):
    chance, names, found = random.Random(0), set(map(held_out.source_of, files)), []
    for path in files:
        for kind, text in typed(sound_texts(path), chance):
            # What the rules change was not sound.
            if text.strip() and screen.mend(text)[0] == text:
                found.append(example(held_out.source_of(path), kind, 1.0, text))
    pages = {}
    for path in args.pairs:
        with gzip.open(path) as rows:
            for page in map(json.loads, rows):
                # Those with vowel marks mostly have impossible words, which are reported without this model.
                if (source := page["source"].partition(":")[0]) in names and page["style"] != "vocalised":
                    pages[page["input"]] = source, page["expected"]
    # So that nothing which only marks these paragraphs is taken for a fault.
    found += [example(source, "truth", 1.0, expected) for source, expected in sorted(set(pages.values()))]
    for text, (source, expected) in {screen.mend(given)[0]: rest for given, rest in pages.items()}.items():
        right = accuracy(text, expected)
        if text.strip() and (right < FAULTY or (right > SOUND and chance.random() < SHARE_OF_SOUND_PAGES)):
            found.append(example(source, "extracted", right, text))
    return found + unrepaired(pages, chance)


def unrepaired(pages, chance):
    """Some pages as they were extracted, for the faults that the rules nearly always mend."""
    some = [(text, *rest) for text, rest in pages.items() if chance.random() < SHARE_OF_UNREPAIRED_PAGES]
    rated = [
        (source, accuracy(text, expected), text)
        for text, source, expected in some
        if not EMBEDDING.search(text)
    ]
    return [
        example(source, "unrepaired", right, text)
        for source, right, text in rated
        if 0.5 < right < FAULTY and FORMS.isdisjoint(text)
    ]


class Training:
    def __init__(self, examples):
        seen = Counter(
            clue for _, clue in {(one.source, c) for one in examples for p in one.passages for c in p}
        )
        passages = (passage for one in examples for passage in one.passages)
        vectorizer = DictVectorizer()
        self.features = vectorizer.fit_transform(
            {clue: value for clue, value in passage.items() if seen[clue] >= FEWEST_SOURCES}
            for passage in passages
        )
        self.clues = vectorizer.feature_names_
        self.sizes = np.array([len(one.passages) for one in examples])
        self.kinds = np.array([one.kind for one in examples])
        self.accuracy = np.array([one.accuracy for one in examples])

    def fit(self, chosen):
        """On the examples that a mask chooses. Each passage has the label of its page."""
        weights = np.array([WEIGHTS.get(kind, 1) for kind in self.kinds]) / self.sizes
        weights *= np.where(self.accuracy < BAD, WEIGHT_OF_BAD, 1)
        rows, labels, weights = (
            np.repeat(one, self.sizes) for one in (chosen, self.accuracy < FAULTY, weights)
        )
        return LogisticRegression(C=0.4, max_iter=500).fit(self.features[rows], labels[rows], weights[rows])

    def held_out_odds(self, groups):
        """For each example, the log odds of its passages under a model that has not seen its group."""
        odds = np.zeros(self.features.shape[0])
        for _, numbers in GroupKFold(FOLDS).split(groups, groups=groups):
            is_held_out = np.isin(np.arange(len(groups)), numbers)
            rows = np.repeat(is_held_out, self.sizes)
            odds[rows] = self.fit(~is_held_out).decision_function(self.features[rows])
        return [odds[start:stop] for start, stop in pairwise([0, *self.sizes.cumsum()])]


def repositories(corpora):
    listed = (source for folder in corpora for source in json.loads((folder / "sources.json").read_bytes()))
    return {source["source"]: source.get("from", [source])[0]["repo"] for source in listed}


def train(examples, corpora):
    """The thresholds are set on the first corpus, which is ordinary text. The others may be word lists."""
    training, repository_of, ordinary = Training(examples), repositories(corpora), repositories(corpora[:1])
    is_ordinary = np.array([one.source in ordinary for one in examples])
    kinds, right = training.kinds, training.accuracy
    odds = training.held_out_odds([repository_of[one.source] for one in examples])
    chances, worst = np.array(list(map(page_faults.chance_of, odds))), np.array(list(map(max, odds)))
    threshold = np.quantile(chances[is_ordinary & (kinds == "paragraph")], 1 - FALSE_REPORTS)
    of_a_list = np.quantile(chances[is_ordinary & (kinds == "list")], 1 - FALSE_REPORTS_OF_LISTS)
    thresholds = np.where(kinds == "list", of_a_list, threshold)
    ruined = np.quantile(worst[is_ordinary & (right > SOUND)], 1 - FALSE_LOSSES)
    shown = {
        f"typed, {kind}": is_ordinary & (kinds == kind)
        for kind in sorted(set(kinds) - {"extracted", "unrepaired"})
    }
    shown["typed, of the other corpora"] = ~is_ordinary
    shown["extracted and sound"] = (kinds == "extracted") & (right > SOUND)
    shown |= {
        "extracted and bad": (kinds == "extracted") & (right < BAD),
        "extracted and under half right": right < 0.5,
    }
    print("| Texts | Number | Reported | With lines that count as lost |")
    for name, some in shown.items():
        reported, lost = (chances >= thresholds)[some].mean(), (worst[some] >= ruined).mean()
        print(f"| {name} | {some.sum():,} | {reported:.2%} | {lost:.2%} |")
    fitted = training.fit(np.ones(len(examples), bool))
    weights = zip(training.clues, fitted.coef_[0].round(2).tolist(), strict=True)
    numbers = (round(float(number), 3) for number in (fitted.intercept_[0], threshold, of_a_list, ruined))
    return page_faults.Model({clue: weight for clue, weight in weights if weight}, *numbers)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    held_out.add_arguments(parser)
    parser.add_argument("--pairs", type=Path, nargs="+", required=True)
    parser.add_argument("-o", "--output", type=Path, default=page_faults.WEIGHTS)
    args = parser.parse_args()
    examples = [one for part in held_out.measure(examples_of, args) for one in part]
    sources.check("page-faults", {one.source for one in examples}, args.output)
    model = train(examples, args.corpus)
    args.output.write_text(json.dumps(model._asdict()), "ascii")


if __name__ == "__main__":
    main()
