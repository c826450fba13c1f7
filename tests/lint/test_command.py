"""`ghirbal lint` as a user meets it."""

import codecs
import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
from support.labels import GOOD, OTHER, shaped, visual

from ghirbal.cli.main import main
from ghirbal.lint import files, job, lint

BAD = shaped(GOOD)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def ghirbal(capsys):
    def run(*arguments):
        return main(["lint", *arguments]), *capsys.readouterr()

    return run


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def test_a_finding_is_placed_by_line_and_column(ghirbal):
    write("a.json", f'{{\r\n "\\u00e9": "{BAD}"}}')
    code, out, _ = ghirbal("a.json")
    assert code == 1
    assert out.startswith("a.json:2:13 shaped ")
    assert out.endswith("1 finding in 1 of 1 file. --fix repairs 1.\n")
    assert ghirbal("-q", "a.json")[1].count("\n") == 1


def test_json_and_github_output(ghirbal):
    write("a,b.txt", BAD)
    report = json.loads(ghirbal("--format", "json")[1])
    assert (report["format"], report["files"]) == (1, 1)
    assert [(f["rule"], f["text"], f["repair"]) for f in report["findings"]] == [("shaped", BAD, GOOD)]
    assert json.loads(ghirbal("--json", "-")[1]) == report
    annotation = ghirbal("--format", "github")[1]
    assert annotation.startswith("::error file=a%2Cb.txt,line=1,col=1,endLine=1,")
    assert annotation.split("::")[2].startswith("a,b.txt:1:1 shaped ")


def test_a_file_name_cannot_steer_the_terminal(ghirbal):
    write("\x1b[2J\n::x.txt", BAD)
    assert ghirbal()[1].startswith("<U+001B>[2J\\n::x.txt:1:1")


def test_select_and_ignore(ghirbal):
    write("a.txt", visual(GOOD))
    assert {problem.rule for problem in lint(select=["visual-order"]).problems} == {"visual-order"}
    assert ghirbal("--ignore", "shaped,visual-order")[0] == 0
    # Unshaping alone would leave backwards text with its best evidence gone.
    assert ghirbal("--fix", "--ignore", "visual-order")[0] == 1
    assert Path("a.txt").read_text("utf-8") == visual(GOOD)
    code, _, err = ghirbal("--select", "shapd")
    assert code == 2
    assert "'shaped'" in err


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("a.parquet", b"PAR1\x15\x00", "ghirbal audit"),
        ("a.jsonl.gz", gzip.compress(BAD.encode()), "ghirbal audit"),
        ("a.srt", f"{GOOD}\n".encode() * 9 + b"\xff", "--encoding"),
        ("a.py", f"x = '{GOOD}'".encode("utf-16-le"), "--encoding"),
        ("a.txt", BAD.encode("utf-16-le"), "--encoding"),
        ("a.jsonl", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_what_was_not_read_is_never_called_clean(ghirbal, name, content, advice):
    write(name, content)
    write("fine.txt", GOOD)
    code, out, err = ghirbal()
    assert code == 2
    assert name in err
    assert advice in err
    assert "1 file could not be read" in out


def test_binary_files_are_counted_in_a_folder_and_refused_by_name(ghirbal):
    write("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    assert ghirbal()[0] == 2
    write("fine.txt", GOOD)
    assert ghirbal()[:2] == (0, "No findings in 1 file. 1 path skipped as not text.\n")
    assert ghirbal("a.png")[0] == ghirbal("missing.txt")[0] == ghirbal("--encoding", "nope")[0] == 2


def test_a_file_past_the_limit_is_refused(ghirbal, monkeypatch):
    monkeypatch.setattr(files, "LARGEST", 10)
    write("a.txt", GOOD)
    assert "ghirbal audit" in ghirbal()[2]


def test_gitignore_and_exclude():
    for name in ("a.txt", "a.log", "build/b.txt", "src/keep.log", "src/x.log", "src/gen/c.txt", "src/d.md"):
        write(name, BAD)
    write(".git/info/exclude", "a.txt\n")
    write(".gitignore", "*.log\n/build/\n!\n")
    write("src/.gitignore", "!keep.log\ngen\n")

    def found(*paths, **options):
        return [Path(problem.path).as_posix() for problem in lint(paths, **options).problems]

    assert found(".") == found("src") == found("src", "src/d.md") == ["src/d.md", "src/keep.log"]
    assert found("a.log", "build") == ["a.log", "build/b.txt"]
    assert found(".", exclude=["*.md"]) == ["src/keep.log"]
    assert found("src/d.md", exclude=["src"]) == []


@pytest.mark.posix
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be"), (codecs.BOM_UTF32_LE, "utf-32-le")],
)
def test_a_fix_keeps_encoding_line_ends_mode_and_links(ghirbal, mark, encoding):
    write("real/a.txt", mark + f"{BAD}\r\n{OTHER}\n{BAD}\r".encode(encoding))
    Path("real/a.txt").chmod(0o751)
    Path("link.txt").symlink_to("real/a.txt")
    assert ghirbal("--fix", "link.txt")[0] == 0
    assert Path("link.txt").is_symlink()
    assert Path("real/a.txt").read_bytes() == mark + f"{GOOD}\r\n{OTHER}\n{GOOD}\r".encode(encoding)
    assert Path("real/a.txt").stat().st_mode & 0o777 == 0o751
    assert [path.name for path in Path("real").iterdir()] == ["a.txt"]


def test_encoding_is_for_the_files_that_are_not_utf_8(ghirbal):
    write("old.txt", f"{GOOD[::-1]}\n".encode("cp1256"))
    write("new.txt", GOOD)
    assert ghirbal("--fix", "--encoding", "cp1256")[0] == 0
    assert Path("old.txt").read_bytes() == f"{GOOD}\n".encode("cp1256")
    assert Path("new.txt").read_bytes() == GOOD.encode()


def test_a_guessed_encoding_is_named_and_nothing_is_written_on_its_word(ghirbal):
    write("old.srt", before := f"{GOOD[::-1]}\n".encode("cp1256"))
    code, out, _ = ghirbal("--fix")
    assert (code, Path("old.srt").read_bytes()) == (1, before)
    assert all(
        said in out for said in ("visual-order", "--encoding windows-1256", "1 file read as windows-1256")
    )
    assert lint().as_dict()["guessed"] == {"old.srt": "windows-1256"}


def test_escaped_arabic_is_found_in_a_file_of_another_script():
    write("a.properties", f"# これは日本語の説明です。\ntitle={json.dumps(BAD)[1:-1]}\n".encode("shift_jis"))
    assert [(problem.rule, problem.line) for problem in lint().problems] == [("shaped", 2)]


@pytest.mark.parametrize("encoding", ["iso8859-6", "cp720"])
def test_arabic_in_a_rare_code_page_is_not_taken_for_another_script(ghirbal, encoding):
    write("a.txt", f"{GOOD}\n{OTHER}\n".encode(encoding))
    code, _, err = ghirbal()
    assert (code, "--encoding" in err) == (2, True)


def test_a_repair_that_the_encoding_cannot_hold_is_not_written(ghirbal):
    write("a.txt", GOOD.encode("cp1256"))
    code, out, _ = ghirbal("--fix", "--encoding", "cp1252")
    assert code == 1
    assert "1252 cannot hold" in out
    assert Path("a.txt").read_bytes() == GOOD.encode("cp1256")


def test_a_file_saved_during_the_check_is_not_overwritten(ghirbal, monkeypatch):
    write("a.txt", BAD)
    check = job.check
    monkeypatch.setattr(
        job, "check", lambda *given, **named: write("a.txt", "saved") or check(*given, **named)
    )
    assert ghirbal("--fix")[0] == 2
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("a.txt", "saved")]


def test_the_diff_is_a_patch_for_the_same_fix(ghirbal):
    lines = ["\ufeff@\r\n", "@\n", *["plain\n"] * 9, "@"]
    write("a.txt", "".join(lines).replace("@", BAD))
    code, patch, _ = ghirbal("--diff")
    assert code == 1
    assert BAD in Path("a.txt").read_text("utf-8")
    subprocess.run(["git", "apply", "-"], input=patch.encode(), check=True, capture_output=True)
    assert Path("a.txt").read_bytes().decode() == "".join(lines).replace("@", GOOD)


def test_a_baseline_follows_content_and_counts(ghirbal, monkeypatch):
    write("src/a.txt", f"{BAD}\n")
    assert ghirbal("--write-baseline", "base.json")[0] == 0
    write("src/a.txt", f"moved\n{BAD}\n")
    monkeypatch.chdir("src")
    assert "1 finding in the baseline" in ghirbal("--baseline", "../base.json")[1]
    write("a.txt", f"{BAD}\n{BAD}\n")
    assert [problem.line for problem in lint(baseline="../base.json").problems] == [2]
    write("a.txt", shaped(OTHER))
    code, out, _ = ghirbal("--baseline", "../base.json")
    assert code == 1
    assert "1 baseline record no longer found" in out


@pytest.mark.parametrize("content", ['{"format": 2, "files": {}}', "[]", "{", '{"format": 1}'])
def test_a_baseline_of_another_kind_is_refused(ghirbal, content):
    write("base.json", content)
    code, _, err = ghirbal("--baseline", "base.json")
    assert code == 2
    assert "--write-baseline" in err


def test_workers_give_the_same_report(monkeypatch):
    for number in range(5):
        write(f"{number}.py", f"x = '{BAD}'\n")
    monkeypatch.setattr(job, "_WORTH_WORKERS", 1)
    assert lint(jobs=2) == lint(jobs=1)


def test_a_script_needs_no_main_guard_however_large_the_tree():
    for number in range(3):
        write(f"tree/{number}.txt", f"{BAD}\n")
    script = """
import multiprocessing, os
from ghirbal.lint import job, lint
multiprocessing.set_start_method("spawn", force=True)
job._WORTH_WORKERS, os.cpu_count = 1, lambda: 2
print(len(lint("tree").problems))
"""
    write("script.py", script)
    assert subprocess.run([sys.executable, "script.py"], capture_output=True, text=True).stdout == "3\n"


def test_standard_input_is_fixed_to_standard_output_without_the_heavy_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "ghirbal", "lint", "--fix", "-"]
    done = subprocess.run(
        [*command, "--stdin-filename", "a.json"], input=json.dumps([BAD]).encode(), capture_output=True
    )
    assert (done.returncode, done.stdout) == (0, json.dumps([GOOD]).encode())
    imported = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert "ghirbal.lint" in imported
    assert not imported & {"numpy", "pyarrow", "numba", "rich", "pygments", "pathspec"}
