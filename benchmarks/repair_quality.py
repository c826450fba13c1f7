"""How much of the damage that the usual tools make `repair` undoes exactly.

    python benchmarks/repair_quality.py CORPUS... [--damage FOLDER] [--bidi FOLDER ...] [--show N]

Lines of the first CORPUS are damaged with arabic_reshaper and python-bidi. Older versions of python-bidi
reorder differently. To measure one, run `pip install --target FOLDER python-bidi==0.6.6` and pass
`--bidi FOLDER`. A line that is damaged as it was published is left out.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
from collections import Counter
from itertools import chain
from pathlib import Path

import held_out
from arabic_reshaper import ArabicReshaper
from arabic_reshaper.arabic_reshaper import HARAKAT_RE
from bidi import get_display

from ghirbal import repair
from ghirbal.damage.characters import ALLAH, FORMS
from ghirbal.report.visible import visible

ARABIC_WORD = re.compile("[\u0621-\u064a]")
MARK_IN_LIGATURE = re.compile(f"ل{HARAKAT_RE.pattern}+[اأإآ]")
WITNESS = "أعلنت وزارة الصحة عن افتتاح مستشفى جديد في العاصمة خلال الأسبوع."
REORDER = """
import json, sys, bidi, bidi.algorithm
lines, drawn = json.load(sys.stdin), {}
for module in (bidi, bidi.algorithm):
    if hasattr(module, "get_display"):
        drawn[module.__name__] = results = []
        for line in lines:
            try:
                results.append(module.get_display(line))
            except AssertionError:  # bidi.algorithm refuses characters newer than it is
                results.append(None)
json.dump(drawn, sys.stdout)
"""


def lines_of(path):
    return [line for text in held_out.texts_of(path) for line in text.split("\n") if line.strip()]


def reorder(lines, folder):
    """The lines as each `get_display` of the python-bidi in `folder` draws them."""
    environment = os.environ | ({"PYTHONPATH": str(folder)} if folder else {})
    command = [sys.executable, "-c", REORDER]
    done = subprocess.run(command, input=json.dumps(lines), env=environment, capture_output=True, text=True)
    done.check_returncode()
    return json.loads(done.stdout)


def near_difference(one, other):
    return max(next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), 0) - 25, 0)


def measure(name, damaged, expected, show):
    pairs = [(bad, good) for bad, good in zip(damaged, expected, strict=True) if bad is not None]
    misses = [(got, good) for bad, good in pairs if (got := repair(bad)) != good]
    for got, good in misses[:show]:
        start = near_difference(got, good)
        print(
            f"{name}\n   got {visible(got[start : start + 90])}\n  want {visible(good[start : start + 90])}"
        )
    # Both spellings of tanwin with alef are right, and two versions of python-bidi draw them alike.
    wrong = sum(
        got.replace("\u064bا", "ا\u064b") != good.replace("\u064bا", "ا\u064b") for got, good in misses
    )
    return {(name, "exact"): len(pairs) - len(misses), (name, "wrong"): wrong, (name, "lines"): len(pairs)}


def swap_lam_alef(line):
    return re.sub("(ل)([اأإآ])", r"\2\1", line)


def reverse_words(line):
    return " ".join(reversed(line.split(" ")))


def spared(lines):
    """Correct fragments of one to nine words that stay as they are, each after some damaged lines."""
    chance = random.Random(0)
    fragments = []
    for words in (line.split() for line in lines if line.isprintable()):
        start = chance.randrange(len(words))
        fragments.append(" ".join(words[start : start + chance.randint(1, 9)]))
    for name, damage in (("reversed", get_display), ("swapped", swap_lam_alef), ("turned", reverse_words)):
        for count in (1, 4):
            before = f"{damage(WITNESS)}\n" * count
            same = sum(repair(before + text).endswith(f"\n{text}") for text in fragments)
            label, total = f"correct fragments unchanged after {count} {name} lines", len(fragments)
            yield {(label, "exact"): same, (label, "wrong"): total - same, (label, "lines"): total}


def restored(lines, bidi_folders, show):
    for harakat in (False, True):
        reshape = ArabicReshaper({"delete_harakat": not harakat}).reshape
        label = "with harakat" if harakat else "without harakat"
        kept = [line for line in lines if not (harakat and MARK_IN_LIGATURE.search(line))]
        # Marks that the reshaper deletes are lost for good.
        expected = kept if harakat else [HARAKAT_RE.sub("", line) for line in kept]
        shaped = [reshape(line) for line in kept]
        yield measure(f"shaped, {label}", shaped, expected, show)
        for folder in bidi_folders:
            for module, drawn in reorder(shaped, folder).items():
                tool = f"{module} {folder.name if folder else 'as installed'}"
                yield measure(f"shaped and reordered, {label}, {tool}", drawn, expected, show)
    for folder in bidi_folders:
        for module, drawn in reorder(lines, folder).items():
            yield measure(
                f"reordered only, {module} {folder.name if folder else 'as installed'}", drawn, lines, show
            )
    sentences = [line for line in lines if sum(map(bool, map(ARABIC_WORD.search, line.split()))) >= 5]
    yield measure("reordered only, five words or more", map(get_display, sentences), sentences, show)
    for name, damage in (("lam-alef swapped", swap_lam_alef), ("words reversed", reverse_words)):
        changed = [line for line in lines if damage(line) != line]
        yield measure(name, map(damage, changed), changed, show)
    for page in ("cp1256", "latin-1", "cp1252", "cp1251"):
        characters = [bytes([byte]).decode(page, "ignore") or chr(byte) for byte in range(256)]
        misread = ["".join(characters[byte] for byte in line.encode()) for line in lines]
        yield measure(f"UTF-8 read as {page}", misread, lines, show)
    legacy = [line for line in lines if line.encode("cp1256", "replace").decode("cp1256") == line]
    for page in ("latin-1", "cp1251"):
        misread = [line.encode("cp1256").decode(page, "replace") for line in legacy]
        yield measure(f"cp1256 read as {page}", misread, legacy, show)


def measure_part(files, args):
    lines = [
        line
        for path in files
        if path.parent == args.corpus[0]
        for line in lines_of(path)
        if sum(ARABIC_WORD.search(word) is not None for word in line.split()) >= 3
        and FORMS.isdisjoint(line)
        and ALLAH not in line
    ]
    lines = random.Random(0).sample(lines, round(len(lines) * args.share))
    lines = [line for line in lines if repair(line) == line]
    results = chain(restored(lines, [None, *args.bidi], args.show), spared(lines))
    return {key: n for result in results for key, n in result.items()}


def known_answers(folder):
    exact, rows = Counter(), Counter()
    for name in ("cases", "wild"):
        for row in map(json.loads, (folder / f"{name}.jsonl").read_bytes().splitlines()):
            given, expected = row["input"], row["expected"]
            if expected is None:
                continue
            kind = (
                "must not change" if given == expected else "pdf_book" if row["kind"] == "pdf_book" else name
            )
            if row["kind"] == "json_escape":
                right = json.loads(repair(json.dumps(json.loads(given), ensure_ascii=False))) == json.loads(
                    expected
                )
            else:
                right = repair(given) == expected
            rows[kind] += 1
            exact[kind] += right
    for kind, count in rows.items():
        print(f"{exact[kind] / count:8.2%}  of {count:6}  {kind}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    held_out.add_arguments(parser)
    parser.add_argument("--damage", type=Path, help="the folder of cases.jsonl and wild.jsonl")
    parser.add_argument("--bidi", type=Path, action="append", default=[])
    parser.add_argument("--share", type=float, default=0.1, help="the share of lines to damage")
    parser.add_argument("--show", type=int, default=0, help="print N misses of each kind")
    args = parser.parse_args()

    counts = Counter()
    for part in held_out.measure(measure_part, args):
        counts.update(part)
    print("   exact  but for the side of tanwin")
    for name in dict.fromkeys(name for name, _ in counts if counts[name, "lines"]):
        exact, wrong, lines = (counts[name, what] for what in ("exact", "wrong", "lines"))
        print(f"{exact / lines:8.2%}  {1 - wrong / lines:8.2%}  of {lines:6}  {name}")
    if args.damage:
        known_answers(args.damage)


if __name__ == "__main__":
    main()
