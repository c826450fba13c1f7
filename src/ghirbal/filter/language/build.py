"""Rebuild the model of spelling: `python -m ghirbal.filter.language.build CORPUS...`.

Each CORPUS is a folder of `*.jsonl.gz` files, one a source, whose rows have `text`. The manifest says which
sources to read, and the language of each. Needs the `train` extra, and wordfreq for the word lists.
"""

import argparse
import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from ghirbal import sources
from ghirbal.filter.language import model
from ghirbal.filter.language.letters import EXTENDED, LETTER, words

ARABIC = "arabic"

Frequencies = Mapping[bytes, float]

# These were chosen among a dozen trials on the reference corpus, with Ottoman, Azerbaijani or Jawi left out.
# Frequencies are raised to this power, so that a few function words do not decide the fit.
_DAMPING = 0.75
# The word list's part of its language. For Arabic it brings dialect and foreign names.
_LISTED_SHARE = 0.4
_LISTED_WORDS = 300_000
# All other languages together weigh this much beside Arabic: it is worse to drop Arabic than to keep them.
_OTHERS_WEIGHT = 0.6
_INVERSE_PENALTY = 400_000

_PLAIN = bytes(code & LETTER if code >= EXTENDED else code for code in range(256))


def texts_of(path: Path) -> list[str]:
    with gzip.open(path) as rows:
        return [json.loads(row)["text"] for row in rows]


def source_files(corpora: Iterable[Path]) -> dict[str, Path]:
    paths = (path for folder in corpora for path in sorted(folder.glob("*.jsonl.gz")))
    return {path.name.removesuffix(".jsonl.gz"): path for path in paths}


def counted(texts: Iterable[str]) -> Frequencies:
    counts = Counter(word.translate(_PLAIN) for text in texts for word in words(text))
    return {word: count**_DAMPING for word, count in counts.items()}


def listed(code: str) -> Frequencies:
    """The commonest words of a language in the wordfreq package."""
    from wordfreq import get_frequency_dict

    found: defaultdict[bytes, float] = defaultdict(float)
    for entry, share in list(get_frequency_dict(code).items())[:_LISTED_WORDS]:
        for word in words(entry):
            found[word.translate(_PLAIN)] += share**_DAMPING
    return found


def _mixture(parts: Iterable[tuple[Frequencies, float]]) -> Frequencies:
    """Each part scaled to add up to its share."""
    mixed: defaultdict[bytes, float] = defaultdict(float)
    for frequencies, share in parts:
        total = sum(frequencies.values())
        for word, frequency in frequencies.items():
            mixed[word] += frequency / total * share
    return mixed


def fit(texts: Iterable[tuple[str, Frequencies]], lists: Mapping[str, Frequencies]) -> np.ndarray:
    """The weights, from each source's language and words. Every language but Arabic counts the same."""
    from scipy.sparse import csr_matrix
    from sklearn.linear_model import LogisticRegression

    pooled: defaultdict[str, Counter[bytes]] = defaultdict(Counter)
    for language, frequencies in texts:
        pooled[language].update(frequencies)
    languages = {
        language: _mixture([(own, 1 - _LISTED_SHARE), (lists.get(language, own), _LISTED_SHARE)])
        for language, own in pooled.items()
    }
    arabic = languages.pop(ARABIC)
    others = _mixture((own, _OTHERS_WEIGHT / len(languages)) for own in languages.values())
    rows = [model.features(word) for word in (*arabic, *others)]
    places, edges = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    features = csr_matrix((np.ones(len(places)), places, edges), (len(rows), 1 << model.BITS))
    features.sum_duplicates()
    fitted = LogisticRegression(
        C=_INVERSE_PENALTY, solver="liblinear", tol=0.01, fit_intercept=False, random_state=0
    ).fit(features, np.arange(len(rows)) >= len(arabic), [*arabic.values(), *others.values()])
    weights: np.ndarray = np.rint(fitted.coef_[0] * model.NAT).clip(-127, 127).astype(np.int8)
    return weights


def build(corpora: list[Path], manifest: Path, folder: Path) -> None:
    section = sources.listed("language", manifest)
    files = source_files(corpora)
    if missing := [text["source"] for text in section["texts"] if text["source"] not in files]:
        raise SystemExit(f"No folder holds {missing[0]}.jsonl.gz, which {manifest} lists.")
    if not {text["language"] for text in section["texts"]} > {ARABIC}:
        raise SystemExit(f'{manifest} must list texts whose language is "{ARABIC}", and texts in another.')
    sources.check("language", (text["source"] for text in section["texts"]), folder)
    weights = fit(
        ((text["language"], counted(texts_of(files[text["source"]]))) for text in section["texts"]),
        {entry["language"]: listed(entry["code"]) for entry in section.get("word_lists", [])},
    )
    folder.mkdir(parents=True, exist_ok=True)
    model.save_weights(weights, folder)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m ghirbal.filter.language.build", description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+")
    parser.add_argument("-o", "--output", type=Path, default=model.FOLDER, help="default: the package's own")
    parser.add_argument("--sources", type=Path, default=sources.MANIFEST, help="default: the shipped model's")
    args = parser.parse_args()
    build(args.corpus, args.sources, args.output)


if __name__ == "__main__":
    main()
