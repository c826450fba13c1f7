"""A digest of a user's rule or scorer, so that a resumed run never mixes the output of two versions.

A pickle will not do. It names a function without its code, and the order of a set changes between runs.
"""

import hashlib
import io
import pickle
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from ghirbal.errors import GhirbalError

_INSTALLED = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
_INSTALLED.append(str(Path(__file__).parents[1]))


def digest(value: object, name: str) -> str:
    """Changes with the code of the user's functions and classes, and with the values that they use."""
    try:
        return _digest(value, ())
    except (pickle.PicklingError, TypeError, ValueError, RecursionError) as error:
        raise GhirbalError(
            f"{name} cannot be sent to workers: {error}. Open files and locks inside the function."
        ) from error


def _digest(value: object, within: tuple[int, ...]) -> str:
    stream = io.BytesIO()
    _Describer(stream, within).dump(value)
    return hashlib.sha256(stream.getbuffer()).hexdigest()[:16]


class _Describer(cloudpickle.Pickler):
    def __init__(self, stream: io.BytesIO, within: tuple[int, ...]) -> None:
        super().__init__(stream)
        self.within = within  # The functions and classes that are being described, which may call themselves.

    def persistent_id(self, value: Any) -> str | None:
        if isinstance(value, str):  # Or else equal strings would differ by whether they are one object.
            return value
        if isinstance(value, set | frozenset):
            return repr(
                sorted(item if isinstance(item, str) else _digest(item, self.within) for item in value)
            )
        if isinstance(value, ModuleType):
            return value.__name__
        if id(value) in self.within:
            return f"again {self.within.index(id(value))}"
        parts = _parts(value)
        return None if parts is None else _digest(parts, (*self.within, id(value)))


def _parts(value: Any) -> Any:
    """What decides how the user's code behaves. None for anything else."""
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, value.co_names
    if isinstance(value, type) and _is_users(value.__module__):
        # Python's own entries, such as `__dict__`, hold no behaviour.
        members = {
            key: one for key, one in vars(value).items() if key[:2] != "__" or isinstance(one, FunctionType)
        }
        return value.__bases__, {key: one for key, one in members.items() if key != "_abc_impl"}
    if not callable(value) or isinstance(value, type):
        return None
    if not isinstance(value, FunctionType):
        return getattr(value, "__dict__", {}).get("__wrapped__")  # As `functools.cache` leaves it.
    if not _is_users(value.__module__) and "<" not in value.__qualname__:
        return None
    cells = [cell.cell_contents for cell in value.__closure__ or ()]
    names = sorted(set(_names(value.__code__)))
    scopes = [value.__globals__] if _is_users(value.__globals__.get("__name__")) else []
    # `helpers.LIMIT` is a global and an attribute, and the code lists both among its names.
    modules = [one for scope in scopes for name in names if isinstance(one := scope.get(name), ModuleType)]
    scopes += [vars(module) for module in modules if _is_users(module.__name__)]
    used = [{name: scope[name] for name in names if name in scope} for scope in scopes]
    return value.__code__, value.__defaults__, value.__kwdefaults__, cells, used


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _is_users(module: str | None) -> bool:
    if module == "__main__" or module not in sys.modules:
        return True
    file = getattr(sys.modules[module], "__file__", None)
    return file is not None and not file.startswith(tuple(_INSTALLED))
