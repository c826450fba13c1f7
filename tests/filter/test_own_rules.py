"""A user's own rules and scorers, and switching rules off."""

import json
import os
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from support.files import cli, complaints, read, write
from support.filtering import DEMO, DEMO_FILE, NEWS, default
from support.manual import ROOT

import ghirbal
from ghirbal import Check, GhirbalError, Rule
from ghirbal.decisions import SCORE_COLUMN
from ghirbal.filter import reference
from ghirbal.filter.assess import assess
from ghirbal.filter.digest import digest
from ghirbal.filter.linear import LinearScorer
from ghirbal.filter.settings import load

TAG_PAGE = Rule(
    "tag_page", "A <b>list</b>.", lambda batch: pc.match_substring(batch["url"], "/tag/"), columns=["url"]
)
LONG = Rule("long", "Too long.", lambda batch: pc.utf8_length(batch["text"]), [Check("length", 10_000)])
ROWS = [
    {"text": NEWS, "url": "https://a.example/tag/1"},
    {"text": NEWS, "url": "https://a.example/1"},
    {"text": NEWS, "url": None},
    {"text": "قصير", "url": "https://a.example/tag/2"},
]


def test_judge_and_sift_take_a_rule_that_reads_another_column():
    sifted = ghirbal.sift(pa.Table.from_pylist(ROWS), rules=[TAG_PAGE])
    assert sifted.decisions.to_pylist() == ["tag_page", "kept", "kept", "too_little_arabic"]
    one_by_one = [ghirbal.judge(row["text"], rules=[TAG_PAGE], row=row).decision for row in ROWS[:2]]
    assert one_by_one == ["tag_page", "kept"]


def test_a_rule_sees_the_repaired_text():
    seen = []
    rule = Rule("spy", "", lambda batch: seen.extend(batch["text"].to_pylist()) or [0] * len(batch))
    for texts in ([NEWS, DEMO["drawn-backwards"], None], [NEWS, NEWS]):
        seen.clear()
        ghirbal.sift(pa.table({"text": ["before", *texts]}).slice(1), rules=[rule])
        assert seen == [ghirbal.repair(text or "") for text in texts]


def test_its_threshold_is_a_setting():
    assert ghirbal.judge(NEWS, rules=[LONG]).signals["length"] == len(NEWS)
    assert ghirbal.judge(NEWS, rules=[LONG], settings={"length_threshold": len(NEWS)}).decision == "long"


@pytest.mark.parametrize("ending", ["jsonl", "parquet"])
def test_clean_sends_a_lambda_to_its_workers_and_reports_its_decision(tmp_path, ending):
    for name in "ab":
        write(tmp_path / "in" / f"{name}.{ending}", ROWS)
    report = ghirbal.clean(tmp_path / "in", tmp_path / "out", rules=[TAG_PAGE, LONG], jobs=2)
    assert (report.decisions["tag_page"], report.decisions["long"], report.kept) == (2, 0, 4)
    assert [row["ghirbal_decision"] for row in read(tmp_path / "out/dropped")].count("tag_page") == 2
    assert "A &lt;b&gt;list" in (tmp_path / "out/report.html").read_text("utf-8")


def test_a_changed_rule_is_never_mixed_with_the_old_one(tmp_path):
    def run(part):
        rule = replace(TAG_PAGE, measure=lambda batch: pc.match_substring(batch["url"], part))
        return ghirbal.clean(tmp_path / "in.jsonl", tmp_path / "out", rules=[rule])

    write(tmp_path / "in.jsonl", ROWS)
    assert (run("/tag/").resumed_shards, run("/tag/").resumed_shards) == (0, 1)
    with pytest.raises(GhirbalError, match="--overwrite"):
        run("/1")


SCRIPT = """
import functools, re, numpy as np
from dataclasses import dataclass
from ghirbal import Rule
from ghirbal.filter.digest import digest
WORDS, PATTERN, TABLE = {"a", "b", "c", "d"}, re.compile("x"), np.arange(3)
@functools.cache
def helper(n): return n and helper(n - 1) + 100
@dataclass
class Measure:
    limit: int
    def __call__(self, b): return [w in WORDS or w in {"e", "f"} or PATTERN and helper(TABLE) for w in b]
print(digest(Rule("mine", "", Measure(7)), ""))
"""


def test_a_digest_follows_code_and_data_but_not_the_process():
    def of(*change, seed="0"):
        command = [sys.executable, "-c", SCRIPT.replace(*change)]
        return subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed})

    assert of("", "") == of("\n@dataclass", "\n\n# moved down\n@dataclass", seed="1")
    changes = [
        ("", ""),
        ('"a"', '"z"'),
        ('"x"', '"y"'),
        ("(3)", "(4)"),
        ("100", "101"),
        ("(7)", "(8)"),
        (" or P", " and P"),
    ]
    assert len({of(*change) for change in changes}) == len(changes)


def test_a_rule_that_cannot_be_sent_is_refused():
    lock = threading.Lock()
    with pytest.raises(GhirbalError, match="Mine cannot be sent"):
        digest(lambda batch: lock, "Mine")


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (lambda: [Rule("Bad name", "", len)], "cannot name a decision"),
        (lambda: [Rule("garbled", "", len)], "'garbled' is taken"),
        (lambda: [LONG, LONG], "'long' is taken"),
        (lambda: [Rule("mine", "", len, [Check("score", 1, setting="x")])], "'score' is taken"),
        (lambda: [len], "must be a ghirbal.Rule"),
        (lambda: [Rule("mine", "", lambda batch: [1, 2])], "gave 2 for 1 rows"),
        (lambda: [Rule("mine", "", lambda batch: batch["text"])], "a number or a boolean"),
        (lambda: [Rule("mine", "", lambda batch: batch["url"])], "mine raised KeyError.*`columns`"),
        (lambda: [Rule("mine", "", lambda batch: [1], [Check("a", 1), Check("b", 1)])], "gave no b"),
        (lambda: [TAG_PAGE], "no column 'url'"),
    ],
)
def test_a_faulty_rule_is_named(rules, message):
    with pytest.raises(GhirbalError, match=message):
        ghirbal.sift({"text": [NEWS]}, rules=rules())


def test_clean_refuses_a_missing_column_before_it_writes(tmp_path):
    with pytest.raises(GhirbalError, match="no column 'url', which a rule reads"):
        ghirbal.clean(DEMO_FILE, tmp_path / "out", rules=[TAG_PAGE])
    assert not (tmp_path / "out").exists()


def test_clean_takes_a_scorer_object_as_judge_does(tmp_path):
    class Constant:
        threshold = 0.5

        def score(self, texts):
            return np.full(len(texts), 0.7)

    for name in "ab":
        write(tmp_path / "in" / f"{name}.jsonl", ROWS)
    for name, scorer, decision in (("a", Constant(), "translated"), ("b", LinearScorer.builtin(), "kept")):
        report = ghirbal.clean(tmp_path / "in", tmp_path / name, scorer=scorer, jobs=2)
        assert (ghirbal.judge(NEWS, scorer=scorer).decision, report.decisions[decision]) == (decision, 6)


def test_an_unscored_row_gets_one_decision_whatever_its_batch_holds(tmp_path):
    write(tmp_path / "in/a.jsonl", [{"text": NEWS}])
    write(tmp_path / "in/b.jsonl", [{"text": NEWS}, {"text": NEWS, SCORE_COLUMN: 0.9}])
    report = ghirbal.clean(tmp_path / "in", tmp_path / "out", preset="aramix", scorer="builtin")
    assert (report.kept, report.decisions["translated"]) == (2, 1)


def test_the_rescue_needs_its_evidence_without_the_builtin_scorer_too():
    marked = DEMO["translated-by-builtin"] + " يُستخدَم مُصمِّم" * 4
    assert ghirbal.judge(marked, 0.9, "aramix").decision == "kept_classical"
    assert default(marked, 0.9) == default(marked, 0.9, builtin_scorer=False) == "translated"
    assert default(marked, 0.9, builtin_scorer=False, rescue_evidence="off") == "kept_classical"


def test_a_rule_or_a_check_can_be_switched_off():
    assert default("قصير", too_little_arabic="off", garbled=False) == "kept"
    assert default("قصير", min_words="off") == "garbled"
    assert default(DEMO["classical-advice"], 0.9, kept_classical="off") == "translated"
    assert ghirbal.judge(NEWS, preset="aramix", settings=["translated=off"]).keep
    assert ghirbal.judge(NEWS, settings=dict.fromkeys(load().thresholds, "off")).keep


@pytest.mark.parametrize("value", ["1e308", "5e-324", "0"])
def test_any_threshold_gives_a_report(tmp_path, value):
    settings = [f"--set={name}={value}" for name in ("stuffing_threshold", "catalog_threshold")]
    done = cli("clean", DEMO_FILE, "-o", tmp_path, "--set=mojibake_chars=1e308", *settings)
    assert (done.returncode, complaints(done)) == (0, [])
    assert json.loads((tmp_path / "report.json").read_bytes())["settings"]["stuffing_threshold"] == float(
        value
    )


@pytest.mark.parametrize("preset", ["default", "aramix"])
def test_a_later_decision_takes_only_rows_that_were_kept(preset):
    settings = load(preset, None, {"dedup": True})
    judged = assess(pa.array([NEWS, NEWS, ""]), settings, np.zeros(3))
    judged = judged.overruled("duplicate", np.array([False, True, True]))
    assert judged.decision_column().to_pylist() == ["kept", "duplicate", "too_little_arabic"]
    assert judged.keep.tolist() == [True, False, False]
    assert "duplicate" not in load(preset).decisions


def test_the_manual_has_the_tables_of_the_records():
    page = (ROOT / "docs/reference/filter.md").read_text("utf-8")
    assert page.count("<!-- rendered: ") == 3
    assert reference.render(page) == page, "Run: python -m ghirbal.filter.reference docs/reference/filter.md"
