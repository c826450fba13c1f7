"""Rebuild the rules' tables: `python -m ghirbal.damage.build CORPUS...`.

Each CORPUS is a folder of `*.jsonl.gz` files, one a source, whose rows have `text`. Only statistics of
letters, words and word pairs come out.
"""

import argparse
import gzip
import json
import textwrap
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ghirbal import sources
from ghirbal.damage import build_language, hashed, language, punctuation, tables
from ghirbal.damage.alphabet import LAST_ARABIC, TRIGRAMS, spell, trigrams
from ghirbal.damage.build_layout import examples_of, layout_weights
from ghirbal.damage.build_light_marks import light_mark_weights
from ghirbal.damage.build_vectors import write_vectors
from ghirbal.damage.font_habits import ligatures
from ghirbal.damage.marks import FIRST_LETTER, mark_contexts

Floats = NDArray[np.float64]

# How many of the commonest words have their swapped spellings listed, and have their letters counted.
SWAPPED_WORDS, SPELT_WORDS = 70_000, 200_000
CLASSED_WORDS = 12_000
TRIGGER_WORDS = 5_000
_AS_MANY_WORDS = 20e6
# In characters. A line of a PDF starts and ends anywhere in a sentence.
_PRINTED_LINE = 150


def _quarter_nats(nats: Floats) -> bytes:
    return np.clip(np.rint(nats * tables.NAT), -127, 127).astype(np.int8).tobytes()


def _count(indexes: Iterable[int]) -> Floats:
    return np.bincount(np.fromiter(indexes, np.int64), minlength=TRIGRAMS).astype(np.float64)


def _next_symbol_costs(counts: Floats) -> bytes:
    """-log P(third | first two), backed off to shorter contexts (Witten-Bell)."""
    cube = counts.reshape(64, 64, 64)
    likelihood = np.full(64, 1 / 64)
    for seen in (cube.sum((0, 1)), cube.sum(0), cube):
        kinds = np.maximum((seen > 0).sum(-1, keepdims=True), 1)
        likelihood = (seen + kinds * likelihood) / (seen.sum(-1, keepdims=True) + kinds)
    return _quarter_nats(-np.log(likelihood))


def reversal_odds(weights: dict[bytes, float]) -> bytes:
    """Logistic regression that tells a word from its mirror image by its trigrams and bigrams."""
    keys = [key for key in weights if len(key) > 1]
    weight = np.array([weights[key] for key in keys])
    word = np.repeat(np.arange(len(keys)), [len(key) for key in keys])
    trigram = np.array([index for key in keys for index in trigrams(key)])
    triples, pairs = np.zeros((64, 64, 64)), np.zeros((64, 64))
    scales = [np.ones_like(triples), np.ones_like(pairs)]
    for _ in range(150):
        # Sharing through bigrams gives trigrams that were never seen a sensible value.
        forward = triples + pairs[:, :, None] + pairs[None, :, :]
        odds = forward.T - forward
        error = weight / (1 + np.exp(-np.bincount(word, odds.ravel()[trigram])))
        slope = np.bincount(trigram, error[word], TRIGRAMS).reshape(64, 64, 64)
        slope = slope - slope.T
        for values, step, scale in zip((triples, pairs), (slope, slope.sum(2) + slope.sum(0)), scales):  # noqa: B905
            step = step - 4 * values
            scale += step**2
            values += 0.25 * step / np.sqrt(scale)
    return _quarter_nats(odds)


def mark_costs(lines: list[str]) -> bytes:
    """-log P(mark | its letter and the next), in lines with a few marks: only those are ever in doubt."""
    contexts, spelt = [], []
    for line in lines:
        if 0 < len(found := mark_contexts(line)) <= len(line) / 10:
            contexts += found
            spelt.append(spell(line))
    letters = np.frombuffer(b" %b " % b" ".join(spelt), np.uint8).astype(np.int64)
    letters = np.where(letters == 32, 0, letters & 63)
    # The middle axis splits in two at FIRST_LETTER.
    marked = _count(contexts).reshape(64, 2, FIRST_LETTER, 64)
    places = (letters[1:-1] * 2 + (letters[:-2] == 0)) * 64 + letters[2:]
    pairs = np.bincount(places, minlength=64 * 2 * 64).reshape(64, 2, 1, 64)
    on_letter = (marked.sum(3, keepdims=True) + 0.1) / (pairs.sum(3, keepdims=True) + 1000)
    return _quarter_nats(-np.log((marked + 100 * on_letter) / (pairs + 100)))


def word_classes(lines: list[list[bytes]], frequent: list[bytes]) -> dict[str, bytes]:
    """Cluster words by their neighbours, then count which class follows which."""
    known = set(frequent)
    ids: dict[bytes | int, int] = {b"": 0}
    stream = [0]
    for keys in lines:
        stream += [ids.setdefault(k if k in known else language.ends(k), len(ids)) for k in keys] + [0]
    left, right = np.array(stream[:-1]), np.array(stream[1:])
    size = language.CLASSES
    classes = np.zeros(len(ids), np.int64)
    classes[np.argsort(-np.bincount(left)[1:], kind="stable") + 1] = np.arange(len(ids) - 1) % (size - 1) + 1
    random = np.random.default_rng(0)
    for _ in range(60):
        pairs = (
            np.bincount(classes[left] * size + classes[right], minlength=size**2).reshape(size, size) + 0.5
        )
        after = np.bincount(left * size + classes[right], minlength=len(ids) * size).reshape(-1, size)
        before = np.bincount(right * size + classes[left], minlength=len(ids) * size).reshape(-1, size)
        fit = after @ np.log(pairs / pairs.sum(1)[:, None]).T + before @ np.log(pairs / pairs.sum(0))
        # Moving every word at once oscillates. Class 0 is the line's edge.
        moving = random.random(len(ids)) < 0.5
        classes = np.where(moving, fit[:, 1:].argmax(1) + 1, classes)
        classes[0] = 0
    by_ends = np.full(TRIGRAMS, np.bincount(classes).argmax(), np.int8)
    for token, number in ids.items():
        if isinstance(token, int):
            by_ends[token] = classes[number]
    pairs = np.bincount(classes[left] * size + classes[right], minlength=size**2).reshape(size, size) + 2.0
    return {
        "word_classes": tables.pack_words({key: int(classes[ids[key]]) for key in frequent if key in ids}),
        "classes_by_ends": by_ends.tobytes(),
        "class_pair_odds": _quarter_nats(np.log(pairs.T / pairs)),
    }


def swap_triggers(costs: dict[bytes, int], counts: Counter[bytes]) -> bytes:
    """Common words as PDF extraction misspells them, each with the place of its rarest trigram."""
    seen: Counter[int] = Counter()
    for key, count in counts.items():
        seen.update(dict.fromkeys(trigrams(key), count))
    rare = seen.total() / 100_000
    triggers: dict[bytes, int] = {}
    for rank, key in enumerate(sorted(costs, key=lambda key: (costs[key], key))[:SWAPPED_WORDS]):
        for swapped in ligatures.misspellings(key, beyond_lam_alef=rank < TRIGGER_WORDS):
            rates = [seen[index] for index in trigrams(swapped)]
            # The screen stops at each anchor, so only a common word may have one that clean text holds often.
            worthwhile = min(rates) < max(2 * counts[key], rare)
            # The misspelling is no word, or one that is 150 times rarer.
            if (
                worthwhile
                and max(key) <= LAST_ARABIC
                and costs.get(swapped, 255) - costs[key] > 5 * tables.NAT
            ):
                triggers[swapped] = rates.index(min(rates))
    return tables.pack_words(triggers)


def _lines_of(source: Path) -> list[str]:
    """Boilerplate counts once."""
    with gzip.open(source) as rows:
        return list(dict.fromkeys(line for row in rows for line in json.loads(row)["text"].split("\n")))


def _word_counts(lines: list[str]) -> Counter[bytes]:
    return Counter(key for line in lines for key in spell(line).split() if len(key) <= 16)


def _junction_costs(lines: list[str]) -> bytes:
    printed = (part for line in lines for part in textwrap.wrap(line, _PRINTED_LINE, break_on_hyphens=False))
    junctions = Counter(junction for part in printed for junction in punctuation.read(part).junctions)
    counts = np.zeros(TRIGRAMS)
    for junction, count in junctions.items():
        np.add.at(counts, punctuation.junction_trigrams(junction), count)
    return _next_symbol_costs(counts)


def write_tables(arabic: list[Path], others: list[Path], word_lists: list[str], folder: Path) -> None:
    """`others` are texts in other languages, and `word_lists` the codes of languages in wordfreq."""
    by_source = {source: _lines_of(source) for source in arabic + others}
    lines = [line for own in by_source.values() for line in own]
    arabic_lines = [line for source in arabic for line in by_source[source]]
    counts_in = {source: _word_counts(own) for source, own in by_source.items()}
    counts = sum((counts_in[source] for source in arabic), Counter[bytes]())
    listed = {code: build_language.listed_shares(code) for code in word_lists}
    costs = build_language.word_costs(
        [build_language.shares(counts), *(listed[code] for code in listed if code == "ar")],
        [build_language.shares(counts_in[source]) for source in others]
        + [listed[code] for code in listed if code != "ar"],
    )
    # Damped within each source, so that no publisher's pet words and no large source dominate.
    weights: dict[bytes, float] = {}
    for own_counts in counts_in.values():
        for key, count in own_counts.items():
            weights[key] = weights.get(key, 0) + count**0.75
    ranked = sorted(weights, key=lambda key: (-weights[key], key))
    common = sorted(costs, key=lambda key: (costs[key], key))[:SPELT_WORDS]
    for key in common:  # The word lists bring the dialects, and count as much as a large source.
        weights[key] = weights.get(key, 0) + (_AS_MANY_WORDS * np.exp(-costs[key] / tables.NAT)) ** 0.75
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in {
        "reversal_odds": reversal_odds(weights),
        "spelling": _next_symbol_costs(_count(i for key in weights for i in trigrams(b"\0" + key))),
        "marks": mark_costs(lines),
        "junctions": _junction_costs(arabic_lines),
        "swap_triggers": swap_triggers(costs, sum(counts_in.values(), Counter[bytes]())),
        **word_classes(
            [keys for line in lines if len(keys := spell(line).split()) > 2], ranked[:CLASSED_WORDS]
        ),
    }.items():
        tables.write(folder, name, data)
    tokens = [punctuation.read(line).keys for line in lines]
    write_vectors(tokens, folder)
    # The rest read the word classes and the vectors that were just written.
    tables.use(folder)
    tables.write(folder, "layout", layout_weights(list(map(examples_of, by_source.values()))))
    hashed.write(folder / "words.table", costs)
    hashed.write(folder / "word_pairs.table", build_language.pair_gains(tokens))
    hashed.write(folder / "vowels.table", build_language.vowel_costs(arabic_lines))
    # This one reads those three.
    hashed.write(folder / "light_marks.table", light_mark_weights([by_source[source] for source in arabic]))


def build(corpora: list[Path], folder: Path, manifest: Path | None, without: Collection[str] = ()) -> None:
    """From the sources that `manifest` lists, less the repositories in `without`, or from every file."""
    files = {
        path.name.removesuffix(".jsonl.gz"): path for at in corpora for path in sorted(at.glob("*.jsonl.gz"))
    }
    listed: dict[str, Any] = {"word_lists": [], "texts": [{"source": name, "arabic": True} for name in files]}
    if manifest:
        listed = sources.listed("damage", manifest)
    listed["texts"] = [text for text in listed["texts"] if text.get("repo") not in without]
    if missing := [text["source"] for text in listed["texts"] if text["source"] not in files]:
        raise SystemExit(f"No folder holds {missing[0]}.jsonl.gz, which {manifest} lists.")
    if not listed["texts"]:
        raise SystemExit("The folders hold no *.jsonl.gz file to build from.")
    sources.check("damage", (text["source"] for text in listed["texts"]), folder)
    write_tables(
        [files[text["source"]] for text in listed["texts"] if text["arabic"]],
        [files[text["source"]] for text in listed["texts"] if not text["arabic"]],
        [code for word_list in listed["word_lists"] for code in word_list["languages"]],
        folder,
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m ghirbal.damage.build", description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+")
    parser.add_argument("-o", "--output", type=Path, default=tables.FOLDER, help="default: the package's own")
    parser.add_argument("--sources", type=Path, help="use only the sources that this manifest lists")
    parser.add_argument(
        "--without", action="append", default=[], help="leave this repository of the manifest out"
    )
    args = parser.parse_args()
    if args.without and not args.sources:
        parser.error("--without needs --sources, which says what each repository holds")
    build(args.corpus, args.output, args.sources, args.without)


if __name__ == "__main__":
    main()
