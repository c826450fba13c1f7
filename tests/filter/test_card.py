"""The `aramix` preset: both sides of each of the card's thresholds."""

import math

import pytest
from support.filtering import DEMO, NEWS, card, document, filler

import ghirbal

FATHA, DAMMA, KASRA, SHADDA, SUKUN, TANWIN = (
    "\u064e",
    "\u064f",
    "\u0650",
    "\u0651",
    "\u0652",
    "\u064b\u064c\u064d",
)


@pytest.mark.parametrize(("words", "decision"), [(19, "too_little_arabic"), (20, "kept")])
def test_words(words, decision):
    assert card(document(words, 4) + " Latin words and 123 do not count") == decision


@pytest.mark.parametrize("text", [None, "", " \n", "ـ \u064e ، ١٢٣ " * 30])
def test_nothing_to_judge(text):
    assert card(text) == "too_little_arabic"


@pytest.mark.parametrize(("count", "decision"), [(9, "kept"), (10, "mojibake")])
def test_mojibake(count, decision):
    assert card(NEWS + " \ufffd" * count) == decision


@pytest.mark.parametrize(
    ("stored", "read"),
    [
        ("utf-8", "cp1252"),
        ("utf-8", "latin-1"),
        ("utf-8", "cp1256"),
        ("utf-8", "cp1251"),
        ("cp1256", "cp1252"),
        ("cp1256", "cp1251"),
    ],
)
def test_misdecoded_words_are_mojibake(stored, read):
    assert card(f"{NEWS} {'اللغة العربية'.encode(stored).decode(read)}") == "mojibake"


@pytest.mark.parametrize(
    "sound",
    [
        "L'été où Hélène a été créée à «\xa0Orléans\xa0», «\xa0café\xa0»… déjà. À côté. ",
        "Größe, São João, þýðing, Ångström. ",
        "Збройні сили, ПриватБанк, Шість. ",
        "فقط، الخط؛ «الحظ» النفط؟ ",
    ],
)
def test_other_languages_and_punctuation_are_not_mojibake(sound):
    assert ghirbal.judge(sound * 20).signals["mojibake_chars"] == 0


@pytest.mark.parametrize(("words", "decision"), [(200, "kept"), (201, "garbled")])
def test_stopword_cadence(words, decision):
    assert card(document(words, 7)) == decision


@pytest.mark.parametrize("word", ["إلى", "الى", "الي", "وإلى", "فإلى", "إلـــى", "إِلَى", "فى", "وفي", "و"])
def test_stopwords_are_found_in_any_spelling(word):
    assert card(" ".join([word, *filler(20)])) == "kept"


@pytest.mark.parametrize("word", ["بإلى", "ووفي", "فيل", "إلىى"])
def test_near_stopwords_are_not(word):
    assert card(" ".join([word, *filler(20)])) == "garbled"


@pytest.mark.parametrize(
    ("score", "decision"), [(math.nextafter(0.1, 0), "kept"), (0.1, "translated"), (math.nan, "translated")]
)
def test_score(score, decision):
    assert card(NEWS, score) == decision


def test_a_null_score_is_not_below_the_threshold():
    sifted = ghirbal.sift({"text": [NEWS, NEWS], "mmbert_translated_score": [None, 0.0]}, preset="aramix")
    assert sifted.decisions.to_pylist() == ["translated", "kept"]


def test_refuses_without_a_score():
    with pytest.raises(ghirbal.GhirbalError, match="needs a translation score"):
        ghirbal.judge(NEWS, preset="aramix")
    assert ghirbal.judge(NEWS, preset="aramix", scorer="builtin").keep


@pytest.mark.parametrize(
    ("letters", "marks", "decision"),
    [
        (150, FATHA + DAMMA + KASRA, "kept_classical"),
        (151, FATHA + DAMMA + KASRA, "translated"),
        (150, SHADDA + SUKUN + TANWIN[0], "kept_classical"),
        (150, FATHA * 9 + DAMMA * 9, "translated"),
        (150, TANWIN + FATHA, "translated"),
    ],
)
def test_classical_rescue(letters, marks, decision):
    text = " ".join(["هذا", "ما", *filler(28), "ج" * (letters - 145)]) + marks
    assert ghirbal.judge(text).signals["arabic_letters"] == letters
    assert card(text, 0.5) == decision


def test_the_rescue_is_only_for_a_high_score():
    assert card(DEMO["classical-advice"], 0.05) == "kept"


def test_the_first_decision_that_applies_wins():
    spam = "كسارة فكية مطحنة الكرة كسارة مخروطية "
    assert card("\ufffd" * 10, 0.9) == "mojibake"
    assert card(spam, 0.9) == "too_little_arabic"
    assert card(spam * 5, 0.9) == "catalog_mt"
    assert card(document(30, 0), 0.9) == "garbled"


def test_no_repair_and_none_of_the_added_rules():
    verdict = ghirbal.judge(DEMO["pasted-ligature"], 0.0, "aramix")
    assert (verdict.text, verdict.findings) == (DEMO["pasted-ligature"], ())
    assert {card(DEMO[name]) for name in ("persian", "stuffed-towns", "translated-by-builtin")} == {"kept"}


@pytest.mark.parametrize("name", ["catalog-crusher", "catalog-supplier"])
def test_catalog(name):
    assert card(DEMO[name]) == "catalog_mt"
