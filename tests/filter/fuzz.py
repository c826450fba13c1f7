"""Awkward bytes through every kernel. `test_fuzz.py` runs a few rounds. For a long run:

NUMBA_BOUNDSCHECK=1 PYTHONPATH=tests python tests/filter/fuzz.py FIRST_SEED ROUNDS

It prints a digest of the results, which is the same on every processor.
"""

import hashlib
import random
import sys

import numpy as np
import pyarrow as pa
from support.damaged import DAMAGES, SENTENCES
from support.filtering import DEMO

from ghirbal import arrays, damage, screen
from ghirbal.filter import kernel
from ghirbal.filter.assess import assess
from ghirbal.filter.linear import LinearScorer
from ghirbal.filter.phrases import Phrases
from ghirbal.filter.settings import load
from ghirbal.filter.windows import windows
from ghirbal.kernels.decode import BLOCK

BOM = "\ufeff".encode()
SMALL = [
    *".,()]1a \t\n\r\0\x7f\x85ب\u064eـéÃطЗ…\u200c\ufffd\ufeff\ufefb\ufdfa\u4e2d\U0001f600",
    *("\r\n", "ب.", "a.", "ب\n", "ط،", "خام ", "في ", " يف ", "خالل", "األ", " )ب", "كسارة فك "),
]
BROKEN = [bytes([byte]) for byte in b"\x80\xbf\xc0\xc2\xd8\xe0\xed\xef\xf0\xf4\xf5\xff"]
LINES = [*SENTENCES, *(spoil(sentence) for spoil in DAMAGES for sentence in SENTENCES), *DEMO.values()]


def piece(chance):
    if chance.random() < 0.6:
        return chance.choice(SMALL).encode()
    line = chance.choice(SENTENCES if chance.random() < 0.7 else LINES)
    return line[chance.choice([0, chance.randrange(len(line) + 1)]) :].encode()


def document(chance):
    """A run that ends near the edge of a vector or a block, and then a few pieces."""
    edge = chance.choice([0, 0, 0, 16, 32, 64, 128, 1024, BLOCK // 2, BLOCK, BLOCK, 2 * BLOCK, 3 * BLOCK])
    unit = b"".join(piece(chance) for _ in range(chance.choice([1, 1, 1, 2, 30]))) or b" "
    run = (unit * (edge // len(unit) + 1))[: max(edge + chance.randint(-chance.choice([4, 80]), 4), 0)]
    text = run.decode(errors="ignore").encode() + b"".join(piece(chance) for _ in range(chance.randrange(6)))
    fault, place = chance.randrange(16), chance.choice([len(run), len(text), chance.randint(0, len(text))])
    if fault == 0:
        return text[:place] + chance.choice(BROKEN) * chance.choice([1, 2, 5, BLOCK + 5]) + text[place:]
    return [text[:place], text[place:], chance.randbytes(edge), None][fault - 1] if fault < 5 else text


def column(rows):
    """A slice, whose neighbours would finish a sequence that its rows leave open."""
    return pa.array([b"\xd8", *rows, b"\x80"], pa.binary()).view(pa.string())[1:-1]


def count(rows):
    return kernel.count(rows, repetition=True, language=True, weights=LinearScorer.builtin().weights)


def alone(row):
    """With no byte to spare on either side."""
    return count(arrays.Utf8(np.frombuffer(row, np.uint8), np.array([0]), np.array([len(row)])))[0]


def check(rows):
    texts = column(rows)
    counts, examined, made = count(arrays.utf8(texts)), screen.examine(texts), windows(arrays.utf8(texts))
    signals = assess(texts, load(overrides={"repair": False})).signals
    assert not any(np.isinf(values).any() for values in signals.values())
    matches = Phrases(arrays.encode(["ب", "خام في", "a", "كسارة فك"]), pronouns=True).find(arrays.utf8(texts))
    assert all(0 <= start < stop <= len(rows[row]) for row, _, start, stop in matches.tolist())
    for number, row in enumerate(row or b"" for row in rows):
        text = row.decode(errors="ignore")
        valid = text.encode() == row
        assert counts[number] == alone(row)
        assert counts[number]["undecodable"] == (number in examined.undecodable) == (not valid)
        if valid:
            assert examined.found.get(number, (text, [])) == damage.mend(text)
            plain = text.removeprefix("\ufeff").replace("\r\n", "\n").rstrip("\r\n")
            assert counts[number]["characters"] == len(plain)
        if len(row) <= BLOCK:
            features = np.diff(made.edges)[made.rows == number]
            assert len(features) > 1 or features.sum() == counts[number]["features"]
            assert (
                not len(features)
                or made.tokens[made.rows == number].sum() == counts[number]["feature_tokens"]
            )
        if valid and b"\r" not in row and not row.startswith(BOM):
            assert counts[number] == alone(BOM + row.replace(b"\n", b"\r\n") + b"\r\n")
    return counts.tobytes() + made.hashed.tobytes() + matches.tobytes() + repr(examined).encode()


def digest(first, rounds):
    made = hashlib.sha256()
    for seed in range(first, first + rounds):
        chance = random.Random(seed)
        try:
            made.update(check([document(chance) for _ in range(chance.randrange(8))]))
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    return made.hexdigest()


if __name__ == "__main__":
    print(digest(*map(int, sys.argv[1:])))
