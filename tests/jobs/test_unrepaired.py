"""Damage that has no repair is counted, shown and, where it is most of a document, dropped."""

import json

import pytest
from support.damaged import SENTENCES, reshape
from support.filtering import NEWS

import ghirbal
from ghirbal.cli.main import main

LOST = SENTENCES[1].encode("ascii", "replace").decode()
TEXTS = {
    "sound": NEWS,
    "repaired": f"{NEWS}\n{reshape(SENTENCES[0])}",
    "partly lost": f"{NEWS}\nوصل ال(cid:45)مير إلى المدينة",
    "mostly lost": "\n".join([NEWS, *[LOST] * 10]),
    "all lost": LOST,
}


@pytest.fixture
def corpus(tmp_path):
    path = tmp_path / "in.jsonl"
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS.values()))
    return path


def test_clean_drops_what_is_unreadable_and_shows_what_it_keeps(corpus, tmp_path, capsys):
    assert main(["clean", str(corpus), "-o", str(tmp_path / "out")]) == 0
    stored = json.loads((tmp_path / "out/report.json").read_bytes())
    assert (stored["decisions"]["damaged"], stored["decisions"]["kept"], stored["repaired"]) == (2, 3, 1)
    assert (stored["unrepaired_rows"], stored["unrepaired"]) == (1, {"lost-text": 1})
    assert stored["rules"] == {"shaped": 1, "lost-text": 1}
    assert all("lost-text" in example["damage"] for example in stored["examples"]["damaged"]["random"])
    for shown in (capsys.readouterr().out, (tmp_path / "out/report.html").read_text("utf-8")):
        assert "Damage that has no repair is left in 1 kept row." in shown
        assert "lost-text in 1 row" in shown


def test_audit_and_repair_count_it(corpus, tmp_path):
    audit, repair = ghirbal.audit(corpus), ghirbal.repair_files(corpus, tmp_path / "out")
    assert (audit.damaged_rows, audit.unrepaired, audit.exit_code) == (4, {"lost-text": 3}, 1)
    assert (repair.repaired, repair.unrepaired_rows) == (1, 3)
    assert ghirbal.audit(tmp_path / "out").damaged_rows == 3


def test_judge_and_explain_list_it(capsys):
    verdict = ghirbal.judge(TEXTS["partly lost"])
    assert (verdict.keep, verdict.text) == (True, TEXTS["partly lost"])
    assert [(finding.rule, finding.repair) for finding in verdict.findings] == [("lost-text", None)]
    main(["explain", TEXTS["all lost"]])
    shown = capsys.readouterr().out
    assert "Decision: damaged" in shown
    assert "1 finding, 1 with no repair" in shown


def test_only_the_default_preset_drops_it_and_the_threshold_moves():
    text = TEXTS["mostly lost"]
    assert ghirbal.judge(text).decision == "damaged"
    assert ghirbal.judge(text, settings={"damaged_share": 0.99}).decision == "kept"
    assert ghirbal.judge(text, 0.0, "aramix").decision == "kept"


@pytest.mark.parametrize("preset", ["default", "aramix"])
def test_the_filter_and_the_rule_agree_on_what_mojibake_is(preset):
    lost = "".join(char for char in SENTENCES[1].encode().decode("latin-1") if not "\x80" <= char < "\xa0")
    assert ghirbal.judge(f"{NEWS}\n{lost}", 0.0, preset).decision == "mojibake"
    assert ghirbal.judge(f"{NEWS}\n{'×' * 14}", 0.0, preset).decision == "kept"
    dos = ghirbal.judge(f"{NEWS}\n{SENTENCES[1].encode().decode('cp437')}", 0.0, preset)
    assert dos.decision == ("kept" if preset == "default" else "mojibake")
