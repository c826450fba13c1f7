"""A translation classifier from its name or folder."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from ghirbal.errors import GhirbalError
from ghirbal.model_names import is_path

if TYPE_CHECKING:
    from ghirbal.filter.scorer import Scorer

BUILTIN = "builtin"

# Worker threads ask for their scorer at the same moment, and an encoder takes a gigabyte.
_loading = Lock()


def load_scorer(spec: str | Path | None = None) -> Scorer:
    """The built-in scorer (None or "builtin"), a trained folder or a Hub classifier. Cached."""
    name, stamp = portable(spec), None
    if name != BUILTIN and Path(name).is_dir():
        # A folder that was trained again since it was loaded must be read again.
        stamp = tuple((file.name, file.stat().st_mtime_ns) for file in sorted(Path(name).glob("[!.]*")))
    with _loading:
        return _load(name, stamp)


def portable(spec: str | Path | None) -> str:
    """`spec` as it holds in a worker that starts in another folder."""
    name = BUILTIN if spec is None else str(spec)
    return str(Path(name).resolve()) if name != BUILTIN and Path(name).is_dir() else name


@cache
def _load(name: str, stamp: tuple[tuple[str, int], ...] | None) -> Scorer:
    if name == BUILTIN or (stamp is not None and not Path(name, "config.json").exists()):
        from ghirbal.filter.linear import LinearScorer

        return LinearScorer.builtin() if name == BUILTIN else LinearScorer.load(Path(name))
    if stamp is None and (name.count("/") != 1 or is_path(name)):
        raise GhirbalError(
            f"There is no scorer folder {name}. Give --scorer a folder from `ghirbal mt train`, "
            f"a Hub classifier as OWNER/NAME, or {BUILTIN}."
        )
    from ghirbal.mt.encoder import EncoderScorer

    return EncoderScorer.load(name)
