"""A result as a Hub dataset card."""

import glob
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ghirbal import __version__, formats
from ghirbal.damage import RULES
from ghirbal.report import wording
from ghirbal.report.results import Report
from ghirbal.report.text import percent
from ghirbal.report.visible import visible

_SIZES = ("1K", "10K", "100K", "1M", "10M", "100M", "1B", "10B", "100B", "1T")
# All that could start a tag, link, table cell or emphasis. Underscores inside a word start nothing.
_MARKUP = re.compile(r"[&<>\[\]`*|\\~$#@]|:(?=/)|(?<=www)\.|(?<!\w)_|_(?!\w)")
# The endings by which `datasets` knows a folder's format.
_KNOWN_ENDING = re.compile(r"\.(?:parquet|jsonl?|ndjson|[ct]sv|txt|arrow)(?:\.[a-z\d]+)?$")
# Names that `datasets` passes over unless they are spelt out.
_PASSED_OVER = re.compile(r"/__|/\.|/(?:config|dataset_\w+)\.json$")
# The config of files that the input's card or names give to no split.
_UNASSIGNED = "unassigned"


class Kept(NamedTuple):
    """A file of kept rows."""

    path: str
    rows: int
    splits: Sequence[tuple[str, str]] | None  # each config and split of its input. None for a side file.
    facts: Mapping[str, Any]  # how its input was read


class _Config(NamedTuple):
    name: str
    builder: str
    splits: dict[str, list[str]]  # quoted patterns
    options: dict[str, str] | None  # as Python. None if its files are laid out in different ways.
    default: bool


def render(report: Report, kept: Sequence[Kept], source_configs: Mapping[str, Mapping[str, Any]]) -> str:
    # `datasets` reads no workbook, and a workbook may have hidden sheets.
    loadable = [file for file in kept if file.splits is not None and file.facts["format"] != "workbook"]
    configs = _configs(loadable, kept, source_configs, added=report.tagged or report.command == "mt score")
    is_arabic = report.command != "dedup"  # which takes any language
    language = "language:\n- ar\n" * is_arabic
    parts = [
        f"---\n{language}{_front_matter(report.rows if report.tagged else report.kept, configs)}---",
        f"# {'Arabic corpus' if is_arabic else 'Corpus'}, after `ghirbal {report.command}`",
        f"{_text(wording.headline(report))} Made with ghirbal {__version__}; "
        "`report.html` shows the evidence.",
    ]
    if report.command in ("clean", "dedup"):
        rows = [
            (name, f"{n:,}", percent(n, report.rows), report.meanings[name])
            for name, n in report.decisions.items()
            if name in report.meanings
        ]
        rows.append(("unreadable", f"{report.unreadable:,}", percent(report.unreadable, report.rows), ""))
        parts += ["## Decisions", _table(("decision", "rows", "share", "meaning"), rows)]
    if report.rules:
        found = [(rule, f"{rows:,}", RULES[rule].finds) for rule, rows in report.rules.items()]
        parts += [
            "## Damage",
            _table(("rule", "rows", "finds"), found),
            "`changes/` holds the original of each text that was repaired.",
        ]
    if said := [*wording.notes(report), *([] if report.complete else [wording.unread(report)])]:
        parts += ["## Notes", "\n".join(f"- {_text(note)}" for note in said)]
    settings = {key: value for key, value in report.settings.items() if value is not None}
    if settings:
        parts += ["## Settings", _table(("setting", "value"), settings.items())]
    if len({config.builder for config in configs}) > 1 or not all(
        _KNOWN_ENDING.search(one.path) for one in loadable
    ):
        calls = "\n".join(map(_call, configs))
        parts += ["## Loading", "`datasets` must be told the format. In this folder:", calls]
    if any(config.options is None for config in configs):
        parts.append("Load the files one by one: `read_as` in `report.json` gives each one's layout.")
    if any(not file.splits for file in loadable):
        parts.append(f"Files that belong to none of the input's splits are in the config `{_UNASSIGNED}`.")
    if any(file.facts["format"] == "workbook" for file in kept):
        parts.append("`datasets` does not read workbooks, so no config names them. Use `pandas.read_excel`.")
    parts.append("The rows keep the licence of their source. Add it above before you publish.")
    return "\n\n".join(parts) + "\n"


def _configs(
    loadable: Sequence[Kept], kept: Sequence[Kept], source: Mapping[str, Mapping[str, Any]], *, added: bool
) -> list[_Config]:
    """The input's configs and splits, so that test rows never pass for training data."""
    by_config: dict[str, list[tuple[str, Kept]]] = defaultdict(list, {name: [] for name in source})
    for file in sorted(loadable, key=lambda file: not file.splits):
        for config, split in file.splits or [(_UNASSIGNED, "train")]:
            by_config[config].append((split, file))
    configs = []
    for config, members in by_config.items():
        members = [
            (split, file) for split, file in members if file.rows
        ] or members  # It fails on empty files.
        builders = sorted({file.facts["format"] for _, file in members})
        passed_on = dict(source.get(config, {}))
        # It reads one format at a time, so of two neither is the default: a part must not pass for the whole.
        default = passed_on.pop("default", False) and len(builders) == 1
        for builder in builders:
            splits: dict[str, list[Kept]] = defaultdict(list)
            for split, file in members:
                if file.facts["format"] == builder:
                    splits[split].append(file)
            ways = [_options(file.facts, passed_on, added) for files in splits.values() for file in files]
            name = config if len(builders) == 1 else f"{config}_{builder}".removeprefix("default_")
            patterns = {split: _patterns(files, kept) for split, files in splits.items()}
            configs.append(
                _Config(
                    name, builder, patterns, ways[0] if ways.count(ways[0]) == len(ways) else None, default
                )
            )
    return configs


def _options(facts: Mapping[str, Any], passed_on: Mapping[str, Any], added: bool) -> dict[str, str] | None:
    """What the builder must be told of one file. Columns that a job has `added` give every table a header."""
    if facts["format"] == "text":
        unit = "paragraph" if facts.get("paragraphs") else "document" if facts.get("lines") is False else ""
        # A table, which `datasets` would take for lines.
        return None if "delimiter" in facts else {"sample_by": _quoted(unit)} if unit else {}
    if facts["format"] != "csv":
        return {"field": _quoted(facts["field"])} if "field" in facts else {}
    options, line = {"sep": _quoted(facts["delimiter"])}, facts["header_line"] or int(added)
    if not line:
        options |= {"header": "None"} | {
            k: f"[{', '.join(_quoted(str(n)) for n in v)}]" for k, v in passed_on.items()
        }
    options |= {"skiprows": str(line - 1)} if line > 1 else {}
    quoting = {"none": {"quoting": "3"}, "backslash": {"escapechar": _quoted("\\")}}
    return options | quoting.get(facts.get("quoting", ""), {})


def _patterns(files: Sequence[Kept], kept: Sequence[Kept]) -> list[str]:
    """Quoted patterns that match these files in order, and no others."""
    ending, paths = formats.suffix_of(files[0].path), [file.path for file in files]
    folder = posixpath.commonpath([posixpath.dirname(path) for path in paths])
    if len(paths) > 1 and ending and not any(map(_PASSED_OVER.search, paths)):
        matched = [
            file.path for file in kept if file.path.startswith(f"{folder}/") and file.path.endswith(ending)
        ]
        if matched == paths:
            return [_quoted(f"{glob.escape(folder)}/**/*{ending}")]
    return [_quoted(glob.escape(path)) for path in paths]


def _front_matter(rows: int, configs: Sequence[_Config]) -> str:
    power = min(len(str(rows)) - 4, len(_SIZES) - 2)
    size = "n<1K" if power < 0 else f"{_SIZES[power]}<n<{_SIZES[power + 1]}"
    lines = ["tags:", "- ghirbal", "size_categories:", f"- {size}", "configs:"]
    # Without configs `datasets` would take drops and reports for training data.
    for config in configs or [_Config("default", "", {"train": [_quoted("kept/nothing/*")]}, {}, False)]:
        lines += [
            f"- config_name: {_quoted(config.name)}",
            *["  default: true"] * config.default,
            "  data_files:",
        ]
        for split, patterns in config.splits.items():
            lines += [f"  - split: {_quoted(split)}", "    path:", *(f"    - {one}" for one in patterns)]
        lines += [
            f"  {name}: {'null' if value == 'None' else value}"
            for name, value in (config.options or {}).items()
        ]
    return "\n".join(lines) + "\n"


def _call(config: _Config) -> str:
    files = ", ".join(
        f"{_quoted(split)}: [{', '.join(patterns)}]" for split, patterns in config.splits.items()
    )
    options = "".join(f", {name}={value}" for name, value in (config.options or {}).items())
    alone = ', split="train"' * (list(config.splits) == ["train"])
    return f'    load_dataset("{config.builder}", data_files={{{files}}}{options}{alone})'


def _quoted(text: str) -> str:
    """A string in both YAML and Python, and markup in neither Markdown nor HTML."""
    escaped = re.sub(r"[^A-Za-z0-9 _=./*\[\]-]", lambda found: f"\\U{ord(found[0]):08x}", text)
    return f'"{escaped}"'


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([_text(str(cell)) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(text: str) -> str:
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", visible(text))
