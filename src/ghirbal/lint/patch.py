"""A file's fixes as a patch that `git apply` takes."""

import os
import re
from pathlib import Path

from ghirbal.lint.files import Source

_CONTEXT = 3
# Bare in a header, these would end the name, or start a patch for another file.
_SPECIAL = re.compile(r'[\x00-\x1f\x7f"\\]')


def unified(name: str, source: Source, fixed: str) -> str:
    """No fix adds or removes a line, so lines are paired: difflib would be quadratic."""
    mark = source.mark.decode(source.encoding)
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", mark + text) for text in (source.text, fixed))
    new += [""] * (len(old) - len(new))
    hunks: list[list[int]] = []
    for index in (index for index, line in enumerate(old) if line != new[index]):
        if not hunks or index - _CONTEXT > hunks[-1][1]:
            hunks.append([max(index - _CONTEXT, 0), 0])
        hunks[-1][1] = min(index + _CONTEXT + 1, len(old))
    path = _patched(name).as_posix().lstrip("/")
    lines = [f"--- {_quoted(f'a/{path}')}\n", f"+++ {_quoted(f'b/{path}')}\n"]
    for first, last in hunks:
        lines.append(f"@@ -{first + 1},{last - first} +{first + 1},{sum(map(bool, new[first:last]))} @@\n")
        for before, after in zip(old[first:last], new[first:last], strict=True):
            lines += [f" {before}"] if before == after else [f"-{before}", f"+{after}"][: 1 + bool(after)]
    return "".join(line if line[-1] == "\n" else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _patched(name: str) -> Path:
    """git patches no file through a link, and takes a path from the folder that it runs in."""
    real = Path(os.path.realpath(name))
    return real.relative_to(Path.cwd()) if real.is_relative_to(Path.cwd()) else Path(name)


def _quoted(path: str) -> str:
    escaped = _SPECIAL.sub(lambda found: f"\\{ord(found[0]):03o}", path)
    return path if escaped == path else f'"{escaped}"'
