"""A comment switches a rule off for a line or a file, in any syntax."""

import json

import pytest
from support.labels import GOOD, OTHER, shaped, visual

from ghirbal.lint import lint

# § stands for the directive, @ for the damage that it covers, and ~ for damage that it does not.
ABOVE = {
    "a.py": '# §\nx = "@"\ny = "~"\n',
    "long.py": '# §\nx = """\n@\n\n@\n"""\ny = "~"\n',
    "a.c": '/* § */\nputs("@");\nputs("~");\n',
    "a.sql": "-- §\nSELECT '@';\nSELECT '~';\n",
    "a.tex": "% §\n@\n~\n",
    "a.jsonc": '{\n  // §\n  "a": "@",\n  "b": "~"\n}',
    "a.yaml": "# §\na: |\n  @\n  @\nb: ~\n",
    "a.ini": "; §\r\na = @\r\nb = ~\r\n",
    "a.properties": "! §\na=@\nb=~\n",
    "a.po": '# §\n#: a.c:1\nmsgid "a"\nmsgstr ""\n"@"\n\nmsgid "b"\nmsgstr "~"\n',
    "a.xml": "<a>\n<!-- § -->\n<b>@</b>\n<b>~</b></a>",
    "a.md": "<!-- § -->\n\n@\n@\n\n~\n",
    "a.rst": ".. §\n\n@\n\n~\n",
    "a.vtt": "WEBVTT\n\nNOTE §\n\n00:01.000 --> 00:02.000\n@\n\n00:03.000 --> 00:04.000\n~\n",
    "a.ass": "; §\nDialogue: 0,0,0,A,,0,0,0,,@\nDialogue: 0,0,0,A,,0,0,0,,~\n",
    "a.ipynb": json.dumps(
        {"cells": [{"cell_type": "code", "source": ["# §\n", "x = '@'\n", "y = '~'"]}]},
        indent=1,
        ensure_ascii=False,
    ),
}
BESIDE = {
    "a.py": 'x = "@"  # §\ny = "~"\n',
    "long.py": 'x = """\n@\n"""  # §\ny = "~"\n',
    "a.html": "<p>@</p> <!-- § -->\n<p>~</p>",
}


def reported(folder, name, template, directive, damage=shaped):
    text = template.replace("§", directive).replace("@", damage(GOOD)).replace("~", damage(OTHER))
    (folder / name).write_bytes(text.encode())
    return lint(folder / name)


@pytest.mark.parametrize("directive", ["ghirbal: ignore", "ghirbal: ignore[mojibake, shaped]"])
@pytest.mark.parametrize(("name", "template"), [*ABOVE.items(), *BESIDE.items()])
def test_a_comment_covers_its_own_line_or_the_next(tmp_path, name, template, directive):
    report = reported(tmp_path, name, template, directive)
    assert [problem.repair for problem in report.problems] == [OTHER]
    assert report.total("ignored") == template.count("@")


@pytest.mark.parametrize("directive", ["ghirbal: ignore-file", "ghirbal: ignore-file[shaped]"])
@pytest.mark.parametrize("name", ABOVE)
def test_a_comment_covers_the_file(tmp_path, name, directive):
    assert reported(tmp_path, name, ABOVE[name], directive).exit_code == 0


@pytest.mark.parametrize("scope", ["ignore", "ignore-file"])
def test_other_rules_stay_on_and_share_no_fix_with_one_that_is_off(tmp_path, scope):
    report = reported(tmp_path, "a.txt", "# §\n@\n", f"ghirbal: {scope}[shaped]", visual)
    assert [(problem.rule, problem.fix) for problem in report.problems] == [("visual-order", None)]


@pytest.mark.parametrize("line", ["Write ghirbal: ignore-file to switch it off.", "# ghirbal: ignore[shapd]"])
def test_a_mention_or_a_mistake_switches_nothing_off(tmp_path, line):
    assert reported(tmp_path, "a.txt", "§\n@\n", line).exit_code == 1
