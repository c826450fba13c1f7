"""The manifest that credits the sources of every shipped table and model, with a section for each."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parent
MANIFEST = PACKAGE / "data" / "sources.json"


def listed(model: str, manifest: Path = MANIFEST) -> dict[str, Any]:
    sections: dict[str, dict[str, Any]] = json.loads(manifest.read_bytes())
    if model not in sections:
        raise SystemExit(f'{manifest} has no section "{model}". Lay it out as {MANIFEST} is.')
    return sections[model]


def check(model: str, used: Iterable[str], output: Path) -> None:
    """Stop a build that would write into the package from other sources than the manifest credits."""
    if not output.resolve().is_relative_to(PACKAGE):
        return
    credited = {text["source"] for text in listed(model)["texts"]}
    if differing := sorted(credited ^ set(used)):
        raise SystemExit(
            f'The "{model}" section of {MANIFEST} must list exactly the sources of this build, '
            f"but they differ in: {', '.join(differing)}. Edit the manifest, or build elsewhere with -o."
        )
