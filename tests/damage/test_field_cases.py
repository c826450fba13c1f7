"""Model-written cases of the kinds that people report and that real text showed."""

import json
from pathlib import Path

import pytest

from ghirbal import repair, scan

MISSES = {
    "swap_in_swapped_document-03": "the true word is rarer than the one that it looks like swapped",
    "persian_words_backwards-03": "the model knows too few pairs of Persian words to tell the order",
    "pdf_some_words_backwards-01": "the pieces of its words are on lines of their own",
}
FILES = [Path(__file__).with_name(f"{kind}_cases.jsonl") for kind in ("encoding", "extraction")]
ROWS = [row for path in FILES for row in path.read_text("ascii").splitlines()]


def case(row):
    marks = [pytest.mark.xfail(reason=MISSES[row["id"]], strict=True)] if row["id"] in MISSES else []
    return pytest.param(row, id=row["id"], marks=marks)


@pytest.mark.parametrize("row", [case(json.loads(row)) for row in ROWS])
def test_field_case(row):
    result = repair(row["input"])
    holds = {
        "repair": result.strip() == (row["expected"] or "").strip(),
        "leave": result == row["input"],
        "report": bool(scan(result)),
    }
    assert any(holds[outcome] for outcome in row["must"].split("-or-"))
