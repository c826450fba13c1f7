"""Rows with several texts."""

import pytest
from support.files import ARTICLE, PLAIN, SCORE, SHAPED, SHORT, read, write

import ghirbal

CODE = "```python\n" + "for row in range(10):\n    total += values[row] * 2\n" * 20 + "```"


def chat(*turns, score=0.0):
    return {"messages": [{"role": "user", "content": turn} for turn in turns], SCORE: score}


@pytest.mark.parametrize("column", ["messages[].content", "messages"])
@pytest.mark.parametrize("name", ["in.jsonl", "in.parquet"])
def test_each_turn_is_repaired_and_the_conversation_is_judged_whole(tmp_path, name, column):
    rows = [
        chat(SHORT, SHAPED, CODE, None, SHAPED),
        chat(SHORT, CODE),
        chat(),
        chat(SHORT, ARTICLE, CODE, ARTICLE),
        chat(ARTICLE, score=0.9),
    ]
    source = write(tmp_path / name, rows)
    report = ghirbal.clean(source, tmp_path / "out", column=column, settings=PLAIN | {"dedup": True})
    assert read(tmp_path / "out/kept") == [chat(SHORT, ARTICLE, CODE, None, ARTICLE)]
    assert [row["ghirbal_decision"] for row in read(tmp_path / "out/dropped")] == [
        *["too_little_arabic"] * 2,
        *("duplicate", "translated"),
    ]
    assert (report.repaired, report.repaired_fields) == (1, 2)
    assert [change["column"] for change in read(tmp_path / "out/changes")] == ["messages[].content"] * 2


def test_several_columns(tmp_path):
    words = SHAPED.split()
    halves = {"question": " ".join(words[:17]), "answer": " ".join(words[17:]), "note": SHAPED}
    source, columns = write(tmp_path / "in.jsonl", [halves] * 2), ["question", "answer"]
    assert ghirbal.clean(source, tmp_path / "out", column=columns, settings=PLAIN).kept == 2
    row = read(tmp_path / "out/kept")[0]
    assert (f"{row['question']} {row['answer']}", row["note"]) == (ARTICLE, SHAPED)
    assert ghirbal.dedup(source, tmp_path / "unique", column=columns).kept == 1
    with pytest.raises(ghirbal.GhirbalError, match="no text column 'anwser'"):
        ghirbal.clean(source, tmp_path / "other", column=["question", "anwser"])
