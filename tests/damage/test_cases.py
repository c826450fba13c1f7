"""Small hard cases: model-written sentences, damaged with the real tools."""

import json
from pathlib import Path

import pytest

from ghirbal import repair, scan
from ghirbal.damage import RULES

MISSES = {
    "word_order-01": "six words and no stop: odds this low also occur in correct headings",
    "harakat-02": "python-bidi 0.4 draws this as 0.7 draws the commoner spelling, with tanwin on the alef",
}
CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text("ascii").splitlines()]


def case(row):
    marks = [pytest.mark.xfail(reason=MISSES[row["id"]], strict=True)] if row["id"] in MISSES else []
    return pytest.param(row, id=row["id"], marks=marks)


@pytest.mark.parametrize("row", [case(row) for row in CASES])
def test_case(row):
    given, expected = row["input"], row["expected"]
    if row["kind"] == "json_escape":
        given, expected = (json.dumps(json.loads(text), ensure_ascii=False) for text in (given, expected))
    assert repair(given) == expected
    if given == expected:
        assert all(RULES[finding.rule].notice for finding in scan(given))
