"""Model-written documents that the filter once decided wrongly, or that stand close to a rule's line."""

import json
from pathlib import Path

import pytest
from support.files import cli
from support.filtering import DEMO, NEWS, NO_SCORER, card, default

import ghirbal

CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_bytes().splitlines()]
BY_ID = {case["id"]: case["input"] for case in CASES}


@pytest.mark.parametrize("case", CASES, ids=list(BY_ID))
def test_the_rules_decide_it_without_the_scorer(case):
    assert default(case["input"], **NO_SCORER) == case["expected"]


def test_the_card_knows_neither_spam_nor_the_terms_of_trade():
    assert card(BY_ID["spam-01"]) == card(BY_ID["trade_page-01"]) == "kept"


def test_a_row_is_searched_as_it_is_repaired_wherever_it_stands_in_its_batch():
    misread = BY_ID["spam-01"].encode().decode("latin-1")
    texts = [NEWS, misread, DEMO["wrong-encoding"], BY_ID["about_spam-02"], BY_ID["spam-01"], None]
    evidence = ghirbal.sift({"text": texts}).signals["spam_evidence"].tolist()
    assert evidence == [0, evidence[4], 0, 0, ghirbal.judge(BY_ID["spam-01"]).signals["spam_evidence"], 0]
    assert evidence[1] >= 1


@pytest.mark.parametrize(
    ("name", "written", "gloss"),
    [
        ("casino-offer", "اللفات المجانية", "free spins"),
        ("catalog-crusher", "كسارة", "crusher"),
        ("persian", "از", "not spelt like Arabic"),
        ("stuffed-towns", "شركة", "repeated"),
    ],
)
def test_explain_names_the_terms_behind_a_decision_with_a_gloss(name, written, gloss):
    clues = json.loads(cli("explain", DEMO[name], "--json").stdout)["clues"]
    assert all(clue["text"] in DEMO[name] and clue["gloss"].isascii() for clue in clues)
    lines = cli("explain", DEMO[name]).stdout.splitlines()
    assert any(written in line and gloss in line for line in lines)


@pytest.mark.parametrize("preset", ["default", "web"])
def test_a_page_without_an_article_is_explained_by_its_lines(preset):
    page = DEMO["section-page"] + "\nاتصل بنا: info@news.example"
    clues = ghirbal.sift({"text": [NEWS, page]}, preset=preset).assessment.clues(1)
    assert len(clues) > 3
    assert {clue.text for clue in clues} <= {*page.splitlines(), "اتصل بنا: [EMAIL]"}
    assert preset == "default" or not any("@" in clue.text for clue in clues)
