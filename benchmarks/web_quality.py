"""Measure the removal of boilerplate lines: `python benchmarks/web_quality.py FOLDER`.

Each publisher is judged by a model that was trained without it. Figures are in Arabic words.
"""

import argparse
import random
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import web_pages as pages

from ghirbal import arrays
from ghirbal.web import boilerplate, site_lines
from ghirbal.web.lines import split
from ghirbal.web.network import Network
from ghirbal.web.sites import Names

MIN_WORDS = 20  # The filter drops a page that has fewer left.
# The kinds of text that the reference sites lack, each with the sources that stand for it.
WRAPPED = {
    "Verse": ["muqtabas-poetry", "poetry-diwans"],
    "Classical prose": ["openiti-prose", "turath-honorifics", "tashkeela"],
    "The Qur'an": ["quran-simple", "quran-uthmani", "quran-riwayat"],
    "Comments and reviews": ["aoc-comments", "reviews-qaym", "comments-tunisian"],
    "Lessons with code": ["algoz-python", "godot-lessons", "code-jsinfo"],
    "Laws and recipes": ["saudi-laws", "aklaat"],
}


@cache
def arabic_words(text):
    return len(pages.ARABIC_WORD.findall(text))


def models(args):
    """One for each fold. They take over two minutes each to train, so they are kept."""
    args.models.mkdir(exist_ok=True)
    for fold in range(pages.FOLDS):
        if not (path := args.models / f"{args.seed}-{fold}.float16").exists():
            from build_boilerplate import train

            train(args.folder, fold, args.scale, args.seed).tofile(path)
        yield Network.of(np.fromfile(path, "<f2"))


def judged(site, model, addresses=None):
    """For each page of one site, which lines stay. Without addresses, each is judged alone."""
    texts, known = arrays.encode(["\n".join(line.text for line in page) for page in site]), None
    if addresses is not None:
        ids = np.arange(len(site))
        summary, parts = site_lines.summarise(split(texts), Names(["site"], np.zeros_like(ids)), ids)
        answers = [np.zeros(0, site_lines.ANSWERS), *site_lines.reduce(summary, lambda: [parts])]
        known = boilerplate.Site(pa.array(addresses, pa.string()), ids, np.concatenate(answers))
    found = boilerplate.find(texts, known, model)
    dropped = boilerplate.article_words(found.sizes()) < boilerplate.ARTICLE_WORDS
    return np.split(~found.removed & ~dropped.repeat(np.diff(found.lines.firsts)), found.lines.firsts[1:-1])


def shares(site, model, addresses=None, min_words=MIN_WORDS):
    """Of the articles, what is kept. Of their furniture, what goes. Of the other pages, those dropped."""
    sums = np.zeros((3, 2))
    for page, kept in zip(site, judged(site, model, addresses), strict=True):
        words, article = np.array([(arabic_words(line.text), line.article) for line in page]).T
        kept = kept & (words[kept].sum() >= min_words)
        if article.any():
            sums[0] += words @ (article & kept), words @ article
            sums[1] += words @ (1 - article & ~kept), words @ (1 - article)
        else:
            sums[2] += not kept.any(), 1
    return [part / whole if whole else np.nan for part, whole in sums]


def row(name, *figures):
    print(f"| {name} | {' | '.join('' if np.isnan(x) else f'{x:.1%}' for x in figures)} |", flush=True)


def mean(rows):
    return np.ma.masked_invalid(rows).mean(0).filled(np.nan)


def reference_pages(args, by_fold):
    print(
        "| Site | Article kept | Furniture removed | No article: dropped | The same without addresses | | |"
    )
    print("|---" + "|--:" * 6 + "|")
    rows = []
    for name, site in pages.labelled(args.folder).items():
        model = by_fold[pages.site_folds(args.folder)[name]]
        addresses = [page["url"] for page in pages.sites(args.folder)[name]]
        rows.append(shares(site, model, addresses) + shares(site, model))
        row(f"{name} ({len(site)})", *rows[-1])
    row("Mean over sites", *mean(rows))


def titles(args, by_fold):
    print("\n| Titles kept | With addresses | Without |\n|---|--:|--:|")
    rows = []
    for name, site in pages.labelled(args.folder).items():
        model = by_fold[pages.site_folds(args.folder)[name]]
        places = {
            n: [line.article for line in page].index(True)
            for n, page in enumerate(site)
            if pages.has_title(page)
        }
        addresses = [page["url"] for page in pages.sites(args.folder)[name]]
        if places:
            both = judged(site, model, addresses), judged(site, model)
            rows.append([np.mean([kept[n][place] for n, place in places.items()]) for kept in both])
    row("Mean over sites", *mean(rows))


def wrapped_documents(args, by_fold):
    """Both the furniture and the documents are from the fold that the model did not see."""
    print("\n| In other sites' furniture | Text kept | Furniture removed | The same without addresses | |")
    print("|---" + "|--:" * 4 + "|")
    chance, folds = random.Random(0), pages.site_folds(args.folder)
    for kind, sources in WRAPPED.items():
        rows = []
        for source in filter(pages.documents(args.folder).__contains__, sources):
            documents, fold = pages.documents(args.folder)[source], pages.source_fold(source)
            for name, site in pages.labelled(args.folder).items():
                if folds[name] == fold and (frames := list(filter(pages.has_title, site))):
                    chosen = chance.sample(documents, min(len(documents), 30))
                    made = [
                        pages.wrapped(chance.choice(frames), *pages.titled(one, chance)) for one in chosen
                    ]
                    addressed = shares(made, by_fold[fold], [""] * len(made))
                    rows.append(addressed[:2] + shares(made, by_fold[fold])[:2])
        if rows:
            row(kind, *mean(rows))


def native_documents(args, by_fold):
    """Documents with no furniture, which should lose nothing."""
    kept, words, dropped, documents = {}, {}, 0, 0
    for source, texts in pages.native(args.folder).items():
        model = by_fold[pages.fold_of_native(args.folder, source)]
        site = list(filter(None, pages.as_lines([(text, None) for text in texts])))
        kept[source] = [shares(site, model, addresses, 0)[0] for addresses in ([""] * len(site), None)]
        words[source] = sum(arabic_words(line.text) for page in site for line in page)
        sizes = boilerplate.surveyed(arrays.encode(texts), model)
        dropped += np.sum(boilerplate.article_words(sizes) < boilerplate.ARTICLE_WORDS)
        documents += len(texts)
    print("\n| Native documents | Kept, with their source as their site | Each alone |\n|---|--:|--:|")
    row("All words", *np.average(list(kept.values()), 0, list(words.values())))
    for source in sorted(kept, key=lambda source: min(kept[source]))[:5]:
        row(source, *kept[source])
    print(f"\n`default` takes {dropped} of {documents:,} for pages with no article.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="as for build_boilerplate.py")
    parser.add_argument(
        "--models", type=Path, default="boilerplate-folds", help="where the folds' models are kept"
    )
    parser.add_argument("--scale", type=float, default=1, help="train on this share of the pages and steps")
    parser.add_argument("--seed", type=int, default=0, help="the figures vary much from one seed to the next")
    args = parser.parse_args()
    by_fold = list(models(args))
    for measure in (reference_pages, titles, wrapped_documents, native_documents):
        measure(args, by_fold)
