"""Starting Ray so that it talks to nobody but the cluster that was asked for."""

import contextlib
import logging
import os
import socket
from collections.abc import Iterator
from typing import Any
from unittest import mock

# Despite its name, the second works on Linux too. Without it Ray replaces 127.0.0.1 with the
# address of the interface that leads to 8.8.8.8, and listens on every interface.
_NO_REPORTS = {"RAY_USAGE_STATS_ENABLED": "0"}
LOOPBACK_ONLY = {**_NO_REPORTS, "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@contextlib.contextmanager
def local_ray(**settings: Any) -> Iterator[str]:
    """Run a private Ray on 127.0.0.1, and yield its address. `settings` go to `ray.init`."""
    with _environment(loopback=True):
        import ray
        from ray._private.node import Node

        try:
            # Even with the dashboard and usage statistics off, Ray starts the dashboard's process,
            # which asks the clouds' metadata addresses where it is. No setting prevents that.
            with mock.patch.object(Node, "start_api_server"):
                context = ray.init(
                    "local", include_dashboard=False, logging_level=logging.ERROR, **settings
                )
            yield context.address_info["gcs_address"]
        finally:
            ray.shutdown()


@contextlib.contextmanager
def joined_ray(address: str, **settings: Any) -> Iterator[None]:
    """Join the running cluster whose head is at `host:port`."""
    host, _, port = address.rpartition(":")
    if "://" in address or not host or not port.isdecimal() or not 0 < int(port) < 2**16:
        raise ValueError(
            f"the address must be the head's HOST:PORT, as `ray start` prints it, not {address!r}"
        )
    try:  # Ray itself would go on trying for many minutes
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except OSError as error:
        raise ConnectionError(f"no Ray cluster answers at {address}: {error}") from error
    with _environment(loopback=host in ("127.0.0.1", "localhost")):
        import ray

        try:
            ray.init(address, logging_level=logging.ERROR, **settings)
            yield
        finally:
            ray.shutdown()


@contextlib.contextmanager
def _environment(loopback: bool) -> Iterator[None]:
    from ray._private import ray_constants

    # Ray's processes read the variable when they start, but this one has read it already.
    clusters = ray_constants.ENABLE_RAY_CLUSTER and not loopback
    with (
        mock.patch.dict(os.environ, LOOPBACK_ONLY if loopback else _NO_REPORTS),
        mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", clusters),
    ):
        yield
