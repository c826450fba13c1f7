"""A result as a Hub dataset card."""

import glob
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ghirbal import __version__, formats
from ghirbal.damage import RULES
from ghirbal.decisions import MEANINGS
from ghirbal.report import wording
from ghirbal.report.results import Report
from ghirbal.report.text import percent
from ghirbal.report.visible import visible

_SIZES = ("1K", "10K", "100K", "1M", "10M", "100M", "1B", "10B", "100B", "1T")
# All that could start a tag, link, table cell or emphasis. Underscores inside a word start nothing.
_MARKUP = re.compile(r"[&<>\[\]`*|\\~$#@]|:(?=/)|(?<=www)\.|(?<!\w)_|_(?!\w)")
# The endings by which `datasets` knows a folder's format.
_KNOWN_ENDING = re.compile(r"\.(?:parquet|jsonl?|ndjson|[ct]sv|txt|arrow)(?:\.[a-z]+)?$")
_SPLIT = re.compile(
    r"[-_./ ](?:(?P<train>train(?:ing)?)|(?P<validation>val(?:id(?:ation)?)?|dev)|(?P<test>test))[-_./ \d]"
)
# Names that `datasets` passes over unless they are spelt out.
_PASSED_OVER = re.compile(r"/__|/\.|/(?:config|dataset_\w+)\.json$")


def render(report: Report, kept_files: Mapping[str, int]) -> str:
    paths = _paths(kept_files)
    parts = [
        f"---\n{_front_matter(report, kept_files, paths)}---",
        f"# Arabic corpus, after `ghirbal {report.command}`",
        f"{_text(wording.headline(report))} Made with ghirbal {__version__}; "
        "`report.html` shows the evidence.",
    ]
    if report.command == "clean":
        rows = [
            (name, f"{n:,}", percent(n, report.rows), MEANINGS[name]) for name, n in report.decisions.items()
        ]
        rows.append(("unreadable", f"{report.unreadable:,}", percent(report.unreadable, report.rows), ""))
        parts += ["## Decisions", _table(("decision", "rows", "share", "meaning"), rows)]
    if report.rules:
        found = [(rule, f"{rows:,}", RULES[rule].finds) for rule, rows in report.rules.items()]
        parts += [
            "## Damage",
            _table(("rule", "rows", "finds"), found),
            "`changes/` holds each original text.",
        ]
    if said := [*wording.notes(report), *([] if report.complete else [wording.unread(report)])]:
        parts += ["## Notes", "\n".join(f"- {_text(note)}" for note in said)]
    settings = {key: value for key, value in report.settings.items() if value is not None}
    if settings:
        parts += ["## Settings", _table(("setting", "value"), settings.items())]
    if len(paths) > 1 or not all(map(_KNOWN_ENDING.search, kept_files)):
        calls = (
            f'    load_dataset("{builder}", data_files=[{", ".join(patterns)}], split="train"'
            + "".join(f", {name}={value}" for name, value in (_options(report, builder) or {}).items())
            + ")"
            for builder, patterns in paths.items()
        )
        parts += ["## Loading", "`datasets` must be told the format. In this folder:", "\n".join(calls)]
    if any(_options(report, builder) is None for builder in paths):
        parts.append("Load the files one by one: `read_as` in `report.json` gives each one's layout.")
    parts.append("The rows keep the licence of their source. Add it above before you publish.")
    return "\n\n".join(parts) + "\n"


def _front_matter(report: Report, kept_files: Mapping[str, int], paths: Mapping[str, list[str]]) -> str:
    power = min(len(str(sum(kept_files.values()))) - 4, len(_SIZES) - 2)
    size = "n<1K" if power < 0 else f"{_SIZES[power]}<n<{_SIZES[power + 1]}"
    lines = ["language:", "- ar", "tags:", "- ghirbal", "size_categories:", f"- {size}", "configs:"]
    # Without configs `datasets` would take drops and reports for training data. It reads one format at a
    # time, so of two formats neither is the default: a part must not pass for the whole.
    for builder, patterns in paths.items():
        config = "default" if len(paths) == 1 else builder
        lines += [f"- config_name: {config}", "  data_files:"]
        for split, files in (_splits(kept_files, builder) or {"train": patterns}).items():
            lines += [f"  - split: {split}", "    path:", *(f"    - {file}" for file in files)]
        lines += [
            f"  {name}: {value.replace('None', 'null')}"
            for name, value in (_options(report, builder) or {}).items()
        ]
    return "\n".join(lines) + "\n"


def _splits(kept_files: Mapping[str, int], builder: str) -> dict[str, list[str]] | None:
    """The files of each split, where the names tell of several: test rows must not pass for training data."""
    splits: dict[str, list[str]] = defaultdict(list)
    for name, rows in sorted(kept_files.items()):
        if formats.format_of(name) == builder:
            if not (found := _SPLIT.search(name)):
                return None
            splits[found.lastgroup or ""] += [_quoted(glob.escape(name))] * bool(rows)
    return {split: files for split, files in splits.items() if files} if len(splits) > 1 else None


def _options(report: Report, builder: str) -> dict[str, str] | None:
    """What the builder must be told, as Python. None if no one answer will do."""
    kinds = (builder, "workbook") if builder == "csv" else (builder,)
    told = []
    for way in (way for way in report.read_as if way["format"] in kinds):
        if builder == "text" and "delimiter" in way:  # A table, which `datasets` would take for lines.
            return None
        line = way.get("header_line", 1)
        options = {"sep": _quoted(way.get("delimiter", ","))} if builder == "csv" else {}
        options |= {"header": "None"} if line is None else {"skiprows": str(line - 1)} if line > 1 else {}
        told.append(options | ({"sample_by": _quoted("document")} if way.get("lines") is False else {}))
    return None if any(options != told[0] for options in told) else next(iter(told), {})


def _paths(kept_files: Mapping[str, int]) -> dict[str, list[str]]:
    """For each of the builders in `datasets`, quoted patterns that match its files in order."""
    # It fails on a file with no rows.
    names = sorted(name for name, rows in kept_files.items() if rows) or sorted(kept_files)
    empty_endings = {formats.suffix_of(name) for name in kept_files.keys() - names}
    paths = {}
    for kind in sorted({str(formats.format_of(name)) for name in names}):
        group = [name for name in names if formats.format_of(name) == kind]
        endings = {formats.suffix_of(name) for name in group}
        if len(endings) == 1 and not endings & empty_endings and not any(map(_PASSED_OVER.search, group)):
            paths[kind] = [_quoted(f"kept/**/*{endings.pop()}")]
        elif group:
            paths[kind] = [_quoted(glob.escape(name)) for name in group]
    return paths or {"json": [_quoted("kept/**")]}


def _quoted(text: str) -> str:
    """A string in both YAML and Python, and markup in neither Markdown nor HTML."""
    escaped = re.sub(r"[^A-Za-z0-9 _=./*\[\]-]", lambda found: f"\\U{ord(found[0]):08x}", text)
    return f'"{escaped}"'


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([_text(str(cell)) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(text: str) -> str:
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", visible(text))
