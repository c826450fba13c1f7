"""The splits of a dataset on a disk or a store: by its card, as on the Hub, or else by its files' names."""

import json
import posixpath
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ghirbal.errors import GhirbalError
from ghirbal.hub import layout
from ghirbal.run.inputs import Inputs, file_of
from ghirbal.run.storage import Location

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\r?\n(.*?)\r?\n---", re.DOTALL)


def with_card(folder: Location, inputs: Inputs) -> Inputs:
    """A card stands in the folder, or just above it, as for a dataset's `data/` and an output's `kept/`."""
    above, name = posixpath.split(folder.path)
    for place, prefix in [(folder, ""), (Location(folder.fs, above), f"{name}/")][: 1 + bool(above)]:
        card = _card_in(place)
        splits = layout.by_file(layout.declared(sorted(prefix + one.name for one in inputs.sources), card))
        if splits:
            configs = layout.configs_of(card)
            sources = [
                layout.in_splits(one, splits.get(prefix + one.name, ()), configs) for one in inputs.sources
            ]
            return replace(inputs, sources=sources, configs=layout.passed_on(configs))
    return inputs


def by_names(inputs: Inputs, side_files: Collection[str]) -> Inputs:
    """With splits for the files that no card spoke of."""
    open_ = {file_of(one.name) for one in inputs.sources if one.splits is None and one.name not in side_files}
    splits = layout.by_file(layout.by_name(sorted(open_)))
    sources = [
        replace(one, splits=splits.get(file_of(one.name), ())) if file_of(one.name) in open_ else one
        for one in inputs.sources
    ]
    return replace(inputs, sources=sources)


def _card_in(folder: Location) -> dict[str, Any]:
    # `save_to_disk` lists its splits, each of which is a folder.
    with suppress(ValueError, LookupError, TypeError):
        names = json.loads(_text(folder, "dataset_dict.json"))["splits"]
        return {"configs": [{"data_files": {name: f"{name}/*.arrow" for name in names}}]}
    found = _FRONT_MATTER.match(_text(folder, "README.md"))
    if not found or "configs" not in found[1]:
        return {}
    import yaml

    try:
        return dict(yaml.load(found[1], getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except (yaml.YAMLError, ValueError, TypeError) as error:
        raise GhirbalError(f"{folder}/README.md: its splits cannot be read ({error}). Mend it.") from error


def _text(folder: Location, name: str) -> str:
    return (folder / name).read().decode("utf-8-sig", "replace") if folder.holds(name) else ""
