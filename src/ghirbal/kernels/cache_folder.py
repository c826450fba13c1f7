"""Where compiled kernels are kept. What is found there gets run, so nobody else may be able to write it."""

import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

# Root, and what root looks like from inside a container that runs without it.
_SYSTEM = (0, 65534)


@cache
def cache_folder(chosen: str) -> Path | None:
    """A private folder in `chosen`, else beside the source, in the user's cache or a temporary one."""
    if chosen and (folder := _private(Path(chosen))):
        return folder
    if chosen:
        print(
            "ghirbal: NUMBA_CACHE_DIR is not used, since you cannot write to it or another user can",
            file=sys.stderr,
        )
    return next(filter(None, map(_private, _usual_places())), None)


def _usual_places() -> Iterator[Path]:
    yield Path(__file__).with_name("__pycache__")
    import platformdirs

    yield platformdirs.user_cache_path("ghirbal")
    with suppress(OSError):
        yield Path(tempfile.gettempdir())


def _private(place: Path) -> Path | None:
    # Windows has no such numbers or modes, and gives each user a cache and a temporary folder of their own.
    user = None if sys.platform == "win32" else os.geteuid()
    try:
        place.mkdir(mode=0o755, parents=True, exist_ok=True)
        folder = place.resolve() / f"ghirbal-kernels-{user}"
        if user is not None and not all(_is_safe(above.stat(), user) for above in folder.parents):
            return None
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if user is not None and (status.st_uid != user or status.st_mode & 0o077):
            return None
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def _is_safe(status: os.stat_result, user: int) -> bool:
    """Whether a stranger is unable to swap what this folder holds. Its owner chose the group."""
    open_to_all = status.st_mode & stat.S_IWOTH and not status.st_mode & stat.S_ISVTX
    return status.st_uid in (user, *_SYSTEM) and not open_to_all
