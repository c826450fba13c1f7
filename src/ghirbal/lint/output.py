"""A lint report as lines for a terminal or for GitHub Actions."""

import re
from collections import Counter

from ghirbal.lint.results import Checked, LintReport, Problem
from ghirbal.report.text import counted
from ghirbal.report.visible import visible


def _message(problem: Problem) -> str:
    if problem.notice:
        return problem.message
    grade = f"{(problem.fix or 'no').capitalize()} fix"
    return f"{problem.message} {grade}{f': {problem.not_fixable}' if problem.not_fixable else ''}."


def _inert(line: str) -> str:
    """CI runners obey a line that starts with `::`, and `##[` or `##vso[` anywhere in one."""
    line = re.sub(r"##(vso|teamcity)?\[", r"##\1<U+005B>", visible(line))
    return f"./{line}" if line.lstrip().startswith("::") else line


def as_text(problem: Problem) -> str:
    return _inert(f"{problem.path}:{problem.line}:{problem.column} {problem.rule} {_message(problem)}")


def as_error(file: Checked) -> str:
    return _inert(f"ghirbal: {file.path}: {file.error}")


def _annotation(level: str, message: str, **properties: object) -> str:
    def escaped(value: object, special: str) -> str:
        return visible(str(value)).translate({ord(char): f"%{ord(char):02X}" for char in special})

    listed = ",".join(f"{name}={escaped(value, '%:,')}" for name, value in properties.items())
    return f"::{level} {listed}::{escaped(message, '%')}"


def as_annotation(problem: Problem) -> str:
    """The log of a job shows the message alone, so that holds the place and the rule too."""
    return _annotation(
        "notice" if problem.notice else "error",
        as_text(problem).replace("::", ":<U+003A>"),
        file=problem.path,
        line=problem.line,
        col=problem.column,
        endLine=problem.end_line,
        endColumn=problem.end_column,
        title=f"ghirbal {problem.rule}",
    )


def summary(report: LintReport) -> str:
    damage = report.damage
    read = counted(report.read, "file")
    parts = [f"Fixed {counted(fixed, 'finding')}."] if (fixed := report.total("fixed")) else []
    if damage:
        paths = len({problem.path for problem in damage})
        parts.append(f"{counted(len(damage), 'finding')} in {paths:,} of {read}.")
        if fixable := sum(not problem.not_fixable for problem in damage):
            unsafe = any(problem.fix == "unsafe" and not problem.not_fixable for problem in damage)
            parts.append(f"--fix{' --unsafe-fixes' if unsafe else ''} repairs {fixable:,}.")
        if report.withheld:
            parts.append(
                f"--unsafe-fixes would repair {report.withheld:,}{' more' if fixable or fixed else ''}."
            )
    elif report.read:
        scope = " that could be read" if report.failed else ""
        other = fixed or report.total("baselined") or report.total("ignored")
        parts.append(f"No {'other ' if other else ''}findings in {read}{scope}.")
    elif not report.failed:
        parts.append("Every file was excluded.")
    guessed = Counter(file.guessed for file in report.files if file.guessed)
    for number, noun, remark in (
        (len(report.problems) - len(damage), "notice", ""),
        (report.total("baselined"), "finding", " in the baseline"),
        (report.total("ignored"), "finding", " switched off by a comment"),
        (report.total("stale"), "baseline record", " no longer found"),
        (report.total("skipped"), "path", " skipped as not text"),
        *((files, "file", f" read as {encoding}") for encoding, files in guessed.items()),
        (len(report.failed), "file", " could not be read or written"),
    ):
        if number:
            parts.append(f"{counted(number, noun)}{remark}.")
    return " ".join(parts)
