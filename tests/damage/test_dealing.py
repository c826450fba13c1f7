"""The loops that deal out vowel marks give the same result interpreted and compiled."""

import random

from ghirbal.damage import detached_marks, vowels


def scattered(chance):
    return "".join(chance.choices("كتبالمن " + vowels.MARKS, k=chance.randint(1, 40)))


def test_compiled_and_interpreted_loops_agree_and_lose_nothing():
    chance = random.Random(0)
    lines = [scattered(chance) for _ in range(60)] + ["ب" + "\u064e\u0651" * 90]
    vowels.LOOPS.reset()
    interpreted = list(map(detached_marks.attached, lines))
    vowels.LOOPS.compile()
    assert list(map(detached_marks.attached, lines)) == interpreted
    for line, mended in zip(lines, interpreted, strict=True):
        assert sorted(mended.replace(" ", "")) == sorted(line.replace(" ", ""))
