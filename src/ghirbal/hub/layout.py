"""Which of a dataset's files are data, of which config and split, and read how: the rules of `datasets`."""

import posixpath
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from ghirbal.errors import GhirbalError
from ghirbal.formats import Reading, format_of, suffix_of
from ghirbal.run.inputs import Source


class Split(NamedTuple):
    config: str
    name: str

    def __str__(self) -> str:
        return f"{self.config}/{self.name}" if self.name else self.config


# Formats that the Hub takes as data and we do not read.
_OTHER_DATA = re.compile(
    r"\.(?:(?:xml|zip|tar)(?:\.(?:gz|zst|bz2|xz))?|(?:[ct]sv|txt|xml|tar|jsonl?)\.lz4)$", re.I
)
_BOOKKEEPING = {"config.json", "dataset_dict.json", "dataset_info.json", "dataset_infos.json", "state.json"}
_BOOKKEEPING |= {"requirements.txt", "LICENSE.txt", "README.txt"}
_WILDCARD = re.compile(r"[*?\[]")
_SHARD = re.compile(r"data/(\w+)-[0-9]{5}-of-[0-9]{5}.*")
_KEYWORDS = {
    "train": "train|training",
    "validation": "validation|valid|dev|val",
    "test": "test|testing|eval|evaluation",
}
# A keyword in a folder's name, and else in a file's. `datasets` stops at the first rule that any file meets.
# Here the second may add a split, so that a `train.csv` beside `test/` is not left out.
_NAME_RULES = [
    {split: re.compile(rule.format(words)) for split, words in _KEYWORDS.items()}
    for rule in (r"(?:^|[-._ 0-9/])(?:{})(?:[-._ 0-9][^/]*)?/", r"(?:^|[-._ 0-9/])(?:{})[-._ 0-9][^/]*$")
]
# Of endings that are equally common, the later wins.
_FAVOURED = (".csv", ".json", ".jsonl", ".arrow", ".parquet")
# What a config says that still holds of the output, and that its files do not show.
_PASSED_ON = ("names", "column_names")


def is_bookkeeping(path: str) -> bool:
    parts = path.split("/")
    return parts[-1] in _BOOKKEEPING or any(part.startswith((".", "__")) for part in parts)


def _format(path: str) -> str | None:
    if is_bookkeeping(path):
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


def matching(paths: Sequence[str], pattern: str, wanted: Callable[[str], object] = _format) -> list[str]:
    """The data files that a path, a folder or a glob names, among sorted `paths`."""
    pattern = posixpath.normpath(pattern) if pattern else "."
    folder, fixed = ("", "") if pattern == "." else (f"{pattern}/", _WILDCARD.split(pattern)[0])
    # A card can have thousands of configs, and each needs only the files that start as it does.
    near = paths[bisect_left(paths, fixed) : bisect_left(paths, f"{fixed}\U0010ffff")]
    if pattern in near:
        return [pattern] if wanted is _format or wanted(pattern) else []
    steps = pattern.split("/")
    return [path for path in near if (path.startswith(folder) or _fits(path, steps)) and wanted(path)]


def folder_of(sizes: Mapping[str, int], pattern: str) -> str:
    """The deepest folder, with its slash, that holds all that `pattern` can match."""
    fixed = pattern if pattern in sizes else _WILDCARD.split(f"{pattern}/")[0]
    return fixed[: fixed.rfind("/") + 1].lstrip("/")


def _of_one_format(paths: Sequence[str]) -> list[str]:
    """The files in the format of the commonest ending. `datasets` reads no workbook, so those come last."""

    def rank(ending: str) -> tuple[bool, int, int, str]:
        return (
            "xls" not in ending,
            counts[ending],
            (ending in _FAVOURED and _FAVOURED.index(ending) + 1),
            ending,
        )

    endings = {path: "." + (suffix_of(path) or str(_format(path))).lower().split(".")[1] for path in paths}
    counts = Counter(endings.values())
    chosen = max(paths, key=lambda path: rank(endings[path]), default="")
    return [path for path in paths if _format(path) == _format(chosen)]


def by_name(paths: Sequence[str], config: str = "default", folder: str = "") -> dict[Split, list[str]]:
    """The splits of files that no card assigns. Where some names tell a split, the other files have none."""
    names = {path: posixpath.relpath(path, folder) if folder else path for path in paths}
    splits = defaultdict(list)
    for path, name in names.items():
        if shard := _SHARD.fullmatch(name):
            splits[shard[1]].append(path)
    for rule in () if splits else _NAME_RULES:
        for split, keyword in rule.items():
            if split not in splits and (found := [path for path in names if keyword.search(names[path])]):
                splits[split] = found
        taken = {path for found in splits.values() for path in found}
        names = {path: name for path, name in names.items() if path not in taken}
    return {
        Split(config, split): found for split, found in (splits or {"train": list(paths)}).items() if found
    }


def _inferred(paths: Sequence[str], config: str, folder: str) -> dict[Split, list[str]]:
    splits = by_name(matching(paths, folder), config, folder)
    chosen = set(_of_one_format([path for found in splits.values() for path in found]))
    return {
        split: kept for split, found in splits.items() if (kept := [one for one in found if one in chosen])
    }


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _declared(config: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each split and pattern of a card's `data_files`, in any of the ways that cards write it."""
    for entry in _listed(config.get("data_files")):
        if not isinstance(entry, dict):
            entry = {"train": entry}
        for split, patterns in [(entry["split"], entry.get("path"))] if "split" in entry else entry.items():
            yield from ((str(split), pattern) for pattern in _listed(patterns))


def configs_of(card: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    # Older cards list bare names, which say nothing of files.
    configs = (config for config in _listed(card.get("configs")) if isinstance(config, dict))
    return {str(config.get("config_name", "default")): config for config in configs}


def declared(paths: Sequence[str], card: Mapping[str, Any]) -> dict[Split, list[str]]:
    """The splits that a card gives to sorted `paths`. Two configs may share a file."""
    splits: dict[Split, list[str]] = {}
    for name, config in configs_of(card).items():
        folder = str(config.get("data_dir") or "")
        if not config.get("data_files"):
            splits |= _inferred(paths, name, folder)
        for split, pattern in _declared(config):
            found = matching(paths, posixpath.join(folder, str(pattern)))
            splits.setdefault(Split(name, split), []).extend(found)
    return {split: list(dict.fromkeys(found)) for split, found in splits.items()}


def splits_of(sizes: Mapping[str, int], card: Mapping[str, Any], path: str = "") -> dict[Split, list[str]]:
    """The files of every split of a repository, or all those under `path`."""
    paths = sorted(sizes)
    if path:
        named = matching(paths, path)
        return {Split(path, ""): list(filter(suffix_of, named)) or named} if named else {}
    return declared(paths, card) or _inferred(paths, "default", "")


def by_file(splits: Mapping[Split, Iterable[str]]) -> dict[str, tuple[Split, ...]]:
    found: dict[str, tuple[Split, ...]] = defaultdict(tuple)
    for split, paths in splits.items():
        for path in paths:
            found[path] += (split,)
    return dict(found)


def in_splits(source: Source, splits: Sequence[Split], configs: Mapping[str, Mapping[str, Any]]) -> Source:
    """`source` as a file of these splits, read as their configs say where the user did not."""
    ways = {_reading(source.reading, configs.get(split.config, {})) for split in splits}
    if len({(way.field, way.lines, way.paragraphs) for way in ways}) > 1:
        raise GhirbalError(
            f"{source.name}: the configs of its card read it in different ways. Save each apart."
        )
    return replace(source, splits=tuple(splits), reading=min(ways, key=repr, default=source.reading))


def _reading(told: Reading, config: Mapping[str, Any]) -> Reading:
    unit, delimiter = config.get("sample_by", "line"), str(config.get("delimiter") or config.get("sep") or "")
    header = config.get("header", "infer")
    nameless = header is None or (header == "infer" and any(map(config.get, _PASSED_ON)))
    quoting = "none" if config.get("quoting") == 3 else "backslash" if config.get("escapechar") else None
    return replace(
        told,
        lines=unit == "line" if told.lines is None else told.lines,
        paragraphs=unit == "paragraph" and told.lines is None,
        field=None if config.get("field") is None else str(config["field"]),
        delimiter=told.delimiter or (delimiter if len(delimiter) == 1 else None),
        header=False if nameless and told.header is None else told.header,
        header_if_unsure=True,
        quoting=told.quoting or quoting,
    )


def passed_on(configs: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """For each config, what the output's card repeats."""
    return {
        name: {key: config[key] for key in _PASSED_ON if isinstance(config.get(key), list)}
        | ({"default": True} if len(configs) == 1 or config.get("default") else {})
        for name, config in configs.items()
    }


def converted_splits(sizes: Mapping[str, int]) -> dict[Split, list[str]]:
    """The splits of the Hub's own Parquet copy, less those of which it holds only the beginning."""
    splits = defaultdict(list)
    for path in sizes:
        parts = path.split("/")
        if len(parts) == 3 and format_of(path) == "parquet" and not parts[1].startswith("partial-"):
            splits[Split(parts[0], re.sub(r"-part[0-9]+$", "", parts[1]))].append(path)
    return splits
