"""The Ray to run on: the caller's, a running cluster, or one of our own that talks to nobody else."""

import logging
import os
import secrets
import site
import socket
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

from ghirbal.errors import GhirbalError, require

_QUIET = {"logging_level": logging.ERROR, "log_to_driver": False}
_CONNECT_SECONDS = 10
# Only receipts pass through Ray. Its default would set aside 30% of the machine's memory.
_STORE_BYTES = 256 << 20


@contextmanager
def session(address: str | None, cores: int | None) -> Iterator[None]:
    ray = require("ray", "ray")
    if ray.is_initialized():
        yield
        return
    # `ray job submit` names its cluster in the environment.
    address = address or os.environ.get("RAY_ADDRESS") or "local"
    with TemporaryDirectory(prefix="ghirbal-ray-") as home:
        try:
            # Some releases warn on every start of defaults that will change.
            with warnings.catch_warnings(action="ignore", category=FutureWarning):
                _connect(ray, address, cores, Path(home))
            yield
        finally:
            ray.shutdown()


def _connect(ray: ModuleType, address: str, cores: int | None, home: Path) -> None:
    try:
        if address == "local":
            _start(ray, cores, home)
        else:
            _knock(address)
            ray.init(address, **_QUIET)
    except (OSError, ValueError, RuntimeError, ImportError, ray.exceptions.RayError) as error:
        if address == "local":
            raise GhirbalError(
                f"Ray cannot start here ({error}). One machine needs no --engine ray."
            ) from error
        raise GhirbalError(
            f"{address}: cannot join this Ray cluster ({error}). Run ghirbal on one of its nodes with "
            "--address HOST:PORT of the head, or leave --address out to start Ray here."
        ) from error


def _knock(address: str) -> None:
    """Ray itself would keep trying a wrong address for minutes."""
    parts = urlsplit(address if "://" in address else f"//{address}")
    if parts.hostname and parts.port:
        socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()


def _start(ray: ModuleType, cores: int | None, home: Path) -> None:
    # Even with statistics off, the head asks three clouds' metadata services where it runs, unless it finds
    # this file. So Ray's own processes get a home that holds it, and the workers get the user's back.
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    real_home = Path.home()
    environment = {
        "HOME": str(home),
        "PYTHONUSERBASE": site.getuserbase(),  # Ray may have been installed with --user.
        "RAY_USAGE_STATS_ENABLED": "0",
        # Despite its name: on any system, 0 keeps Ray from swapping loopback for the machine's outer address.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    }
    if not {"RAY_AUTH_TOKEN", "RAY_AUTH_TOKEN_PATH"} & os.environ.keys():
        environment["RAY_AUTH_TOKEN_PATH"] = str(_token_file(real_home))
    # Ray has read its settings on import. Under `uv run` it would pack up the working folder, corpus and all.
    settings: dict[str, Any] = {"ENABLE_RAY_CLUSTER": False, "RAY_ENABLE_UV_RUN_RUNTIME_ENV": False}
    with (
        mock.patch.dict(os.environ, environment),
        mock.patch.multiple(ray._private.ray_constants, create=True, **settings),
    ):
        ray.init(
            "local",
            num_cpus=cores,
            include_dashboard=False,
            object_store_memory=_STORE_BYTES,
            runtime_env={"env_vars": {"HOME": str(real_home)}},
            **_QUIET,
        )


def _token_file(home: Path) -> Path:
    """Where a bare `ray.init()` keeps its token, and makes one. Ray holds the first that a process sees."""
    path = home / ".ray/auth_token"
    if not path.exists():
        path.parent.mkdir(0o700, exist_ok=True)
        path.touch(0o600)
        path.write_text(secrets.token_hex(32))
    return path
