"""What the pages point at exists: files, headings, options and hooks."""

import json
import re
import runpy
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from support.manual import PAGES, ROOT, blocks, prose, spans

from ghirbal import repair
from ghirbal.cli.main import COMMANDS, main

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z0-9-]*")


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each local link as a file and an anchor."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / file).resolve() if file else page.resolve(), anchor) for file, anchor in found]


@every_page
def test_links_lead_to_a_file_and_a_heading(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    assert [
        (file.name, anchor) for file, anchor in links(page) if anchor and anchor not in anchors(file)
    ] == []


def test_the_readme_links_every_page():
    linked = {file for file, _ in links(PAGES[0])}
    assert [page.name for page in PAGES[1:] if page.resolve() not in linked] == []


@every_page
def test_the_source_files_that_a_page_names_exist(page):
    named = [span.text for span in spans(page) if re.fullmatch(r"[\w/]+\.py|(src|tests)/[\w./]*", span.text)]
    homes = (ROOT, ROOT / "src/ghirbal")
    assert [name for name in named if not any((home / name).exists() for home in homes)] == []


def test_the_architecture_page_has_each_package_below_those_that_it_imports():
    listed = re.findall(r"^\| `(\w+)/` \|", prose(ROOT / "docs/architecture.md"), re.M)
    assert set(listed) == {path.parent.name for path in ROOT.glob("src/ghirbal/*/__init__.py")}
    may_import = runpy.run_path(str(ROOT / "tests/test_layers.py"))["MAY_IMPORT"]
    for place, package in enumerate(listed):
        assert not set(may_import[package].split()) & set(listed[place:]), package


def test_the_options_that_the_pages_name_exist(capsys):
    for command in [*COMMANDS, "mt backtranslate", "mt train", "mt evaluate", "mt score"]:
        with suppress(SystemExit):
            main([*command.split(), "--help"])
    scripts = [*ROOT.glob("benchmarks/*.py"), *ROOT.glob("examples/*.*"), *ROOT.glob("src/**/build.py")]
    known = set(OPTION.findall(" ".join([capsys.readouterr().out, *map(Path.read_text, scripts)])))
    named = [span for page in PAGES for span in spans(page) if not span.text.startswith("pip ")]
    assert [(span.place, span.text) for span in named if set(OPTION.findall(span.text)) - known] == []


@every_page
def test_blocks_of_data_parse_and_name_real_hooks(page):
    hooks = {hook["id"] for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())}
    for block in blocks(page):
        if block.language == "json":
            assert json.loads(block.text)
        elif block.language == "yaml":
            repos = yaml.safe_load(block.text)["repos"]
            assert {hook["id"] for repo in repos for hook in repo["hooks"]} <= hooks


def test_the_readme_shows_what_repair_does():
    pairs = re.findall(r"^\|[^`|]*\| `(.*?)` \| `(.*?)` \|", prose(PAGES[0]), re.M)
    assert len(pairs) == 3
    assert [(before, repair(before)) for before, _ in pairs] == pairs
