"""A result as a Hub dataset card."""

import glob
import json
import re
from collections.abc import Iterable, Mapping, Sequence

from ghirbal import __version__, formats
from ghirbal.damage import RULES
from ghirbal.filter.settings import MEANINGS
from ghirbal.report import wording
from ghirbal.report.results import Report
from ghirbal.report.text import percent
from ghirbal.report.visible import visible

_SIZES = ("1K", "10K", "100K", "1M", "10M", "100M", "1B", "10B", "100B", "1T")
# All that could start a tag, link, table cell or emphasis. Underscores inside a word start nothing.
_MARKUP = re.compile(r"[&<>\[\]`*|\\~$#@]|:(?=/)|(?<=www)\.|(?<!\w)_|_(?!\w)")


def render(report: Report, kept_files: Mapping[str, int]) -> str:
    parts = [
        f"---\n{_front_matter(kept_files)}---",
        f"# Arabic corpus, after `ghirbal {report.command}`",
        f"{_text(wording.headline(report))} Made with ghirbal {__version__}; `report.html` shows the evidence.",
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
    parts.append("The rows keep the licence of their source. Add it above before you publish.")
    return "\n\n".join(parts) + "\n"


def _front_matter(kept_files: Mapping[str, int]) -> str:
    rows = sum(kept_files.values())
    power = min(len(str(rows)) - 4, len(_SIZES) - 2)
    size = "n<1K" if power < 0 else f"{_SIZES[power]}<n<{_SIZES[power + 1]}"
    lines = ["language:", "- ar", "tags:", "- ghirbal", "size_categories:", f"- {size}", "configs:"]
    # `datasets` reads one format a config. Without configs it would take drops and reports for training data.
    groups = [
        [name for name in kept_files if formats.is_parquet(name) == parquet] for parquet in (True, False)
    ]
    for config, names in zip(
        ("default", "jsonl"), [group for group in groups if group] or [[]], strict=False
    ):
        lines += [f"- config_name: {config}", "  data_files:", "  - split: train", "    path:"]
        # JSON strings are YAML strings.
        lines += [f"    - {json.dumps(path)}" for path in _patterns(sorted(names), kept_files)]
    return "\n".join(lines) + "\n"


def _patterns(names: Sequence[str], rows: Mapping[str, int]) -> list[str]:
    """A glob for each ending, unless it would match a file with no rows, on which `datasets` fails."""
    if all(rows[name] for name in names):
        return sorted({f"kept/**/*{formats.suffix_of(name)}" for name in names}) or ["kept/**"]
    return [glob.escape(name) for name in [name for name in names if rows[name]] or names]


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([_text(str(cell)) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(text: str) -> str:
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", visible(text))
