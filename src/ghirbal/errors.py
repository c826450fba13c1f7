"""Errors that a user can act on, classed by what happens next."""

from collections.abc import Iterable
from importlib import import_module
from types import ModuleType


class GhirbalError(Exception):
    """The job cannot go on. The message names the place, the cause and what to do."""


class UnreadableError(GhirbalError):
    """One input cannot be read. It is named and counted, and the rest of the job goes on."""


class RefusedError(GhirbalError):
    """A file can be read in two ways, or cannot be written back as it is. The job stops, and names it."""


class IncompleteWarning(UserWarning):
    """A job has ended, but could not read all of its input. Its report names the rest."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists them all."""
    from difflib import get_close_matches

    by_lower = {option.lower(): option for option in known}
    if close := get_close_matches(name.lower(), by_lower, n=1):
        return f"Did you mean {by_lower[close[0]]!r}?"
    return f"Choose from: {', '.join(by_lower.values()) or '(none)'}."


def require(module: str, extra: str) -> ModuleType:
    """Import a package that only an extra installs."""
    try:
        return import_module(module)
    except ImportError as error:
        raise GhirbalError(
            f"This needs {module}, which the `{extra}` extra installs. "
            f'In a clone of ghirbal, run: pip install ".[{extra}]"'
        ) from error
