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
from ghirbal.lint import files, patch, purpose
from ghirbal.lint.check import Spot, check, edits_of, proven
from ghirbal.lint.directives import Directives
from ghirbal.lint.passages import Syntax
from ghirbal.lint.results import Checked, LintReport, Problem
from ghirbal.lint.syntaxes import syntax_of
from ghirbal.lint.walk import Target, targets

_BREAK = re.compile(r"\r\n?|\n")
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
    unsafe_fixes: bool
    diff: bool
    hook: bool


class _Wanted(NamedTuple):
    spots: list[Spot]
    baselined: int = 0
    ignored: int = 0


def lint(
    paths: Iterable[str | os.PathLike[str]] | str | os.PathLike[str] = ".",
    *,
    fix: bool = False,
    unsafe_fixes: bool = False,
    diff: bool = False,
    select: Sequence[str] = (),
    ignore: Sequence[str] = (),
    exclude: Sequence[str] = (),
    encoding: str | None = None,
    baseline: str | None = None,
    stdin_name: str = "-",
    jobs: int | None = None,
    hook: bool = False,
) -> LintReport:
    """Check files and folders, or standard input for "-". After `fix`, the report holds what is left.

    No process is started unless `jobs` asks for it. `hook` says that a commit hook chose the files, so
    those that are not text are passed over as they are in a folder.
    """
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
        tasks.append(_Task(target, name, rules, known or Counter(), encoding, fix, unsafe_fixes, diff, hook))
    report = LintReport(list(_run_all(tasks, jobs or 1)))
    # pre-commit may hand over only files that are excluded, but a folder with nothing to read is a mistake.
    expected = not hook and (report.files or any(Path(name).is_dir() for name in names))
    if expected and not report.read and not report.failed:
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
        raise GhirbalError(
            "A worker died, for lack of memory or because the calling script has no `__main__` guard. "
            "Try --jobs 1."
        ) from None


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
        # A commit holds the pointer and not the content, so a hook has nothing to check there.
        if task.hook and isinstance(failure, files.NotText | files.Pointer):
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
    spots, baselined, ignored = _wanted(task, source, syntax)
    stale = sum(count for key, count in task.accepted.items() if key.split(":")[0] in task.rules) - baselined
    piped = task.fix and task.target.path == "-"
    result = Checked(
        task.name, baselined=baselined, ignored=ignored, stale=stale, output=data if piped else None
    )
    result = result._replace(guessed=source.encoding if source.guessed else None)
    chosen = [spot for spot in spots if spot.edit and (task.unsafe_fixes or not spot.unsafe)]
    edits = edits_of(chosen)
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
            result = result._replace(fixed=len(chosen), output=source.encode(fixed) if piped else None)
            text = fixed
            spots = _wanted(task, source._replace(text=fixed), syntax).spots
    return result._replace(problems=tuple(_problems(task, text, spots)))


def _line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in _BREAK.finditer(text))]


def _wanted(task: _Task, source: files.Source, syntax: Syntax) -> _Wanted:
    """The spots to report, with only the edits that can be made."""
    text, encoding = source.text, source.encoding
    spots = check(text, syntax, locale=purpose.is_locale(task.name, text))
    if not spots:
        return _Wanted([])
    directives = Directives(text, blocks=syntax.blocks)
    ignored = 0
    accepted = task.accepted.copy()
    wanted, unwanted = [], []
    for spot in spots:
        if spot.rule not in task.rules:
            unwanted.append(spot)
        elif directives.silence(spot.rule, spot.start, *spot.within or ()):
            ignored += 1
            unwanted.append(spot)
        elif accepted and accepted[key := baselines.fingerprint(spot.rule, spot.found)] > 0:
            accepted[key] -= 1
            unwanted.append(spot)
        else:
            wanted.append(spot)
    barred = edits_of(unwanted)
    specimen = purpose.is_specimen(task.name)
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
        elif spot.edit and specimen:
            wanted[index] = spot._replace(unsafe="a test or an example may hold it on purpose")
    return _Wanted(proven(text, syntax, wanted), task.accepted.total() - accepted.total(), ignored)


def _problems(task: _Task, text: str, spots: Sequence[Spot]) -> Iterator[Problem]:
    starts = _line_starts(text) if spots else []

    def place(offset: int) -> tuple[int, int]:
        line = bisect_right(starts, offset)
        return line, offset - starts[line - 1] + 1

    for spot in spots:
        left = spot.held or (None if task.unsafe_fixes else spot.unsafe)
        details = spot.rule, spot.evidence, spot.found, spot.repair, left, RULES[spot.rule].notice
        (line, column), (end_line, end_column) = place(spot.start), place(spot.end)
        yield Problem(task.name, line, column, end_line, end_column, *details, spot.grade)
