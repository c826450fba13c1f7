"""`lint` reports whatever the rules find, and leaves escapes that are at work."""

import json
from html import escape
from urllib.parse import quote

import pytest
from support.labels import GOOD, shaped

from ghirbal import repair, scan
from ghirbal.damage import RULES
from ghirbal.lint import lint

LOST = "???? ?????? ??? ????????"
ESCAPED = {
    "references": lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
    "references, twice": lambda text: escape(text.encode("ascii", "xmlcharrefreplace").decode()),
    "percent": quote,
    "backslashes": lambda text: json.dumps(text)[1:-1].replace("\\", "\\\\"),
    "bytes": lambda text: repr(text.encode())[2:-1],
}


def fix(folder, name, text, **options):
    (folder / name).write_text(text, "utf-8")
    report = lint(folder / name, fix=True, **options)
    return (folder / name).read_text("utf-8"), report


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_a_rule_needs_no_code_in_lint(tmp_path, rule):
    cue = "1\n00:00:01,000 --> 00:00:03,500\n{}\n"
    (tmp_path / "a.srt").write_text(cue.format(rule.example), "utf-8")
    report = lint(tmp_path / "a.srt")
    assert {problem.rule for problem in report.problems} == {found.rule for found in scan(rule.example)}
    assert report.exit_code == (0 if rule.notice else 1)
    assert fix(tmp_path, "a.srt", cue.format(rule.example))[0] == cue.format(repair(rule.example))


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("ar.po", 'msgid "a"\nmsgstr "@"\n'),
        ("ar.json", '{"a": "@"}'),
        ("ar.yaml", 'a: "@"\n'),
        ("ar.php", "<?php return ['a' => '@'];\n"),
        ("a.html", "<p>@</p>"),
    ],
)
def test_lost_text_counts_in_a_file_of_plain_ascii(tmp_path, name, template):
    _, report = fix(tmp_path, name, template.replace("@", LOST))
    assert ([(problem.rule, problem.fix) for problem in report.problems], report.exit_code) == (
        [("lost-text", None)],
        1,
    )


@pytest.mark.parametrize(("name", "template"), [("ar.yaml", 'a: "@"\n'), ("a.py", 'print("@")\n')])
def test_a_misplaced_stop_is_found_where_a_lexer_is_needed(tmp_path, name, template):
    assert fix(tmp_path, name, template.replace("@", f".{GOOD}"))[0] == template.replace("@", f"{GOOD}.")


@pytest.mark.parametrize("spelling", ESCAPED)
@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.py", 'print("@")  # @\n'),
        ("a.js", "const message = '@';\n"),
        ("a.html", "<p>@</p>"),
        ("a.xml", "<p>@</p>"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n@\n"),
        ("a.md", "@\n"),
        ("a.unheard-of", "@\n"),
    ],
)
def test_escapes_in_code_and_markup_are_never_undone(tmp_path, name, template, spelling):
    original = template.replace("@", ESCAPED[spelling](GOOD))
    text, report = fix(tmp_path, name, original, unsafe_fixes=True)
    assert (text, report.problems) == (original, [])
    text, _ = fix(tmp_path, name, template.replace("@", ESCAPED[spelling](shaped(GOOD))), unsafe_fixes=True)
    assert text.isascii()


def test_escapes_are_undone_in_prose_and_only_on_request_in_data(tmp_path):
    stored = ESCAPED["references"](GOOD)
    assert fix(tmp_path, "a.txt", stored)[0] == GOOD
    assert fix(tmp_path, "ar.json", f'["{stored}"]')[0] == f'["{stored}"]'
    assert fix(tmp_path, "ar.json", f'["{stored}"]', unsafe_fixes=True)[0] == f'["{GOOD}"]'


@pytest.mark.parametrize(
    "rule", [rule for rule in RULES.values() if rule.name.endswith("-order")], ids=lambda rule: rule.name
)
def test_nothing_moves_in_one_piece_of_a_longer_string(tmp_path, rule):
    source = f'print("{rule.example}" + "{GOOD}")\n'
    text, report = fix(tmp_path, "a.py", source, unsafe_fixes=True)
    assert text == source
    assert "not certain" in report.problems[0].not_fixable
