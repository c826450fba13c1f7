"""A model or a tokenizer is named by a path or by a Hub name, and `models/mine` could be either."""

from pathlib import Path


def is_path(name: str) -> bool:
    """Whether `name` is meant as a path. A mistyped one may name private work, so the Hub is not asked."""
    path = Path(name)
    return name.startswith((".", "~", "/")) or path.exists() or (len(path.parts) > 1 and path.parent.is_dir())
