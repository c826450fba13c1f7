"""Every command of the manual: the tasks on `examples/`, and the rest on tiny files made for them.

A new `ghirbal` command is picked up as it stands. Any other fails here until a table below has a row for it.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import pyarrow as pa
import pytest
from support import needs, store
from support.cluster import private_environment
from support.files import SHAPED
from support.hub import as_the_hub, parquet
from support.manual import PAGES, ROOT, blocks, spans
from support.named_files import ROWS, provide, stock
from support.translation import answer, cipher, translation_server

from ghirbal.cli.main import main
from ghirbal.tokens.load import load as load_tokenizer

# A code span is a command if it is more than a name: `ghirbal lint --format github`, but not `ghirbal lint`.
COMMAND = re.compile(
    r"(\w+=\S+ )*(\.venv/bin/)?(ghirbal (mt \w+|(?!mt )\w+)|python3?|pip|pytest|sbatch|hf) \S"
)
BLOCKS = [block for page in PAGES for block in blocks(page)]
RECIPES = ROOT / "docs/reference/recipes.md"
TASKS = [page for page in PAGES if page.parent.name == "tasks"]
SHELL = [block for block in BLOCKS if block.language == "sh" and block.page not in TASKS]
SHELL += [span for page in PAGES for span in spans(page) if COMMAND.match(span.text)]
SHELL = list({block.text: block for block in SHELL}.values())  # Once, where two pages give the same.

# What the output of each subcommand must show. The corpus has 35 rows, of which 7 are shaped.
SHOWS = {
    "clean": r"(?s)\b35\b.*too_little_arabic",
    "demo": r"(?s)kept_classical.*catalog_mt",
    "audit": r"(?s)\b35\b.*shaped",
    "explain": r"too_little_arabic|kept",
    "lint": r"shaped|^--- a/|[Ff]ixed 1|1 fixed",
    "survey": r"OWNER/NAME",
    "tokens": r"bert-base-multilingual-cased",
}
# For each script: the arguments that make it tiny and keep it from writing to the package, and what it shows.
SCRIPTS = {
    "benchmarks/speed.py": ("--megabytes 0.1 --repeats 1 --only parquet", r"clean, default .*\dx"),
    "benchmarks/scale.py": ("--megabytes 0.1 --repeats 1 --only files", r"--jobs 2 .*\dx"),
    "benchmarks/wide.py": ("--megabytes 0.02 --repeats 1 --formats --shapes", r"`ghirbal.sift` \| \d"),
    "benchmarks/dedup.py": ("--megabytes 0.1 --documents 1000 --repeats 1 --peers", r"lose a member: \d"),
    "benchmarks/commands.py": ("--only survey --datasets 1", r"survey, 1 datasets.*\d s"),
    "benchmarks/hub.py": ("ocr", r"1,000 of 1,000 rows damaged"),
    "benchmarks/filter_quality.py": ("", r"\| native \| native-0 \|"),
    "benchmarks/language_quality.py": ("--sources manifest.json", r"\| persian \| 12 \|"),
    "benchmarks/repair_quality.py": ("--share 0.01", r"100.00% .* shaped"),
    "benchmarks/pdf_repair.py": ("", r"\| ghirbal \| 1 \| 100.0% \| 100.0%"),
    "benchmarks/harm.py": ("", r"\d lines, of which 0 have glyph forms"),
    "benchmarks/build_page_faults.py": ("FAULTY_PAIRS -o weights.json", r"extracted and bad \| \d"),
    "benchmarks/build_scorer.py": ("-o scorer", r"Wrote scorer"),
    "benchmarks/site_evidence.py": ("", r"Sites that are one third"),
    "benchmarks/build_boilerplate.py": ("--scale 0.005 -o weights.float16", ""),
    "benchmarks/web_quality.py": ("--scale 0.005", r"Mean over sites \| \d"),
    "benchmarks/web_speed.py": (
        "--megabytes 0.1 --pages 100 --repeats 1 --no-peer",
        r"web .*\dx[\s\S]*A site each",
    ),
    "benchmarks/encoder.py": ("", r"The encoder takes"),
    "ghirbal.damage.build": ("--sources manifest.json -o tables", ""),
    "ghirbal.filter.language.build": ("--sources manifest.json -o spelling", ""),
    "ghirbal.damage.reference": ("", ""),
    "ghirbal.filter.reference": ("", ""),
}
RAY = r"--engine[ =]ray"
# The packages that a command with this pattern needs.
NEEDS = {
    r"language(_quality|\.build)|build_page_faults": "sklearn",
    r"build_boilerplate|web_quality": "torch",
    r"encoder": "torch transformers",
    r"wide\.py": "tokenizers",
    r"--peer arafix": "arafix",
    r"s3://": "s3fs moto flask",
    RAY: "ray",
}
# What cannot run here, by the command's start. `check_without_running` checks what it can.
NOT_RUN = {
    "python3 -m venv": "makes the environment that the tests run in",
    "pip install": "needs a package index",
    ".venv/bin/": "is the tests, or a check that .ci/run makes before them",
    "pytest ": "is the tests",
    ".ci/run": "runs the tests",
    "hf auth login": "needs an account",
}
# For a page whose Python asserts nothing itself: the names that it takes as given, and what holds afterwards.
PYTHON = {
    "README.md": (
        {"text": SHAPED, "arrow_table": pa.Table.from_pylist(ROWS)},
        "len(kept) + len(dropped) == 35 and len(kept) and len(dropped)",
    ),
    "lint.md": ({}, "(report.total('fixed'), report.exit_code) == (1, 0)"),
}


class Terminal:
    """A reader's shell, in which each outside service is a server on loopback."""

    def __init__(self, monkeypatch, capsys, stack):
        self.monkeypatch, self.capsys, self.stack = monkeypatch, capsys, stack
        self.made, self.store_port = set(), None

    def run(self, line):
        """A line of a reference page, on the tiny files that it names."""
        if (line := self.prepared(line)) is None:
            return
        words = shlex.split(line)
        if "python" in words:
            return self.script(line, words)
        assert "ghirbal" in words, "No table of this file has this command."
        provide(line, self.made)
        self.check(words[words.index("ghirbal") + 1 :], *self.execute(line))

    def follow(self, line):
        """What a line of a task prints. Only the Hub's models are stood in for."""
        if (line := self.prepared(line)) is None:
            return ""
        provide(" ".join(re.findall("--encoder|--tokenizer", line)), self.made)
        code, shown = self.execute(line)
        assert code in ((0, 1) if re.match("ghirbal (audit|lint)", line) else (0,)), shown
        for target in re.findall(r"(?:-o|--html|--write-baseline) (out/\S+)", line):
            assert Path(target).exists()
        return shown

    def prepared(self, line):
        """The line with our own servers in it, or None if it cannot run here."""
        line = re.sub(r"\s+#.*", "", line)
        if (bare := re.sub(r"^(\w+=\S+ )*", "", line)).startswith(tuple(NOT_RUN)):
            return self.in_part(bare)
        for pattern, packages in NEEDS.items():
            for package in packages.split() if re.search(pattern, line) else ():
                needs(package)
        return self.localised(line)

    def execute(self, line):
        if line.startswith("sbatch"):
            # No Slurm runs here. This is what it does for an array of one.
            array = "SLURM_ARRAY_TASK_ID=0 SLURM_ARRAY_TASK_MIN=0 SLURM_ARRAY_TASK_COUNT=1"
            return bash(line.replace("sbatch", f"{array} bash", 1))
        if re.search(RAY, line):
            with private_environment() as (environment, _):
                return bash(line, environment)
        if not line.startswith("ghirbal") or re.search(r"[|<>$*;&]", re.sub(r"'.*?'", "", line)):
            return bash(line)
        return main(shlex.split(line)[1:]), "".join(self.capsys.readouterr())

    def in_part(self, line):
        for command in line.replace(".venv/bin/", "").split(" && "):
            self.run(command) if command.startswith("ghirbal ") else check_without_running(command)

    def localised(self, line):
        if "http://localhost:8000/v1" in line:
            address, _ = self.stack.enter_context(translation_server(wordy))
            line = line.replace("http://localhost:8000/v1", address)
        if "s3://" in line:
            self.store()
        assert_stays_here(line)
        return line

    def store(self):
        if not self.store_port:
            needs("moto"), needs("flask"), needs("s3fs").S3FileSystem.clear_instance_cache()
            self.store_port = self.stack.enter_context(store.moto())
            self.setenv(store.settings(self.store_port))
            files = needs("s3fs").S3FileSystem(skip_instance_cache=True)
            files.mkdir("corpora")
            files.pipe("corpora/raw/0.parquet", parquet(ROWS))

    def setenv(self, settings):
        for name, value in settings.items():
            self.monkeypatch.setenv(name, value)

    def script(self, line, words):
        name = next(word for word in words[words.index("python") + 1 :] if word != "-m")
        assert name in SCRIPTS, f"SCRIPTS has no row for {name}."
        tiny, shows = SCRIPTS[name]
        provide(f"{line} {tiny}", self.made)
        before = written()
        code, shown = bash(f"{line} {tiny}")
        assert code == 0, shown
        assert re.search(shows, shown) if shows else written() != before, shown

    def check(self, arguments, code, shown):
        name = arguments[0]
        assert code == int(name in ("audit", "lint") and "--fix" not in arguments), shown
        assert re.search(SHOWS[name], shown, re.M), shown
        for flag, target in pairwise(arguments):
            if flag == "-o":
                assert any(Path(target).glob("*.json*"))
            elif flag in (">", "--html", "--json") and target not in ("-", "<"):
                assert Path(target).stat().st_size


def wordy(request):
    """A translator that never gives a text back as it was."""
    return answer(
        request, cipher(request["text"], request["target"]) + " بشكل عام" * (request["target"] == "ar")
    )


def bash(line, environment=None):
    command = ["bash", "-o", "pipefail", "-c", line]
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def written():
    return {path: path.stat().st_mtime_ns for path in Path().rglob("*")}


def assert_stays_here(code):
    """`hf://` and `s3://` lead to our own servers. Nothing else with a host is run."""
    addresses = re.findall(r"\w+://\S+|--address[ =]\S+", code)
    ours = ("hf://", "s3://", "http://127.0.0.1:")
    assert [address for address in addresses if not address.startswith(ours)] == []


def check_without_running(command):
    program, *arguments = shlex.split(command)
    if program == "pip":
        project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
        assert set(re.findall(r"[\[,]([\w-]+)", command)) <= project["optional-dependencies"].keys()
    elif program == "pytest":
        assert all((ROOT / word).exists() for word in arguments if word.startswith("tests"))
    elif program == ".ci/run":
        assert os.access(ROOT / program, os.X_OK)
    elif command != "hf auth login" and not command.startswith("python3 -m venv"):
        assert f".venv/bin/{command}" in (ROOT / ".ci/run").read_text().splitlines()


@pytest.fixture
def terminal(tmp_path, monkeypatch, capsys):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_", "GHIRBAL_API"))]:
        monkeypatch.delenv(name)
    with ExitStack() as stack:
        stock(stack.enter_context(as_the_hub(monkeypatch, tmp_path / "home")))
        # Tokenizers are kept by name, and other tests mean the real ones by the same names.
        load_tokenizer.cache_clear()
        stack.callback(load_tokenizer.cache_clear)
        yield Terminal(monkeypatch, capsys, stack)


def each_line(block, action):
    for line in block.text.replace("\\\n", " ").splitlines():
        try:
            yield action(line)
        except (AssertionError, SystemExit) as error:
            error.add_note(f"{block.place}: {line}")
            raise


@pytest.mark.posix
@pytest.mark.parametrize("block", SHELL, ids=lambda block: block.place)
def test_shell(block, terminal):
    list(each_line(block, terminal.run))


@pytest.mark.posix
@pytest.mark.parametrize("page", TASKS, ids=lambda page: page.name)
def test_a_task_prints_what_its_page_quotes(page, terminal):
    shutil.copytree(ROOT / "examples", "examples")
    assert [block.language for block in blocks(page)[:2]] == ["sh", "text"]
    for block in blocks(page):
        if block.language == "sh":
            shown = " ".join(" ".join(each_line(block, terminal.follow)).split())
        elif block.language == "python":
            assert "\nassert " in block.text
            exec(block.text, {})
        elif block.language == "text":
            quoted = [" ".join(line.split()) for line in block.text.splitlines() if line != "..."]
            assert [line for line in quoted if line not in shown] == [], shown


# tests/scale/test_recipes.py holds each block of recipes.md to the rows that `clean` gives.
@pytest.mark.parametrize(
    "page",
    sorted({block.page for block in BLOCKS if block.language == "python"} - {*TASKS, RECIPES}),
    ids=lambda page: page.name,
)
def test_python(page, terminal):
    code = "\n".join(block.text for block in blocks(page) if block.language == "python")
    assert page.name in PYTHON or "\nassert " in code, "Assert a result on the page, or in PYTHON."
    assert_stays_here(code)
    assert not re.search(r"s3://|\bray\b", code), "Only the shell blocks get a store and a cluster."
    given, holds = PYTHON.get(page.name, ({}, None))
    provide(code, terminal.made)
    exec(f"{code}\nassert {holds}" if holds else code, dict(given))


def test_no_command_hides_in_another_kind_of_block():
    assert {block.language for block in BLOCKS} <= {"sh", "python", "json", "yaml", "text", ""}
    plain = [block for block in BLOCKS if block.language in ("text", "")]
    lines = [(block.place, line.lstrip("$ ")) for block in plain for line in block.text.splitlines()]
    assert [(place, line) for place, line in lines if COMMAND.match(line)] == []
