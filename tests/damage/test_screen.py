import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.damaged import DAMAGES, SENTENCES, reshape, reverse_words, swap_lam_alef, texts

from ghirbal import arrays, screen
from ghirbal.damage import RULES, engine, mend, tables
from ghirbal.damage.alphabet import NUMBER_OF
from ghirbal.damage.signs import Sign
from ghirbal.kernels.decode import BLOCK
from ghirbal.screen import cells


def flagged(rows):
    suspects = screen.screen(arrays.encode(rows)).suspects
    return [row in suspects for row in range(len(rows))]


def assert_misses_nothing(rows):
    expected = {row: mended for row, text in enumerate(rows) if (mended := mend(text))[1]}
    assert screen.examine(pa.array(rows, pa.string())).found == expected
    assert all(suspect for row, suspect in enumerate(flagged(rows)) if row in expected)
    return len(expected)


@settings(max_examples=150)
@given(st.lists(texts, max_size=8))
def test_no_row_with_a_finding_is_missed(rows):
    assert_misses_nothing([text.encode("utf-8", "replace").decode() for text in rows])


def test_lines_on_either_side_of_each_threshold_are_not_missed():
    """Shuffled words, some reversed or swapped, give odds of every size."""
    chance = np.random.default_rng(0)
    words = " ".join(SENTENCES).split()
    rows = []
    for _ in range(4000):
        start, size = chance.integers(len(words)), chance.integers(1, 16)
        line = words[start : start + size]
        line = [word[::-1] if chance.random() < 0.1 else word for word in line]
        rows.append([str, reverse_words, swap_lam_alef][chance.integers(3)](" ".join(line)))
    assert 100 < assert_misses_nothing(rows) < len(rows)


def test_every_swapped_spelling_is_flagged():
    letter_of = {number: letter for letter, number in reversed(NUMBER_OF.items())}
    assert all(flagged(["".join(letter_of[b & 63] for b in key) for key in tables.words("swap_triggers")]))


@pytest.mark.parametrize("filler", ["\n", "\t", " ", "x"])
def test_damage_is_seen_wherever_a_block_ends(filler):
    damaged = [damage(SENTENCES[1]) for damage in DAMAGES]
    rows = [filler * (BLOCK - back) + text for back in range(0, 120, 7) for text in damaged]
    assert assert_misses_nothing(rows)


@pytest.mark.parametrize("sign", [" يف ", " خالل ", " )كلمة( ", " ب\u200fب "])
def test_a_sign_is_seen_where_a_block_cuts_a_line(sign):
    line = " ".join(SENTENCES[:2] * 200).encode()
    rows = [line[: BLOCK - back].rpartition(b" ")[0].ljust(BLOCK - back).decode() for back in range(16)]
    assert not any(flagged([row + " " + SENTENCES[0] for row in rows]))
    assert all(flagged([row + sign + SENTENCES[0] for row in rows]))


def test_a_long_line_is_not_suspect_for_its_length():
    assert not any(flagged(["\u4e2d" * BLOCK, "It\u2019s plain. " * BLOCK, "\ufeff" + SENTENCES[0]]))
    assert screen.examine(pa.array(["\ufdfa" * BLOCK])).deliberate == {"\ufdfa": BLOCK}


def test_only_the_suspect_cells_are_named_however_many_there_are():
    lines = [SENTENCES[0]] * 1500
    lines[2] = lines[1400] = reshape(SENTENCES[0])
    text = "\ufeff" + "\r\n".join(lines)
    assert screen.screen(arrays.encode([text])).suspects == {0: [4, 2800]}
    assert mend(text, engine.Hint([4, 2800])) == mend(text)


def test_a_row_with_more_suspects_than_there_is_room_for_is_read_whole():
    rows = ["\ufefb\n" * 100, "\n\ufefb"]
    assert screen.screen(arrays.encode(rows)).suspects == {0: None, 1: [1]}
    assert assert_misses_nothing(rows) == 2


def test_clean_rows_are_not_flagged():
    long = " ".join(SENTENCES * 200)
    assert not any(flagged([*SENTENCES, "\n".join(SENTENCES), long, "", "plain English (only)"]))


def test_deliberate_characters_are_counted_and_invalid_rows_named():
    rows = ["قال النبي \ufdfa ثم \ufdfa".encode(), b"\xd8", "توكلنا على \ufdf2".encode(), None]
    rows.append(reshape(SENTENCES[2]).encode())
    rows.append(RULES["font-glyph-codes"].example.encode())
    examined = screen.examine(pa.array(rows, pa.binary()).view(pa.string()))
    assert examined.deliberate == {"\ufdfa": 2, "\ufdf2": 1}
    assert examined.undecodable == [1]
    assert list(examined.found) == [4, 5]


def test_there_may_be_any_number_of_signs(monkeypatch):
    signs = [Sign("\u2603", after=(chr(0x4E00 + number),)) for number in range(100)]
    monkeypatch.setattr(engine, "SIGNS", signs)
    monkeypatch.setattr(cells, "signs", cells.signs.__wrapped__)
    assert flagged(["\u2603" + chr(0x4E00 + number) for number in range(101)]) == [True] * 100 + [False]
