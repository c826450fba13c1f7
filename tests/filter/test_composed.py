"""Decomposed (NFD) text is judged as the same text composed."""

from unicodedata import normalize

import pytest
from support.files import ARTICLE, SCORE, read, write

import ghirbal
from ghirbal.jobs.score import score

TEXT = f"{ARTICLE}، وسُئِل المسؤول عن آخر الأخبار"
BOTH = [TEXT, normalize("NFD", TEXT)]


@pytest.mark.parametrize("options", [{}, {"scorer": "builtin"}], ids=str)
def test_the_signals_are_the_same_and_the_text_is_left_as_it_came(options):
    sifted = ghirbal.sift({"text": BOTH}, **options)
    for name, values in sifted.signals.items():
        assert values[0] == pytest.approx(values[1], nan_ok=True, abs=0), name
    assert sifted.kept["text"].to_pylist() == BOTH


@pytest.mark.parametrize("text", ["آلات طحن الحجر في آسيا " * 5, "بِمَا\u0653 أُنزِلَ مِن قَبْلِكَ " * 6])
def test_a_maddah_is_composed_with_no_hamza_beside_it(text):
    signals = ghirbal.sift({"text": [text, normalize("NFC", text), normalize("NFD", text)]}).signals
    assert len(set(signals["builtin_score"].tolist())) == 1


def test_mt_score_gives_both_one_score(tmp_path):
    score(write(tmp_path / "a.jsonl", [{"text": text} for text in BOTH]), tmp_path / "out")
    first, second = read(tmp_path / "out/kept")
    assert (second["text"], second[SCORE]) == (BOTH[1], first[SCORE])
