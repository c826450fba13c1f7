"""The files to check: those named, and those in named folders that git would not ignore."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

# Other people's code and tools' own files, which a tree without a .gitignore holds all the same.
_NEVER = {".git", ".hg", ".svn", "node_modules", "__pycache__", ".venv", ".tox", ".ipynb_checkpoints"}
_NEVER |= {".mypy_cache", ".pytest_cache", ".ruff_cache"}


class Target(NamedTuple):
    path: str
    # Asked for by name, so failing to read it is an error whatever it is.
    named: bool
    # A folder that could not be listed.
    error: str | None = None
    # A link that leads out of all that was named. It is read, and never written through.
    strays: bool = False


class _Patterns(NamedTuple):
    folder: str
    spec: Any


def _patterns(folder: Path, lines: Iterable[str]) -> _Patterns:
    from pathspec import GitIgnoreSpec

    valid: list[Any] = []
    for line in lines:
        try:
            valid += GitIgnoreSpec.from_lines([line]).patterns
        except ValueError:
            continue  # git passes over a pattern that makes no sense.
    return _Patterns(folder.as_posix().rstrip("/") + "/", GitIgnoreSpec(valid))


def _from_file(folder: Path, name: str = ".gitignore") -> list[_Patterns]:
    if not os.path.isfile(folder / name):  # noqa: PTH113 (Path.is_file raises in a folder that is closed to us)
        return []
    return [_patterns(folder, (folder / name).read_text("utf-8-sig", "surrogateescape").splitlines())]


def _inherited(folder: Path) -> list[_Patterns]:
    """The ignore files above `folder`, from the root of its repository down."""
    chain = [folder, *folder.parents]
    root = next((index for index, parent in enumerate(chain) if (parent / ".git").exists()), None)
    if root is None:
        return []
    found = _from_file(chain[root], ".git/info/exclude")
    found += [patterns for parent in reversed(chain[1 : root + 1]) for patterns in _from_file(parent)]
    # Naming an ignored folder asks for what is in it.
    return [] if root and _matches(found, f"{folder.as_posix()}/") else found


def _matches(stack: Sequence[_Patterns], path: str) -> bool:
    """The nearest file with an opinion decides, as in git."""
    for folder, spec in reversed(stack):
        if path.startswith(folder) and (verdict := spec.check_file(path[len(folder) :]).include) is not None:
            return verdict
    return False


def targets(paths: Sequence[str], exclude: Sequence[str] = ()) -> Iterator[Target]:
    """Each file once, in a stable order. `exclude` holds gitignore patterns, and binds named files too."""
    places = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (resolve would follow links)
    tree = {Path(os.path.realpath(place if place.is_dir() else place.parent)) for place in places}
    seen = set()
    for path, place in zip(paths, places, strict=True):
        roots = (Path.cwd(), place if place.is_dir() else place.parent) if exclude else ()
        excluded = [_patterns(root, exclude) for root in roots]
        if path != "-" and place.is_dir():
            found: Iterable[Target] = _walk(Path(path), place, excluded)
        else:
            found = () if _matches(excluded, place.as_posix()) else [Target(path, named=True)]
        for target in found:
            real = os.path.realpath(target.path)
            if real not in seen:
                seen.add(real)
                link = target.path != "-" and os.path.islink(target.path)  # noqa: PTH114 (as in _from_file)
                yield target._replace(strays=link and not _within(Path(real), tree))


def _within(file: Path, tree: set[Path]) -> bool:
    root = next((parent for parent in file.parents if parent in tree), None)
    return root is not None and _NEVER.isdisjoint(file.relative_to(root).parts)


def _walk(shown: Path, root: Path, excluded: list[_Patterns]) -> Iterator[Target]:
    # Depth first, on a list: a tree can be deeper than Python's own stack.
    pending: list[tuple[Path, list[_Patterns]] | Target] = [(Path(), _inherited(root))]
    while pending:
        if isinstance(item := pending.pop(), Target):
            yield item
            continue
        below, ignored = item
        try:
            entries = sorted(os.scandir(root / below), key=lambda entry: (entry.is_symlink(), entry.name))
            ignored = ignored + _from_file(root / below)
        except OSError as error:
            yield Target(str(shown / below), named=True, error=f"{error.strerror}.")
            continue
        prefix = (root / below).as_posix().rstrip("/")
        for entry in reversed(entries):
            is_folder = entry.is_dir(follow_symlinks=False)
            path = f"{prefix}/{entry.name}{'/' if is_folder else ''}"
            if entry.name in _NEVER or _matches(ignored, path) or _matches(excluded, path):
                continue
            if is_folder:
                pending.append((below / entry.name, ignored))
            elif entry.is_symlink() or entry.is_file():
                pending.append(Target(str(shown / below / entry.name), named=False))
