"""Which of a repository's files are data, and of which config and split."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from fsspec.utils import glob_translate

from ghirbal.formats import is_parquet, suffix_of


class Split(NamedTuple):
    config: str
    name: str

    def __str__(self) -> str:
        return f"{self.config}/{self.name}" if self.name else self.config


# Formats that the Hub takes as data and we do not read.
_OTHER_DATA = re.compile(r"\.(csv|tsv|txt|arrow|xml|xlsx?|zip|tar|jsonl?)(?:\.(?:gz|bz2|xz|zst|lz4))?$", re.I)
_BOOKKEEPING = {"config.json", "dataset_dict.json", "dataset_info.json", "dataset_infos.json", "state.json"}
_BOOKKEEPING |= {"requirements.txt", "LICENSE.txt"}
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
    if suffix_of(path):
        return "parquet" if is_parquet(path) else "json"
    return other[0].lower() if (other := _OTHER_DATA.search(path)) else None


def matching(sizes: Mapping[str, int], pattern: str) -> list[str]:
    """The data files that a path, a folder or a glob names."""
    pattern = posixpath.normpath(pattern or ".").removeprefix("./")
    if pattern in sizes:
        return [pattern]
    # The Hub takes `**` inside a name, as in `train/**.parquet`, where fsspec refuses it.
    tidy = re.sub(r"(?<=[^/])\*{2,}|\*{2,}(?=[^/])", "*", pattern)
    glob = re.compile(glob_translate(tidy))
    folder = "" if pattern == "." else f"{pattern}/"
    return [path for path in sizes if (path.startswith(folder) or glob.match(path)) and _format(path)]


def folder_of(sizes: Mapping[str, int], pattern: str) -> str:
    """The deepest folder, with its slash, that holds all that `pattern` can match."""
    fixed = pattern if pattern in sizes else re.split(r"[*?\[]", f"{pattern}/")[0]
    return fixed[: fixed.rfind("/") + 1].lstrip("/")


def _split_in_name(path: str) -> str | None:
    if shard := _SHARD.fullmatch(path):
        return shard[1]
    return next((_SPLIT_OF[word] for word in re.split(r"[-._ /0-9]+", path) if word in _SPLIT_OF), None)


def _by_name(config: str, paths: list[str], sizes: Mapping[str, int]) -> dict[Split, list[str]]:
    """The Hub's rules for files that no card assigns: one format, and the split from the file's path."""
    weights: Counter[str | None] = Counter()
    for path in paths:
        weights[_format(path)] += sizes[path]
    # Any Parquet is the dataset proper, and the rest its raw material.
    chosen = "parquet" if "parquet" in weights else max(weights, key=weights.__getitem__, default=None)
    names = {path: _split_in_name(path) for path in paths if _format(path) == chosen}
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
    if path:
        named = matching(sizes, path)
        readable = [one for one in named if suffix_of(one)]
        # Beside other data, a .json file is its description.
        readable = [one for one in readable if not one.endswith(".json")] or readable
        return {Split(path, ""): readable or named} if named else {}
    splits: dict[Split, list[str]] = {}
    for config in _listed(card.get("configs")):
        if not isinstance(config, dict):
            continue  # Older cards list bare names, which say nothing of files.
        name, folder = str(config.get("config_name", "default")), str(config.get("data_dir") or "")
        if not config.get("data_files"):
            splits |= _by_name(name, matching(sizes, folder), sizes)
        for split, pattern in _declared(config):
            found = matching(sizes, posixpath.join(folder, str(pattern)))
            splits[Split(name, split)] = list(dict.fromkeys(splits.get(Split(name, split), []) + found))
    return splits or _by_name("default", matching(sizes, ""), sizes)


def converted_splits(sizes: Mapping[str, int]) -> dict[Split, list[str]]:
    """The splits of the Hub's own Parquet copy, less those of which it holds only the beginning."""
    splits = defaultdict(list)
    for path in sizes:
        parts = path.split("/")
        if len(parts) == 3 and is_parquet(path) and not parts[1].startswith("partial-"):
            splits[Split(parts[0], re.sub(r"-part[0-9]+$", "", parts[1]))].append(path)
    return splits
