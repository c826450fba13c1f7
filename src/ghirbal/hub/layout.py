"""Which of a repository's files are data, and of which config and split."""

import posixpath
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from ghirbal.formats import format_of, suffix_of


class Split(NamedTuple):
    config: str
    name: str

    def __str__(self) -> str:
        return f"{self.config}/{self.name}" if self.name else self.config


# Formats that the Hub takes as data and we do not read.
_OTHER_DATA = re.compile(
    r"\.(?:(?:xml|zip|tar)(?:\.(?:gz|zst))?|(?:[ct]sv|txt|xml|tar|jsonl?)\.(?:bz2|xz|lz4))$", re.I
)
_BOOKKEEPING = {"config.json", "dataset_dict.json", "dataset_info.json", "dataset_infos.json", "state.json"}
_BOOKKEEPING |= {"requirements.txt", "LICENSE.txt", "README.txt"}
_WILDCARD = re.compile(r"[*?\[]")
_SHARD = re.compile(r"data/(\w+)-[0-9]{5}-of-[0-9]{5}.*")
_KEYWORDS = {
    "train": "train training",
    "validation": "validation valid dev val",
    "test": "test testing eval evaluation",
}
_SPLIT_OF = {word: split for split, words in _KEYWORDS.items() for word in words.split()}


def _format(path: str) -> str | None:
    parts = path.split("/")
    if parts[-1] in _BOOKKEEPING or any(part.startswith((".", "__")) for part in parts):
        return None
    other = _OTHER_DATA.search(path)
    return other[0].lower() if other else format_of(path)


def _fits(path: str, steps: Sequence[str]) -> bool:
    """A glob, a folder at a time. As one regular expression, a card's `*a*a*a*b` could take hours."""
    parts, reached = path.split("/"), {0}
    for step in steps:
        if step == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], step)}
        if not reached:
            return False
    return len(parts) in reached


def matching(paths: Sequence[str], pattern: str) -> list[str]:
    """The data files that a path, a folder or a glob names, among sorted `paths`."""
    pattern = posixpath.normpath(pattern) if pattern else "."
    folder, fixed = ("", "") if pattern == "." else (f"{pattern}/", _WILDCARD.split(pattern)[0])
    # A card can have thousands of configs, and each needs only the files that start as it does.
    near = paths[bisect_left(paths, fixed) : bisect_left(paths, f"{fixed}\U0010ffff")]
    if pattern in near:
        return [pattern]
    steps = pattern.split("/")
    return [path for path in near if (path.startswith(folder) or _fits(path, steps)) and _format(path)]


def folder_of(sizes: Mapping[str, int], pattern: str) -> str:
    """The deepest folder, with its slash, that holds all that `pattern` can match."""
    fixed = pattern if pattern in sizes else _WILDCARD.split(f"{pattern}/")[0]
    return fixed[: fixed.rfind("/") + 1].lstrip("/")


def _split_in_name(path: str) -> str | None:
    if shard := _SHARD.fullmatch(path):
        return shard[1]
    return next((_SPLIT_OF[word] for word in re.split(r"[-._ /0-9]+", path) if word in _SPLIT_OF), None)


def _of_one_format(paths: list[str], sizes: Mapping[str, int]) -> list[str]:
    weights: Counter[str | None] = Counter()
    for path in paths:
        weights[_format(path)] += sizes[path]
    # Any Parquet is the dataset proper, and the rest its raw material.
    chosen = "parquet" if "parquet" in weights else max(weights, key=weights.__getitem__, default=None)
    return [path for path in paths if _format(path) == chosen]


def _by_name(config: str, paths: list[str], sizes: Mapping[str, int]) -> dict[Split, list[str]]:
    """The Hub's rules for files that no card assigns: one format, and the split from the file's path."""
    names = {path: _split_in_name(path) for path in _of_one_format(paths, sizes)}
    splits = defaultdict(list)
    for path, name in names.items():
        splits[Split(config, name or ("other" if any(names.values()) else "train"))].append(path)
    return splits


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _declared(config: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each split and pattern of a card's `data_files`, in any of the ways that cards write it."""
    for entry in _listed(config.get("data_files")):
        if not isinstance(entry, dict):
            entry = {"train": entry}
        for split, patterns in [(entry["split"], entry.get("path"))] if "split" in entry else entry.items():
            yield from ((str(split), pattern) for pattern in _listed(patterns))


def splits_of(sizes: Mapping[str, int], card: Mapping[str, Any], path: str = "") -> dict[Split, list[str]]:
    """The files of every split, or of those under `path`. Two configs may share a file."""
    paths = sorted(sizes)
    if path:
        named = matching(paths, path)
        # Beside Parquet or JSON Lines, tables, notes and .json files describe them.
        proper = [one for one in named if _format(one) in ("parquet", "json") and not one.endswith(".json")]
        readable = proper or _of_one_format([one for one in named if suffix_of(one)], sizes)
        return {Split(path, ""): readable or named} if named else {}
    splits: dict[Split, list[str]] = {}
    for config in _listed(card.get("configs")):
        if not isinstance(config, dict):
            continue  # Older cards list bare names, which say nothing of files.
        name, folder = str(config.get("config_name", "default")), str(config.get("data_dir") or "")
        if not config.get("data_files"):
            splits |= _by_name(name, matching(paths, folder), sizes)
        for split, pattern in _declared(config):
            found = matching(paths, posixpath.join(folder, str(pattern)))
            splits[Split(name, split)] = list(dict.fromkeys(splits.get(Split(name, split), []) + found))
    return splits or _by_name("default", matching(paths, ""), sizes)


def converted_splits(sizes: Mapping[str, int]) -> dict[Split, list[str]]:
    """The splits of the Hub's own Parquet copy, less those of which it holds only the beginning."""
    splits = defaultdict(list)
    for path in sizes:
        parts = path.split("/")
        if len(parts) == 3 and format_of(path) == "parquet" and not parts[1].startswith("partial-"):
            splits[Split(parts[0], re.sub(r"-part[0-9]+$", "", parts[1]))].append(path)
    return splits
