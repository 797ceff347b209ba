"""Starting Ray so that it contacts only the cluster that was asked for."""

import contextlib
import logging
import os
import pkgutil
import socket
from collections.abc import Iterator, Mapping
from typing import Any

import ray

# Despite its name, the second works on Linux too. Without it Ray replaces 127.0.0.1 with the
# address of the interface that leads to 8.8.8.8, and listens on every interface.
_VARIABLES = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
_PATCHES = {
    "ray._private.ray_constants.ENABLE_RAY_CLUSTER": False,  # that variable, as read on import
    # Even with the dashboard and usage statistics off, Ray starts the dashboard's process, which
    # asks the clouds' metadata addresses where it is. No setting prevents that.
    "ray._private.node.Node.start_api_server": lambda *_, **__: None,
}


@contextlib.contextmanager
def loopback_only() -> Iterator[None]:
    """Make the Ray nodes started in this context listen on 127.0.0.1, and contact nothing else.

    Raises:
        ImportError: If the installed version of Ray cannot be restricted in this way.
    """
    with environment(_VARIABLES), contextlib.ExitStack() as patches:
        for name, stand_in in _PATCHES.items():
            owner, _, attribute = name.rpartition(".")
            try:
                patches.enter_context(_replaced(pkgutil.resolve_name(owner), attribute, stand_in))
            except (AttributeError, ImportError) as error:
                raise ImportError(
                    f"Ray was not started, since it could contact other addresses: Ray "
                    f"{ray.__version__} has no {name}. Install ray==2.61.0, or upgrade pokerzoo"
                ) from error
        yield


@contextlib.contextmanager
def local_ray(**settings: Any) -> Iterator[None]:
    """Run a private Ray instance on 127.0.0.1 for the length of a `with` block.

    It patches two private names in Ray, and refuses a version that lacks them. Ray still writes
    ``~/.ray/auth_token``, unless it has a token there or in `RAY_AUTH_TOKEN`.

    Args:
        **settings: Keywords for `ray.init`, such as `num_cpus`.

    Yields:
        Nothing. Ray is shut down when the block ends.
    """
    with loopback_only():
        try:
            ray.init("local", include_dashboard=False, logging_level=logging.ERROR, **settings)
            yield
        finally:
            ray.shutdown()


@contextlib.contextmanager
def joined_ray(address: str, **settings: Any) -> Iterator[None]:
    """Connect to a running Ray cluster for the length of a `with` block.

    This machine must be a node of the cluster.

    Args:
        address: The head node's `host:port`, as `ray start` prints it.
        **settings: Keywords for `ray.init`.

    Raises:
        ValueError: If the address does not have that form.
        ConnectionError: If no cluster answers there, or it cannot be joined.
    """
    host, _, port = address.rpartition(":")
    if "://" in address or not host or not port.isdecimal() or not 0 < int(port) < 2**16:
        raise ValueError(
            f"the address must be the head's HOST:PORT, as `ray start` prints it, not {address!r}"
        )
    try:  # Ray itself would go on trying for many minutes
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except OSError as error:
        raise ConnectionError(f"no Ray cluster answers at {address}: {error}") from error
    with loopback_only() if host in ("127.0.0.1", "localhost") else contextlib.nullcontext():
        try:
            try:
                ray.init(address, logging_level=logging.ERROR, **settings)
            except (RuntimeError, ray.exceptions.RayError) as error:
                raise ConnectionError(f"cannot join the cluster at {address}: {error}") from error
            yield
        finally:
            ray.shutdown()


@contextlib.contextmanager
def environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Set these variables, and afterwards undo all changes to the environment, Ray's own too."""
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


@contextlib.contextmanager
def _replaced(owner: object, attribute: str, stand_in: object) -> Iterator[None]:
    original = getattr(owner, attribute)
    setattr(owner, attribute, stand_in)
    try:
        yield
    finally:
        setattr(owner, attribute, original)
