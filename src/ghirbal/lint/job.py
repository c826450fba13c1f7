"""Check, and perhaps fix, each file of a run."""

import os
import re
import sys
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ghirbal.damage import RULES
from ghirbal.damage.finding import apply
from ghirbal.errors import GhirbalError, UnreadableError, suggestion
from ghirbal.lint import baseline as baselines
from ghirbal.lint import files, patch
from ghirbal.lint.check import Spot, check, edits_of, proven
from ghirbal.lint.passages import Syntax
from ghirbal.lint.results import Checked, LintReport, Problem
from ghirbal.lint.syntaxes import syntax_of
from ghirbal.lint.walk import Target, targets

_BREAK = re.compile(r"\r\n?|\n")
_WAIVER = "ghirbal: ignore"
# Below this many bytes, starting workers costs more than they save.
_WORTH_WORKERS = 8 * 2**20


class _Task(NamedTuple):
    target: Target
    # What it is called in the report, which also picks its syntax.
    name: str
    rules: frozenset[str]
    accepted: Counter[str]
    encoding: str | None
    fix: bool
    diff: bool


def lint(
    paths: Iterable[str | os.PathLike[str]] | str | os.PathLike[str] = ".",
    *,
    fix: bool = False,
    diff: bool = False,
    select: Sequence[str] = (),
    ignore: Sequence[str] = (),
    exclude: Sequence[str] = (),
    encoding: str | None = None,
    baseline: str | None = None,
    stdin_name: str = "-",
    jobs: int | None = None,
) -> LintReport:
    """Check files and folders, or standard input for "-". After `fix`, the report holds what is left."""
    names = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    for rule in (*select, *ignore):
        if rule not in RULES:
            raise GhirbalError(f"There is no rule {rule!r}. {suggestion(rule, RULES)}")
    if encoding:
        from ghirbal.formats import Reading

        Reading(encoding)  # Refuses a name that is no encoding.
    rules = frozenset(select or RULES) - frozenset(ignore)
    if not rules:
        raise GhirbalError("--ignore leaves no rule to check.")
    if "" in names:  # An unset variable in a script, which must not come to mean this whole folder.
        raise GhirbalError("A path is empty. Write . for this folder.")
    accepted = baselines.load(baseline) if baseline else {}
    tasks = []
    for target in targets(names, exclude):
        name = stdin_name if target.path == "-" else target.path
        known = accepted.get(baselines.name_in(baseline, name)) if baseline else None
        tasks.append(_Task(target, name, rules, known or Counter(), encoding, fix, diff))
    report = LintReport(list(_run_all(tasks, jobs or os.cpu_count() or 1)))
    # pre-commit may hand over only files that are excluded, but a folder with nothing to read is a mistake.
    if not report.read and not report.failed and (report.files or any(Path(name).is_dir() for name in names)):
        raise GhirbalError(f"{', '.join(names)}: no text files to check. See .gitignore and --exclude.")
    return report


def _run_all(tasks: Sequence[_Task], jobs: int) -> Iterable[Checked]:
    size = 0
    if jobs > 1 and len(tasks) > 1 and all(task.target.path != "-" for task in tasks):
        for task in tasks:
            with suppress(OSError):
                size += Path(task.target.path).stat().st_size
    if size < _WORTH_WORKERS:
        return map(_run, tasks)
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    try:
        with ProcessPoolExecutor(min(jobs, len(tasks))) as pool:
            return list(pool.map(_run, tasks, chunksize=len(tasks) // (jobs * 16) + 1))
    except BrokenExecutor:
        raise GhirbalError("A worker was killed, most likely for lack of memory. Try --jobs 1.") from None


def _run(task: _Task) -> Checked:
    path, named, error, _ = task.target
    if error:
        return Checked(task.name, error=error)
    try:
        data = files.read_rest(sys.stdin.buffer) if path == "-" else files.read(path, named=named)
        source = files.decode(task.name, data, task.encoding)
    except (UnreadableError, OSError) as failure:
        # In a folder, a file that is missing is a link to nowhere.
        if not named and isinstance(failure, files.NotText | FileNotFoundError):
            return Checked(task.name, skipped=True)
        if "://" in path:
            return Checked(task.name, error="lint reads local files. Check an address with `ghirbal audit`.")
        return Checked(task.name, error=_cause(failure))
    return _check(task, data, source)


def _cause(failure: Exception) -> str:
    return f"{failure.strerror}." if isinstance(failure, OSError) else str(failure)


def _check(task: _Task, data: bytes, source: files.Source) -> Checked:
    text = source.text
    syntax = syntax_of(task.name, text)
    spots, baselined = _wanted(task, source, syntax)
    stale = sum(count for key, count in task.accepted.items() if key.split(":")[0] in task.rules) - baselined
    piped = task.fix and task.target.path == "-"
    result = Checked(task.name, baselined=baselined, stale=stale, output=data if piped else None)
    result = result._replace(guessed=source.encoding if source.guessed else None)
    edits = edits_of(spots)
    if edits and task.diff:
        result = result._replace(diff=patch.unified(task.name, source, apply(text, sorted(edits))))
    elif edits and task.fix:
        fixed = apply(text, sorted(edits))
        try:
            if source.encode(text) != data:
                raise UnreadableError(f"writing it as {source.encoding} would change other bytes.")
            if not piped:
                files.replace(task.target.path, data, source.encode(fixed))
        except (UnreadableError, OSError) as failure:
            result = result._replace(error=f"not fixed: {_cause(failure)}")
        else:
            count = sum(bool(spot.edit) for spot in spots)
            result = result._replace(fixed=count, output=source.encode(fixed) if piped else None)
            text = fixed
            spots = _wanted(task, source._replace(text=fixed), syntax)[0]
    return result._replace(problems=tuple(_problems(task.name, text, spots)))


def _line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in _BREAK.finditer(text))]


def _wanted(task: _Task, source: files.Source, syntax: Syntax) -> tuple[list[Spot], int]:
    """The spots to report, with only the edits that may be made, and how many the baseline took."""
    text, encoding = source.text, source.encoding
    spots = check(text, syntax)
    if not spots:
        return [], 0
    starts = _line_starts(text) if _WAIVER in text else []
    waived = {bisect_right(starts, match.start()) for match in re.finditer(_WAIVER, text)}
    accepted = task.accepted.copy()
    wanted, unwanted = [], []
    for spot in spots:
        if spot.rule not in task.rules or bisect_right(starts, spot.start) in waived:
            unwanted.append(spot)
        elif accepted and accepted[key := baselines.fingerprint(spot.rule, spot.found)] > 0:
            accepted[key] -= 1
            unwanted.append(spot)
        else:
            wanted.append(spot)
    barred = edits_of(unwanted)
    for index, spot in enumerate(wanted):
        if spot.edit in barred:
            wanted[index] = spot.hold("its repair is one with that of an ignored finding")
        elif spot.edit and task.target.strays:
            wanted[index] = spot.hold("it is a link out of the tree, so name the file that it leads to")
        elif spot.edit and source.guessed:
            # Unlike `repair`, a fix leaves no original to go back to.
            wanted[index] = spot.hold(f"the encoding is a guess, to be confirmed with --encoding {encoding}")
        elif spot.edit and spot.edit[2].encode(encoding, "replace").decode(encoding) != spot.edit[2]:
            wanted[index] = spot.hold(f"{encoding} cannot hold the repaired text")
    return proven(text, syntax, wanted), task.accepted.total() - accepted.total()


def _problems(name: str, text: str, spots: Sequence[Spot]) -> Iterator[Problem]:
    starts = _line_starts(text) if spots else []

    def place(offset: int) -> tuple[int, int]:
        line = bisect_right(starts, offset)
        return line, offset - starts[line - 1] + 1

    for spot in spots:
        details = spot.rule, spot.evidence, spot.found, spot.repair, spot.held, RULES[spot.rule].notice
        (line, column), (end_line, end_column) = place(spot.start), place(spot.end)
        yield Problem(name, line, column, end_line, end_column, *details)
