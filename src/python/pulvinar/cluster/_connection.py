"""Reaches a cluster, and sees how many workers it has room for."""

import importlib.util
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pulvinar._errors import Error, UsageError
from pulvinar._processor import usable_devices
from pulvinar.cluster import _local

_USUAL_CORES = 4


@dataclass(frozen=True)
class WorkerGroup:
    workers: int
    gpus_each: int
    cores_each: int


def worker_group_for(
    nodes: list[dict[str, float]], cpu: bool, cores: int | None, workers: int | None
) -> WorkerGroup:
    """One worker for each GPU of nodes with these resources, or else for each group of cores."""
    on_gpus = not cpu and any(node.get("GPU", 0) >= 1 for node in nodes)
    most = max(int(node.get("CPU", 0)) for node in nodes)
    cores = cores or (1 if on_gpus else min(_USUAL_CORES, most or _USUAL_CORES))
    room = 0
    for node in nodes:
        groups = int(node.get("CPU", 0)) // cores
        room += min(groups, int(node.get("GPU", 0))) if on_gpus else groups
    if room == 0 and workers is None:
        raise UsageError(
            f"no node has room for a worker of {cores} cores; lower --cores, "
            "or give --workers to wait for nodes that will join"
        )
    return WorkerGroup(workers or room, int(on_gpus), cores)


@contextmanager
def connected(address: str) -> Iterator[list[dict[str, float]]]:
    """Gives the resources of each node."""
    if importlib.util.find_spec("ray") is None:
        raise Error("Ray is not installed; install this package with its extra, as '.[cluster]'")
    if address == "local":
        with _local.starting_private_nodes():
            import ray

            gpus = len(usable_devices()) - 1  # Ray would also count those that we cannot use.
            ray.init("local", num_gpus=gpus, logging_level=logging.WARNING, **_local.NODE)
    else:
        if _local.is_loopback(address):
            _local.stay_on_loopback()
        import ray

        try:
            ray.init(address, logging_level=logging.WARNING)
        except (ray.exceptions.RayError, ConnectionError, RuntimeError, ValueError) as error:
            raise Error(f"cannot join the cluster at {address}: {error}") from error
    try:
        yield [node["Resources"] for node in ray.nodes() if node["Alive"]]
    finally:
        ray.shutdown()
