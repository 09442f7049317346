"""What runs in each actor."""

import os
import socket
from dataclasses import replace

from pulvinar import _native
from pulvinar._errors import Error, RunError
from pulvinar._options import native_options
from pulvinar._pipeline import finish, start
from pulvinar._report import Report
from pulvinar.cluster._claim import Claim
from pulvinar.cluster._tasks import Task


def reserve_cores(count: int) -> dict[int, socket.socket]:
    """Takes cores that no other worker has, or none if too few are free.

    Ray only counts cores. Each is reserved by a name in the abstract socket namespace, which the
    kernel frees however its holder ends.
    """
    held: dict[int, socket.socket] = {}
    for core in sorted(os.sched_getaffinity(0)):
        name = socket.socket(socket.AF_UNIX)
        try:
            name.bind(f"\0pulvinar-core-{core}")
        except OSError:
            name.close()
            continue
        held[core] = name
        if len(held) == count:
            return held
    for name in held.values():
        name.close()
    return {}


def _ray_has_every_core() -> bool:
    """In a container with a share of a machine, the same cores are also other containers'."""
    import ray

    here = ray.get_runtime_context().get_node_id()
    [node] = [node for node in ray.nodes() if node["NodeID"] == here]
    return bool(node["Resources"].get("CPU", 0) >= len(os.sched_getaffinity(0)))


class Worker:
    def __init__(self, options: dict[str, str], cores: int) -> None:
        """With `cores`, the library's threads keep to that many."""
        self._options = options
        self._cores = reserve_cores(cores) if cores and _ray_has_every_core() else {}
        if self._cores:
            os.sched_setaffinity(0, self._cores)

    def check(self, folder: str) -> None:
        """Raises Error if this worker would fail on every input."""
        if not os.path.isdir(folder):
            raise Error(f"{socket.gethostname()} has no {folder}; mount it on every node")
        _native.Processor(native_options(self._options), [])

    def run(self, task: Task) -> Report:
        try:
            claim = Claim(task)
            with claim.held() as wanted:
                if not wanted:
                    return task.report("skipped")
                options = native_options(
                    self._options | task.output_options() | {"overwrite": True}
                )
                run = start([task.input], options, results=False, first_stream=task.planned.stream)
                [report] = finish(run)
                claim.finish()
        except RunError as error:
            [report] = error.reports
        except (Error, OSError) as error:
            return task.report("failed", str(error))
        return replace(report, name=task.planned.name)
