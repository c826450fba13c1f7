"""What `repair` does to published text, which is nearly all correct.

    python benchmarks/harm.py CORPUS... [--fragments] [--lines FILE]

It counts the lines that have a finding, and those in which a word changes. Published text holds some true
damage, so read the lines that `--lines` writes. With `--fragments` each line is cut into pieces of one to six
words, and each piece is repaired on its own.
"""

import argparse
import random
from bisect import bisect_right
from collections import Counter, defaultdict
from itertools import accumulate
from pathlib import Path

import held_out
from pdf_repair import words

from ghirbal.damage import mend
from ghirbal.damage.characters import FORMS
from ghirbal.report.visible import visible

# Cutting the rest of a long line would add time and little else.
FIRST_WORDS = 18


def fragments(text, chance):
    for line in text.split("\n"):
        some, size = line.split()[:FIRST_WORDS], chance.randint(1, 6)
        yield from (" ".join(some[start : start + size]) for start in range(0, len(some), size))


def lines_with_findings(text):
    repaired, findings = mend(text)
    if not findings:
        return
    before, after = text.split("\n"), repaired.split("\n")
    ends, rules = list(accumulate(len(line) + 1 for line in before)), defaultdict(set)
    for finding in findings:
        rules[bisect_right(ends, finding.start)].add(finding.rule + "?" * (finding.repair is None))
    for number, some in rules.items():
        yield "+".join(sorted(some)), before[number], after[number]


def measure(files, args):
    counts, shown, chance = Counter(), [], random.Random(0)
    for path in files:
        for document in held_out.texts_of(path):
            for text in fragments(document, chance) if args.fragments else [document]:
                counts["lines"] += sum(bool(line.strip()) for line in text.split("\n"))
                for rules, before, after in lines_with_findings(text):
                    # A line with glyph forms is damaged, whatever else is done to it.
                    if not FORMS.isdisjoint(before):
                        counts["with glyph forms"] += 1
                        continue
                    changed = words(before) != words(after)
                    counts[rules, changed] += 1
                    source = held_out.source_of(path)
                    shown.append(
                        "\t".join([rules, "word" * changed, source, visible(before), visible(after)])
                    )
    return counts, shown


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    held_out.add_arguments(parser)
    parser.add_argument("--fragments", action="store_true")
    parser.add_argument("--lines", type=Path, help="write the lines with findings here, as they were and are")
    args = parser.parse_args()

    counts, shown = Counter(), []
    for more_counts, more_shown in held_out.measure(measure, args):
        counts += more_counts
        shown += more_shown
    lines, with_forms = counts.pop("lines"), counts.pop("with glyph forms", 0)
    print(f"{lines:,} lines, of which {with_forms:,} have glyph forms. Of the rest:")
    print("| Rules (? is reported only) | Lines with a finding | With a word changed |")
    for rules in sorted({rules for rules, _ in counts}):
        print(f"| {rules} | {counts[rules, False] + counts[rules, True]:,} | {counts[rules, True]:,} |")
    if args.lines:
        args.lines.write_text("".join(f"{line}\n" for line in sorted(shown)), "utf-8")


if __name__ == "__main__":
    main()
