"""Findings that a project has accepted, recorded by content so that they may move within their file."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from ghirbal.errors import GhirbalError
from ghirbal.lint.files import replace
from ghirbal.lint.results import Problem

FORMAT = 1


def fingerprint(rule: str, found: str) -> str:
    """A digest, so that the baseline holds no damaged text of its own."""
    from hashlib import sha256

    return f"{rule}:{sha256(found.encode('utf-8', 'surrogatepass')).hexdigest()[:16]}"


def name_in(baseline: str, path: str) -> str:
    """Paths are recorded from the baseline's folder, so it means the same wherever the command runs."""
    return Path(os.path.relpath(path, Path(baseline).parent)).as_posix()


def load(baseline: str) -> dict[str, Counter[str]]:
    advice = "Write one with --write-baseline."
    try:
        stored = json.loads(Path(baseline).read_bytes())
        if stored["format"] != FORMAT:
            raise GhirbalError(
                f"{baseline}: this version cannot read baseline format {stored['format']}. {advice}"
            )
        return {
            name: Counter({key: int(count) for key, count in counts.items()})
            for name, counts in stored["files"].items()
        }
    except FileNotFoundError:
        raise GhirbalError(f"{baseline}: there is no such baseline. {advice}") from None
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise GhirbalError(f"{baseline}: this is not a ghirbal baseline. {advice}") from None


def write(baseline: str, problems: Iterable[Problem]) -> None:
    files: dict[str, Counter[str]] = defaultdict(Counter)
    for problem in problems:
        files[name_in(baseline, problem.path)][fingerprint(problem.rule, problem.text)] += 1
    stored = {"format": FORMAT, "files": {name: dict(sorted(files[name].items())) for name in sorted(files)}}
    content, path = f"{json.dumps(stored, indent=2)}\n".encode(), Path(baseline)
    if path.is_file():
        replace(baseline, path.read_bytes(), content)
    else:
        path.write_bytes(content)
