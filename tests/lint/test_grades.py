"""`--fix` changes messages and prose. Anything else waits for `--unsafe-fixes`."""

import json
import re
from pathlib import Path

import pytest
from support.labels import GOOD, OTHER, shaped, visual

from ghirbal.cli.main import main
from ghirbal.damage import RULES
from ghirbal.lint import lint

WORD = "المدرسة"
# Model-written. Each note names the file that its text belongs in.
SURVIVORS = [
    json.loads(line) for line in Path(__file__).with_name("survivors.jsonl").read_bytes().splitlines()
]
ENGLISH = "This library draws text on images, and needs nothing but a font to do so.\n" * 3

# @ stands for a damaged sentence, and ¤ for a damaged word.
SAFE = [
    ("film.srt", "1\n00:00:01,000 --> 00:00:03,500\n¤\n"),
    ("The test.ass", "Dialogue: 0,0:00:01.00,0:00:03.00,Default,,0,0,0,,¤\n"),
    ("film.ttml", '<tt><p begin="1s">¤</p></tt>'),
    ("django.po", 'msgid "School"\nmsgstr "¤"\n'),
    ("ar.json", '{"school": "¤"}'),
    ("messages_ar.properties", "school=¤\n"),
    ("config/locales/app.yml", "ar:\n  school: ¤\n"),
    ("res/values-ar/strings.xml", '<resources><string name="school">¤</string></resources>'),
    ("app.ts", '<?xml version="1.0"?>\n<TS><source>School</source><translation>¤</translation></TS>'),
    ("lang/ar/site.php", "<?php return ['school' => '¤'];\n"),
    ("locale/ar-sa.js", "export default {places: ['¤', '@']};\n"),
    ("languages/arabic.txt", "The name of the place where children learn\n== ¤\n"),
    ("rows.jsonl", '{"text": "@"}\n'),
    ("rows.csv", "id,text\n1,@\n"),
    ("book.txt", f"¤\n@\n{OTHER}\n{GOOD}\n"),
    ("guide.md", f"# ¤\n\n@\n\n```sh\npip install something-with-a-long-name\n```\n{OTHER}\n"),
    ("page.html", '<html lang="ar"><h1>¤</h1><img alt="@"><script>var many = words;</script></html>'),
    ("speed-test/app.py", 'def f():\n    """@"""\n    # @\n    print("@")\n    raise ValueError("@")\n'),
    ("app.js", 'console.error("@"); const reply = {message: "@"};\n'),
    ("app.yaml", "# @\nport: 80\n"),
]
UNSAFE = [
    ("app.py", 'FORMS["@"] = 1\n'),
    ("app.py", 'print(table["@"], table.get("@"))\n'),
    ("app.py", 'PATTERN = re.compile("@")\n'),
    ("app.py", 'print("@" == line)\n'),
    ("app.py", 'STOP_WORDS = ["¤", "@"]\n'),
    ("app.py", 'label = _("@")\n'),
    ("app.py", 'import arabic_reshaper\nprint("@")\n'),
    ("app.py", f'print("@")\nprint("{GOOD}")\n'),
    ("app.py", "x = 1  # ¤\n"),
    ("app.py", f"# {OTHER} «¤» {OTHER}\n"),
    ("app.py", f'"""{ENGLISH}\n@\n"""\n'),
    ("app.js", "if (line.includes('@')) stop();\n"),
    ("test_app.py", 'print("@")\n'),
    ("app.spec.ts", 'console.log("@");\n'),
    ("tests/data/film.srt", "1\n00:00:01,000 --> 00:00:03,500\n@\n"),
    ("examples/page.txt", "@\n"),
    ("arabic.py", 'NAMES = ["¤"]\n'),
    ("locale/ar.js", "const name = '¤'; if (word === '¤') names['@'] = 1;\n"),
    ("locale/ar.json", f'{{"parse": "^(¤|{OTHER})"}}'),
    ("lang/ar/stop_words.py", f"WORDS = {[*GOOD.split() * 4, '¤']}\n"),
    ("table.json", '{"school": "¤"}'),
    ("pairs.jsonl", f'{{"input": "@", "output": "{GOOD}"}}\n'),
    ("pairs.txt", f"@\t{GOOD}\n"),
    ("pairs.txt", f"{OTHER} \N{RIGHTWARDS ARROW} {GOOD} \N{RIGHTWARDS ARROW} @\n"),
    ("vocab.txt", "بيت\n¤\nقلم\n"),
    ("README.md", f"{ENGLISH}\n@\n"),
    ("README.rst", f"{ENGLISH}\n@\n"),
    ("guide.md", f"{OTHER}\n\n```\n@\n```\n"),
    ("guide.md", f"{OTHER}\n\n    @\n"),
    ("guide.rst", f"{OTHER}::\n\n  @\n"),
    ("guide.md", f"{OTHER} `¤`\n"),
    ("guide.md", f"| {GOOD} | @ |\n"),
    ("page.html", f"<p>{OTHER}</p><pre>\n@\n</pre>"),
    ("page.html", f'<p>{OTHER}</p><input value="@">'),
    ("a.unheard-of", "@\n"),
]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, template, damage=shaped):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text := filled(template, damage), "utf-8")
    return text


def filled(template, damage=str):
    return template.replace("@", damage(GOOD)).replace("¤", damage(WORD))


def fixed(name, **options):
    lint(name, fix=True, **options)
    return Path(name).read_text("utf-8")


@pytest.mark.parametrize("damage", [shaped, visual])
@pytest.mark.parametrize(("name", "template"), SAFE)
def test_messages_and_prose_are_fixed(name, template, damage):
    write(name, template, damage)
    assert fixed(name) == filled(template)


@pytest.mark.parametrize(("name", "template"), UNSAFE)
def test_the_rest_is_fixed_only_on_request(name, template):
    original = write(name, template)
    assert fixed(name) == original
    assert {problem.fix for problem in lint(name).problems} == {"unsafe"}
    assert fixed(name, unsafe_fixes=True) == filled(template)


@pytest.mark.parametrize("case", SURVIVORS, ids=lambda case: case["id"])
def test_programs_that_depend_on_their_strings_survive(case):
    name = re.search(r"--stdin-filename (\S+?\.py)", case["note"])[1]
    Path(name).write_text(case["input"], "utf-8")
    assert fixed(name) == case["expected"]


def test_a_catalogue_that_is_shaped_throughout_was_made_so():
    def catalogue(damaged):
        return json.dumps({f"k{n}": visual(GOOD) if n < damaged else OTHER for n in range(30)})

    for damaged, grade in ((30, "unsafe"), (10, "safe")):
        write("ar.json", catalogue(damaged))
        assert {problem.fix for problem in lint().problems} == {grade}


def test_a_translator_s_direction_controls_stay():
    original = write("ar.po", f'msgid "x"\nmsgstr "\u202b{GOOD}\u202c"\n')
    assert fixed("ar.po") == original != fixed("ar.po", unsafe_fixes=True)


def test_a_translation_s_runs_are_not_moved_round_its_numbers():
    original = write("ar.po", f'msgid "x"\nmsgstr "{RULES["run-order"].example}"\n')
    assert fixed("ar.po") == original != fixed("ar.po", unsafe_fixes=True)


def test_a_test_folder_counts_from_the_root_of_the_repository(monkeypatch):
    Path("examples/project/.git").mkdir(parents=True)
    write("examples/project/tests/a.txt", "@")
    write("examples/project/b.txt", "@")
    assert [problem.fix for problem in lint().problems] == ["safe", "unsafe"]
    monkeypatch.chdir("examples/project/tests")
    assert [problem.fix for problem in lint().problems] == ["unsafe"]


def test_every_output_shows_the_grade_and_what_the_option_would_add(capsys):
    def output(*arguments):
        assert main(["lint", *arguments]) == 1
        return capsys.readouterr().out

    write("a.py", 'print("@")\nx = "¤"\ny = {"@ @": 1}\n')
    for style in ("text", "github"):
        *findings, summary = output("--format", style).splitlines()
        assert [re.search(r"\w+ fix\b", line)[0] for line in findings] == ["Safe fix", "Unsafe fix", "No fix"]
        assert summary.endswith("--fix repairs 1. --unsafe-fixes would repair 1 more.")
    report = json.loads(output("--format", "json"))
    assert ([found["fix"] for found in report["findings"]], report["withheld"]) == (
        ["safe", "unsafe", None],
        1,
    )
    assert (WORD in output("--diff"), WORD in output("--diff", "--unsafe-fixes")) == (False, True)
    assert output("--unsafe-fixes").endswith("--fix --unsafe-fixes repairs 2.\n")
    assert output("--fix").endswith(
        "Fixed 1 finding. 2 findings in 1 of 1 file. --unsafe-fixes would repair 1 more.\n"
    )
    assert output("--fix", "--unsafe-fixes").endswith("Fixed 1 finding. 1 finding in 1 of 1 file.\n")
