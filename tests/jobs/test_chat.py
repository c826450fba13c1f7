"""Rows with several texts."""

import pytest
from support.copies import document
from support.files import ARTICLE, PLAIN, SCORE, SHAPED, SHORT, read, write
from support.pages import article, page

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


@pytest.mark.parametrize("name", ["in.jsonl", "in.parquet"])
def test_a_shared_system_prompt_makes_no_duplicate(tmp_path, name):
    prompt = {"role": "system", "content": document(0, 400)}
    rows = [{"messages": [prompt, {"role": "user", "content": document(n, 30)}]} for n in (1, 2, 3, 1)]
    source, column = write(tmp_path / name, rows), "messages[].content"
    assert ghirbal.dedup(source, tmp_path / "unique", column=column).kept == 3
    settings = PLAIN | {"dedup": True}
    assert ghirbal.clean(source, tmp_path / "out", column=column, settings=settings).kept == 3


def parts(text):
    return [{"type": "text", "text": half} for half in (text[:100], text[100:])]


PROMPT, CALL = document(0, 400), {"role": "assistant", "tool_calls": [{"name": "weather"}]}
LAYOUTS = {
    "a tool call": lambda text: [
        {"role": "system", "content": PROMPT},
        CALL,
        {"role": "user", "content": text},
    ],
    "developer": lambda text: [{"role": "developer", "content": PROMPT}, {"role": "user", "content": text}],
    "parts": lambda text: [
        {"role": "system", "content": parts(PROMPT)},
        {"role": "user", "content": parts(text)},
    ],
    "some parts": lambda text: [
        {"content": PROMPT, "role": "system"},
        {"role": "user", "content": parts(text)},
    ],
}


@pytest.mark.parametrize(
    ("name", "layout"),
    [("in.parquet", "parts"), *((name, layout) for name in ("in.jsonl", "odd.jsonl") for layout in LAYOUTS)],
)
def test_a_system_prompt_is_known_in_each_layout_of_a_chat(tmp_path, name, layout):
    rows = [{"id": 1, "messages": LAYOUTS[layout](document(n, 30))} for n in (1, 2, 3, 1)]
    rows[0]["id"] = "a" if name == "odd.jsonl" else 1  # Arrow cannot parse a key of two types.
    report = ghirbal.dedup(write(tmp_path / name, rows), tmp_path / "out", column="messages[].content")
    assert (report.kept, report.dropped) == (3, 1)


def test_against_finds_a_chat_that_quotes_a_page(tmp_path):
    rows = [chat(SHORT, page(article(n))) for n in range(3)]
    source, other = write(tmp_path / "in.jsonl", rows), write(tmp_path / "test.jsonl", rows[:2])
    options = {"column": "messages[].content", "preset": "web", "settings": PLAIN, "against": other}
    assert ghirbal.clean(source, tmp_path / "out", **options).decisions["duplicate"] == 2


def test_columns_are_joined_in_the_order_named_and_a_reference_needs_them_all(tmp_path):
    row = {"q": document(1, 6), "a": document(2, 6)}
    source = write(tmp_path / "in.jsonl", [row])

    def against(rows):
        other = write(tmp_path / "test.jsonl", rows)
        return ghirbal.dedup(source, tmp_path / "out", column=["q", "a"], against=other, overwrite=True)

    assert against([dict(reversed(row.items()))]).kept == 0
    with pytest.raises(ghirbal.GhirbalError, match="no text column 'a'"):
        against([{"q": row["q"]}])
    with pytest.raises(ghirbal.GhirbalError, match="nothing to compare"):
        against([])


@pytest.mark.parametrize(("preset", "passes"), [("default", 1), ("web", 2)])
def test_the_damage_rules_read_each_turn_and_never_the_joined_text(tmp_path, monkeypatch, preset, passes):
    lost, mended, mend = f"{document(1, 400)} (cid:45)(cid:12)(cid:31)(cid:77)", [], ghirbal.damage.mend
    source = write(tmp_path / "in.jsonl", [chat(lost, SHAPED), chat(document(2, 60), "راسل a@example.org")])
    monkeypatch.setattr("ghirbal.damage.mend", lambda text, hint: mended.append(text) or mend(text, hint))
    options = {"column": "messages[].content", "preset": preset, "settings": PLAIN, "jobs": 1}
    assert ghirbal.clean(source, tmp_path / "out", tag=True, **options).repaired == 1
    # The first look at the input reads the short rows, as they came.
    assert [text for text in mended if SHAPED not in text] == [lost] * passes
    assert ("[EMAIL]" in read(tmp_path / "out/kept")[1]["messages"][1]["content"]) == (preset == "web")


def test_the_damage_left_in_its_turns_drops_a_conversation(tmp_path):
    lost = "(cid:45)(cid:12)(cid:31)(cid:77) " * 6
    source = write(tmp_path / "in.jsonl", [chat(ARTICLE, lost, SHAPED, lost), chat(document(1, 900), lost)])
    report = ghirbal.clean(source, tmp_path / "out", column="messages[].content", settings=PLAIN)
    assert (report.kept, report.decisions["damaged"]) == (1, 1)
    assert list(report.examples["damaged"]["random"][0]["damage"]) == ["lost-text"]
