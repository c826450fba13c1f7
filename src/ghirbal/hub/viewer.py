"""The dataset viewer: a dataset's splits, and windows of their rows with nothing but the text left in."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ghirbal.formats.base import Window
from ghirbal.hub import errors
from ghirbal.hub.client import Client
from ghirbal.hub.errors import HubError, Later, Refused
from ghirbal.hub.layout import Split

# The viewer refuses a longer window.
LONGEST = 100
_STRINGS = {"string", "large_string", "string_view"}
_ALL_TEXT = {"Translation", "TranslationVariableLanguages", "Json"}


class Page(NamedTuple):
    rows: list[dict[str, Any]]
    total: int
    # The viewer holds only the beginning of the split, and `total` counts only that.
    partial: bool
    revision: str | None


def text_of(value: Any, feature: Any) -> Any:
    """`value` with None for all that its feature does not call text. Bytes arrive as strings too."""
    if isinstance(feature, list):
        feature = {"_type": "List", "feature": feature[0]}
    kind = feature.get("_type")
    if not isinstance(kind, str):
        known = value.items() if isinstance(value, dict) else ()
        return {name: text_of(child, feature[name]) for name, child in known if name in feature}
    if kind in _ALL_TEXT or (kind == "Value" and feature.get("dtype") in _STRINGS):
        return value
    if "feature" not in feature:
        return None
    if isinstance(value, dict):  # A Sequence of structs is stored as a struct of lists.
        return text_of(value, {name: [child] for name, child in feature["feature"].items()})
    return [text_of(item, feature["feature"]) for item in value] if isinstance(value, list) else None


def splits(client: Client, dataset: str) -> dict[Split, HubError | None]:
    """Each split. A config that is unfinished or broken has no split names, and stands with its error."""
    body, _ = client.ask_viewer("splits", dataset, {"dataset": dataset})
    with errors.understood(dataset):
        found: dict[Split, HubError | None] = {
            Split(str(at["config"]), str(at["split"])): None for at in body["splits"]
        }
        for state, kind, cause in (
            ("pending", Later, errors.NOT_READY),
            ("failed", Refused, errors.VIEWER_FAILED),
        ):
            for entry in body.get(state) or ():
                found[Split(str(entry["config"]), "")] = kind(
                    cause, f"{dataset}, {entry['config']}: {cause}."
                )
    return found


def page(client: Client, dataset: str, split: Split, offset: int, length: int) -> Page:
    what = f"{dataset}, {split}"
    query = {
        "dataset": dataset,
        "config": split.config,
        "split": split.name,
        "offset": offset,
        "length": length,
    }
    body, response = client.ask_viewer("rows", what, query)
    with errors.understood(what):
        features = {column["name"]: column["type"] for column in body["features"]}
        if any(row.get("truncated_cells") for row in body["rows"]):
            # A cut cell can both hide damage and fake it.
            raise Refused(errors.VIEWER_FAILED, f"{what}: the viewer cut some cells short.")
        rows = [errors.checked(text_of(row["row"], features), dict) for row in body["rows"]]
        total, revision = errors.checked(body["num_rows_total"], int), response.headers.get("X-Revision")
        return Page(rows, total, bool(body.get("partial")), revision)


def windows(
    client: Client, dataset: str, split: Split, head: Page, wanted: Sequence[Window]
) -> Iterator[list[dict[str, Any]]]:
    """The rows of each window, all of the revision that `head` was."""
    longest = LONGEST

    def rows_of(window: Window) -> list[dict[str, Any]]:
        nonlocal longest
        rows: list[dict[str, Any]] = []
        while len(rows) < window.rows:
            length = min(window.rows - len(rows), longest)
            try:
                found = page(client, dataset, split, window.start + len(rows), length)
            except Refused as error:
                if error.code != "TooBigContentError" or longest < LONGEST:
                    raise
                longest = max(length // 10, 1)
                continue
            # No parameter pins a revision, so a push between two windows would mix two datasets.
            if (found.revision, found.total) != (head.revision, head.total) or not found.rows:
                raise Later(errors.NOT_READY, f"{dataset}, {split}: it changed while it was being read.")
            rows += found.rows[:length]
        return rows

    if head.total > LONGEST:
        return map(rows_of, wanted)
    every = rows_of(Window(0, head.total))
    return (every[window.start : sum(window)] for window in wanted)
