"""How much of a PDF page comes back, beside arafix and NFKC.

    python benchmarks/pdf_repair.py PAIRS CORPUS... [--font FAMILY]... [--peer arafix]

PAIRS is a `.jsonl.gz` file with a row for each extracted page: `input` is what the extractor gave and
`expected` the text of the page. `source` starts with the name of the page's source in CORPUS and a colon.
`style` is `vocalised` or something else, and `producer`, `font` and `extractor` say how the page was made.

Words are runs of letters, marks and digits, compared in NFC. A page's accuracy is the longest common
subsequence of its words and the true ones, over the true ones. It is exact if it has the same characters and
its spaces in the same places, and bad under 80%.
"""

import argparse
import gzip
import json
import re
import time
import unicodedata
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import held_out

from ghirbal import repair, scan
from ghirbal.damage.characters import MARKS

WORD = re.compile(f"(?:[^\\W_]|[{MARKS}])+")
BAD = 0.8


def words(text):
    return WORD.findall(unicodedata.normalize("NFC", text))


def accuracy(text, expected):
    """The longest common subsequence, a row of its table at a time in the bits of one integer."""
    truth = words(expected)
    places = defaultdict(int)
    for place, word in enumerate(truth):
        places[word] |= 1 << place
    row = full = (1 << len(truth)) - 1
    for word in words(text):
        matches = row & places[word]
        row = ((row + matches) | (row - matches)) & full
    return 1 - row.bit_count() / max(len(truth), 1)


def tools(peers):
    found = {"none": str, "NFKC": partial(unicodedata.normalize, "NFKC")}
    if "arafix" in peers:
        import arafix

        found["arafix"] = arafix.fix
    return found | {"ghirbal": repair}


def measure(files, args):
    """Totals by whether the page is vocalised, the tool and the extractor."""
    sources = set(map(held_out.source_of, files))
    with gzip.open(args.pairs) as rows:
        pages = [page for page in map(json.loads, rows) if page["source"].partition(":")[0] in sources]
    pages = [page for page in pages if not args.font or page["font"] in args.font]
    totals = defaultdict(Counter)
    for tool, run in tools(args.peer).items():
        for page in pages:
            started = time.process_time()
            result = run(page["input"])
            seconds = time.process_time() - started
            right = accuracy(result, page["expected"])
            figures = {
                "pages": 1,
                "words": right,
                "exact": result.split() == page["expected"].split(),
                "worse": right < accuracy(page["input"], page["expected"]),
                "bad": right < BAD,
                "reported": tool == "ghirbal" and right < BAD and bool(scan(result)),
                "characters": len(page["input"]),
                "seconds": seconds,
            }
            for extractor in ("all", page["extractor"]):
                totals[page["style"] == "vocalised", tool, extractor].update(figures)
    return dict(totals)


def row(label, total):
    pages = total["pages"]
    shares = f"{total['words'] / pages:.1%} | {total['exact'] / pages:.1%} | {total['worse'] / pages:.2%}"
    reported = f"{total['reported'] / total['bad']:.0%}" if total["reported"] else ""
    speed = total["characters"] / max(total["seconds"], 1e-6) / 1e6
    return f"| {label} | {pages:,} | {shares} | {total['bad']:,} | {reported} | {speed:.2f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pairs", type=Path)
    held_out.add_arguments(parser)
    parser.add_argument("--font", action="append", help="only the pages in this font")
    parser.add_argument("--peer", action="append", default=[], choices=["arafix"])
    args = parser.parse_args()

    totals = defaultdict(Counter)
    for part in held_out.measure(measure, args):
        for key, total in part.items():
            totals[key].update(total)
    for vocalised in (False, True):
        print(
            f"\n| {'Vocalised' if vocalised else 'Unvocalised'} | Pages | Words | Exact | Worse | Bad ",
            end="",
        )
        print("| Bad, with a finding | Million characters a second |")
        rows = {key[1:]: total for key, total in totals.items() if key[0] == vocalised}
        for (tool, extractor), total in sorted(rows.items(), key=lambda item: item[0][1] != "all"):
            if extractor == "all" or tool == "ghirbal":
                print(row(tool if extractor == "all" else f"{extractor}, then ghirbal", total))


if __name__ == "__main__":
    main()
