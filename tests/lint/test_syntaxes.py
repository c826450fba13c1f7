"""A fix changes the text and nothing round it, in every syntax."""

import ast
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.labels import GOOD, HERITAGE, OTHER, shaped, visual

from ghirbal.damage.finding import apply
from ghirbal.lint import lint
from ghirbal.lint.check import check, edits_of
from ghirbal.lint.syntaxes import BY_SUFFIX, syntax_of

# @ and ~ stand for two sentences.
FILES = {
    "a.txt": "@\n\n  ~\n",
    "labels.txt": "page_01.png @\n17,~\nimg/2.jpg\t@\t~\n[00:12.30] @\n== ~\nTitle: @\n",
    "a.log": "\x1b[31m@\x1b[0m\n~\0\n",
    "nul.py": "# @\0\n",
    "a.json": '{"id": 7, "text": "@", "list": ["~", "@"], "html": "<b>~</b>", "two": "@\\n~"}',
    "a.jsonl": '{"text": "@", "year": 2020}\r\n{"text": "~"}\r\n',
    "a.py": 'def f():\n    """@\n\n    ~\n    """\n    return g("@", \'~\', 3)  # @\n',
    "a.js": "const a = {title: '@', b: `~`}; /* @ */\r\n// ~\r\nif (/['\"]/.test(x)) say(\"@\");\r\n",
    "a.c": 'int main() { puts("@"); return \'"\'; } // ~\n',
    "a.php": "<?php return ['hello' => '@', 'bye' => \"~\"];\n",
    "a.lua": 'L["hello"] = "@" -- ~\n',
    "a.toml": 'title = "@" # ~\n',
    "a.yaml": "a: @ # ~\nb:\n  - '~'\n  - \"@\"\nc: |\n  @\n  ~\n",
    "a.ini": '[main]\nHello there = @ ; note\nBye="~"\n; @\n',
    "a.strings": '"hello" = "@";\n',
    "a.csv": 'id,text,other\n1,@,"~"\n',
    "semicolons.csv": "id;text;other\n1;@;~\n",
    "a.tsv": "1\t@\t~\n",
    "a.srt": "1\r\n00:00:01,000 --> 00:00:03,500\r\n<i>@</i>\r\n{\\an8}~\r\n",
    "a.vtt": "WEBVTT\n\n00:01.000 --> 00:03.500 align:end\n<v Sami>@\n",
    "a.ass": "[Events]\nDialogue: 0,0:00:01.00,0:00:03.00,Default,,0,0,0,,{\\i1}@\\N~\n",
    "a.lrc": "[00:12.30]@\n",
    "a.po": '#: a.c:1\nmsgid "Hello"\nmsgstr "@"\n\nmsgid "x"\nmsgstr[0] ""\n"@\\n"\n"~"\n',
    "a.html": '<p class="x" title="@">~</p><td>@</td><td><b>~</b></td><!-- @ -->\n<script>f("~")</script>',
    "a.xml": '<resources>\n  <string name="a">@</string>\n  <b><![CDATA[~]]></b>\n</resources>\n',
    "a.md": "# @\n\n1. ~\n> **@**\n\n| @ | ~ |\n\n```py\nf('@', '~')\n```\n",
    "a.unheard-of": 'say("@", "~");\nkey=@\n',
}


def filled(template, damage=str):
    return template.replace("@", damage(GOOD)).replace("~", damage(OTHER))


def fix(folder, name, text):
    (folder / name).write_bytes(text.encode())
    report = lint(folder / name, fix=True, unsafe_fixes=True)
    return (folder / name).read_bytes().decode(), report


@pytest.mark.parametrize("damage", [shaped, visual])
@pytest.mark.parametrize("name", FILES)
def test_only_the_text_changes(tmp_path, name, damage):
    text, report = fix(tmp_path, name, filled(FILES[name], damage))
    assert text == filled(FILES[name])
    assert report.exit_code == 0


@pytest.mark.parametrize("name", FILES)
def test_correct_text_is_left_alone(tmp_path, name):
    original = FILES[name].replace("@", GOOD).replace("~", HERITAGE)
    text, report = fix(tmp_path, name, original)
    assert (text, report.problems) == (original, [])


def numbered(text, form):
    return "".join(char if char.isascii() else form.format(ord(char)) for char in text)


@pytest.mark.parametrize(
    ("name", "template", "form"),
    [
        ("a.json", '{"a": "@", "b": "\\u00e9 \\/"}', "\\u{:04x}"),
        ("a.properties", "a=@\n", "\\u{:04X}"),
        ("a.py", 'x = "@"\n', "\\u{:04x}"),
        ("a.rs", 'let x = "@";\n', "\\u{{{:04x}}}"),
        ("a.html", "<p>@</p>", "&#{};"),
        ("a.xml", "<p>@</p>", "&#x{:04X};"),
    ],
)
def test_escapes_stay_escapes(tmp_path, name, template, form):
    text, _ = fix(tmp_path, name, template.replace("@", numbered(visual(GOOD), form)))
    assert text.lower() == template.replace("@", numbered(GOOD, form)).lower()
    assert ("\\u062A" in text) == (name == "a.properties")


@pytest.mark.parametrize("ensure_ascii", [True, False])
def test_quotes_and_emoji_inside_a_json_string(tmp_path, ensure_ascii):
    sentence = 'قال المعلم "صباح الخير" ثم جلس على الكرسي \N{GRINNING FACE} بهدوء'
    text, _ = fix(tmp_path, "a.json", json.dumps([shaped(sentence)], ensure_ascii=ensure_ascii))
    assert text == json.dumps([sentence], ensure_ascii=ensure_ascii)


def test_a_wrapped_translation_is_one_string_and_stays_wrapped(tmp_path):
    stored = visual(GOOD)
    text, _ = fix(tmp_path, "a.po", f'msgid "x"\nmsgstr ""\n"{stored[:15]}"\n"{stored[15:]}"\n')
    assert text.count("\n") == 4
    assert text.replace('"\n"', "") == f'msgid "x"\nmsgstr "{GOOD}"\n'


@pytest.mark.parametrize("ensure_ascii", [True, False])
def test_a_notebook_cell_is_read_in_its_own_language(tmp_path, ensure_ascii):
    def notebook(damage):
        cells = [
            {"cell_type": "markdown", "source": filled("# @\n- ~", damage).splitlines(keepends=True)},
            {"cell_type": "code", "source": []},
            {
                "source": filled('import x\nprint("@", 3)  # ~\n', damage).splitlines(keepends=True),
                "cell_type": "code",
                "outputs": [{"text": [filled("['@', '~']\n", damage)]}],
            },
        ]
        return json.dumps({"cells": cells, "metadata": {}}, indent=1, ensure_ascii=ensure_ascii)

    assert fix(tmp_path, "a.ipynb", notebook(visual))[0] == notebook(str)


@pytest.mark.parametrize(
    ("name", "template", "reason"),
    [
        ("a.json", '{"@": 1, "default": "@"}', "key"),
        ("a.json", '{"image": "@.png", "doc_id": "~"}', "key"),
        ("a.po", 'msgid "@"\nmsgstr ""\n', "key"),
        ("a.py", 'x = {"@": 1}\nprint(x["@"])\n', "key"),
        ("a.yaml", "@: 1\n", "key"),
        ("a.csv", "@,~\n1,2\n", "key"),
        ("a.html", '<a href="@">x</a>', "key"),
        ("a.po", 'msgid "x"\nmsgstr "%s @"\n', "placeholder"),
        ("a.json", '["@ {name} ~"]', "placeholder"),
        ("a.html", "<p>@ <b>~</b> @</p>", "placeholder"),
        ("a.py", 'x = f"@ {y} ~"\n', "not certain"),
        ("a.py", 'x = ("@ "\n     "~")\n', "not certain"),
        ("a.unheard-of", "say(1, @) + ~;\n", "not certain"),
    ],
)
def test_a_fix_that_cannot_be_shown_safe_is_only_reported(tmp_path, name, template, reason):
    original = filled(template, visual)
    text, report = fix(tmp_path, name, original)
    assert text == original
    assert report.exit_code == 1
    assert all(reason in problem.not_fixable for problem in report.problems)


def test_letters_are_unshaped_beside_a_placeholder(tmp_path):
    template = 'x = f"@ {y} ~" + "@ %d"\n'
    assert fix(tmp_path, "a.py", filled(template, shaped))[0] == filled(template)


def test_a_program_may_name_the_characters_that_it_handles(tmp_path):
    escaped = 'FORMS = "[\\ufb50-\\ufdff\\ufe70-\\ufefc]"\nx = s.replace("\\ufefb", "\\u202b")\n'
    escaped += f"TABLE = {''.join(map(chr, range(0xFE8D, 0xFEB0, 2)))!a}\n"
    assert fix(tmp_path, "a.py", escaped)[1].problems == []
    written_out = 'x = s.replace("\ufefb", "لا")\n'
    assert fix(tmp_path, "a.py", written_out)[0] == written_out


@pytest.mark.parametrize("spell", [repr, ascii])
def test_a_class_of_ranges_is_not_text(tmp_path, spell):
    ranges = "\ufb50-\ufbb1\ufbd3-\ufd3d\ufd50-\ufd8f\ufd92-\ufdc7\ufe70-\ufefc"
    source = f"a = {spell(ranges)}; b = /[{ascii(ranges)[1:-1]}]/;\n"
    assert fix(tmp_path, "a.js", source)[1].problems == []


PIECES = [visual(GOOD), shaped(OTHER), GOOD, "\ufe91", "\u202b", "\\u0628", "&#65169;", "abc", "12", "%s"]
SOUP = st.lists(st.sampled_from(PIECES + list("\"'\\<>{}[]():,;=#|/*&- \t\r\n"))).map("".join)


def fixed(name, text):
    return apply(text, sorted(edits_of(check(text, syntax_of(name, text)))))


@given(SOUP, st.sampled_from([*BY_SUFFIX, ".py", ".js", ".unheard-of"]))
def test_no_fix_adds_or_removes_a_line_or_a_quote(text, suffix):
    after = fixed(f"a{suffix}", text)
    assert [after.count(char) for char in "\r\n\"'"] == [text.count(char) for char in "\r\n\"'"]


@given(st.lists(SOUP), st.booleans())
def test_json_and_python_keep_their_shape(values, ensure_ascii):
    document = json.dumps({f"k{n}": value for n, value in enumerate(values)}, ensure_ascii=ensure_ascii)
    assert json.loads(fixed("a.json", document)).keys() == json.loads(document).keys()
    assert len(ast.literal_eval(fixed("a.py", repr(values)))) == len(values)
