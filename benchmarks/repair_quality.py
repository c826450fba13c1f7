"""How much damage `repair` undoes exactly, and how much clean text it changes.

    python benchmarks/repair_quality.py CORPUS [--damage FOLDER] [--bidi FOLDER ...] [--show N]

Lines come from the sources of CORPUS that the rules' tables were not built on, and are damaged with
arabic_reshaper and python-bidi. Older versions of python-bidi reorder differently. To measure one, run
`pip install --target FOLDER python-bidi==0.6.6` and pass `--bidi FOLDER`.
"""

import argparse
import gzip
import json
import os
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from arabic_reshaper import ArabicReshaper
from arabic_reshaper.arabic_reshaper import HARAKAT_RE

from ghirbal import repair, scan
from ghirbal.damage import tables
from ghirbal.damage.characters import ALLAH, FORMS
from ghirbal.report.visible import visible

ARABIC_WORD = re.compile("[\u0621-\u064a]")
MARK_IN_LIGATURE = re.compile(f"ل{HARAKAT_RE.pattern}+[اأإآ]")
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


def read_documents(corpus):
    for path in sorted(corpus.glob("*.jsonl.gz")):
        with gzip.open(path) as rows:
            yield path.name, [json.loads(row)["text"] for row in rows]


def reorder(lines, folder):
    """The lines as each `get_display` of the python-bidi in `folder` draws them."""
    environment = os.environ | ({"PYTHONPATH": str(folder)} if folder else {})
    command = [sys.executable, "-c", REORDER]
    done = subprocess.run(command, input=json.dumps(lines), env=environment, capture_output=True, text=True)
    done.check_returncode()
    return json.loads(done.stdout)


def measure(name, damaged, expected, show):
    pairs = [(bad, good) for bad, good in zip(damaged, expected, strict=True) if bad is not None]
    misses = [(got, good) for bad, good in pairs if (got := repair(bad)) != good]
    print(f"{1 - len(misses) / len(pairs):8.2%}  of {len(pairs):6}  {name}", flush=True)
    for got, good in misses[:show]:
        start = max(len(os.path.commonprefix([got, good])) - 25, 0)
        print(f"      got {visible(got[start : start + 90])}\n     want {visible(good[start : start + 90])}")


def restored(lines, bidi_folders, show):
    for harakat in (False, True):
        reshape = ArabicReshaper({"delete_harakat": not harakat}).reshape
        label = "with harakat" if harakat else "without harakat"
        kept = [line for line in lines if not (harakat and MARK_IN_LIGATURE.search(line))]
        # Marks that the reshaper deletes are lost for good.
        expected = kept if harakat else [HARAKAT_RE.sub("", line) for line in kept]
        shaped = [reshape(line) for line in kept]
        measure(f"shaped, {label}", shaped, expected, show)
        for folder in bidi_folders:
            for module, drawn in reorder(shaped, folder).items():
                tool = f"{module} {folder.name if folder else 'as installed'}"
                measure(f"shaped and reordered, {label}, {tool}", drawn, expected, show)
    for folder in bidi_folders:
        for module, drawn in reorder(lines, folder).items():
            measure(
                f"reordered only, {module} {folder.name if folder else 'as installed'}", drawn, lines, show
            )
    for page in ("cp1256", "latin-1", "cp1252", "cp1251"):
        characters = [bytes([byte]).decode(page, "ignore") or chr(byte) for byte in range(256)]
        misread = ["".join(characters[byte] for byte in line.encode()) for line in lines]
        measure(f"UTF-8 read as {page}", misread, lines, show)
    legacy = [line for line in lines if line.encode("cp1256", "replace").decode("cp1256") == line]
    for page in ("latin-1", "cp1251"):
        misread = [line.encode("cp1256").decode(page, "replace") for line in legacy]
        measure(f"cp1256 read as {page}", misread, legacy, show)


def false_alarms(sources, label, show):
    """Lines that hold glyph forms or direction controls are true damage, and are counted apart."""
    lines, changed = 0, Counter()
    for name, documents in sources:
        for line in (line for document in documents for line in document.split("\n") if line.strip()):
            lines += 1
            if (repaired := repair(line)) != line:
                rules = "+".join(sorted({finding.rule for finding in scan(line)}))
                changed[rules] += 1
                if show and FORMS.isdisjoint(line) and rules != "control-residue":
                    start = max(len(os.path.commonprefix([line, repaired])) - 25, 0)
                    print(f"    {name} {rules}: {visible(line[start : start + 90])}")
    print(f"{changed.total()} of {lines} published lines change ({label}): {dict(changed)}", flush=True)


def known_answers(folder):
    exact, rows = Counter(), Counter()
    for name in ("cases", "wild"):
        for row in map(json.loads, (folder / f"{name}.jsonl").read_text("utf-8").splitlines()):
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
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--damage", type=Path, help="the folder of cases.jsonl and wild.jsonl")
    parser.add_argument("--bidi", type=Path, action="append", default=[])
    parser.add_argument("--lines", type=int, default=10_000, help="how many lines to damage")
    parser.add_argument("--show", type=int, default=0, help="print N misses of each kind, and false alarms")
    args = parser.parse_args()

    built_on = (tables.FOLDER / "sources.txt").read_text("utf-8").split()
    sources = list(read_documents(args.corpus))
    held_out = [source for source in sources if source[0] not in built_on]
    lines = [
        line
        for _, documents in held_out
        for document in documents
        for line in document.split("\n")
        if sum(ARABIC_WORD.search(word) is not None for word in line.split()) >= 3
        and FORMS.isdisjoint(line)
        and ALLAH not in line
    ]
    restored(random.Random(0).sample(lines, min(args.lines, len(lines))), [None, *args.bidi], args.show)
    false_alarms(held_out, "held-out sources", args.show)
    false_alarms([source for source in sources if source[0] in built_on], "the tables' sources", args.show)
    if args.damage:
        known_answers(args.damage)


if __name__ == "__main__":
    main()
