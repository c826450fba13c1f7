"""A result as files."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ghirbal.report import card, page
from ghirbal.report.results import Report, Result
from ghirbal.report.visible import HIDDEN

# What follows `format` in the reports of jobs, `explain`, `lint`, `tokens` and `mt`.
_SECOND_KEYS = b"ghirbal|decision|files|rows|tokenizers|scorer|pairs"


def as_json(value: Mapping[str, Any]) -> str:
    """Arabic stays readable, and invisible characters become escapes, so that printing the file is safe."""
    lines = json.dumps(value, ensure_ascii=False, indent=1).split("\n")
    return "".join(HIDDEN.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n" for line in lines)


def is_report(start: bytes) -> bool:
    """Whether a file that starts so is one that `as_json` wrote, or one of our pages."""
    page = rb"(?is)<!doctype html>.*?<title>ghirbal [a-z ]+</title><style>"
    return bool(re.match(rb'\{\s+"format": \d+,\s+"(?:%s)":' % _SECOND_KEYS, start) or re.match(page, start))


def of_folder(
    report: Result, kept: Sequence[card.Kept], configs: Mapping[str, Mapping[str, Any]]
) -> dict[str, str]:
    """What an output folder holds beside its data. `report.json` is last, and so says that all is done."""
    readme = {"README.md": card.render(report, kept, configs)} if isinstance(report, Report) else {}
    return readme | {"report.html": page.render(report), "report.json": as_json(report.as_dict())}
