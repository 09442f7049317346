"""Hands tasks to Ray's actors. Ray places them, restarts those that die, and retries tasks."""

import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from pulvinar._errors import Error
from pulvinar._log import logger
from pulvinar._report import Report
from pulvinar.cluster._claim import Claim
from pulvinar.cluster._connection import WorkerGroup
from pulvinar.cluster._tasks import Task
from pulvinar.cluster._worker import Worker

_SECONDS_TO_DIE = 5
_SECONDS_BEFORE_NOTICE = 60


@dataclass(frozen=True)
class _Call:
    actor: Any
    task: Task | None = None
    failure: Report | None = None
    """If the call is a check that follows one: it may have been the worker's fault."""
    is_check: bool = False


def _reason(error: RayError) -> str:
    cause = error.cause if isinstance(error, RayTaskError) else error
    lines = str(cause).strip().splitlines()
    return lines[-1] if lines else type(cause).__name__


class Pool:
    """Each actor has one task at a time, so that a long video holds no other up."""

    def __init__(
        self, group: WorkerGroup, options: dict[str, str], retries: int, folder: str
    ) -> None:
        actors = ray.remote(Worker).options(
            num_cpus=group.cores_each,
            num_gpus=group.gpus_each,
            max_restarts=-1,
            max_task_retries=retries,
        )
        options = options | {"devices": "cuda:0" if group.gpus_each else "cpu"}
        self._folder = folder
        self._waiting: deque[Task] = deque()
        self._calls: dict[Any, _Call] = {}
        self._problem = ""
        for _ in range(group.workers):
            self._check(actors.remote(options, 0 if group.gpus_each else group.cores_each))

    def run(self, tasks: list[Task]) -> Iterator[Report]:
        """Gives the reports as they come. Raises Error if no worker is left."""
        self._waiting.extend(tasks)
        while self._waiting or any(call.task for call in self._calls.values()):
            if not self._calls:
                raise Error(f"no worker can go on: {self._problem}")
            ready, _ = ray.wait(list(self._calls), timeout=_SECONDS_BEFORE_NOTICE)
            if not ready and all(call.is_check for call in self._calls.values()):
                logger.warning("waiting for Ray to place a worker; see 'ray status'")
            for answer in ready:
                call = self._calls.pop(answer)
                yield from self._checked(call, answer) if call.is_check else self._ran(call, answer)

    def close(self) -> None:
        for call in self._calls.values():
            ray.kill(call.actor)
        deadline = time.monotonic() + _SECONDS_TO_DIE
        for call in self._calls.values():
            if call.task:
                Claim(call.task).clean_up(deadline)

    def _check(self, actor: Any, task: Task | None = None, failure: Report | None = None) -> None:
        answer = actor.check.options(max_task_retries=3).remote(self._folder)
        self._calls[answer] = _Call(actor, task, failure, is_check=True)

    def _checked(self, call: _Call, answer: Any) -> Iterator[Report]:
        try:
            ray.get(answer)
        except RayError as error:
            ray.kill(call.actor)
            self._problem = _reason(error)
            logger.warning("leaving a worker out: %s", self._problem)
            if call.task:
                self._waiting.append(call.task)
            return
        self._employ(call.actor)
        if call.failure:
            yield call.failure

    def _ran(self, call: _Call, answer: Any) -> Iterator[Report]:
        assert call.task is not None
        try:
            report = ray.get(answer)
        except RayError as error:
            Claim(call.task).clean_up(time.monotonic() + _SECONDS_TO_DIE)
            died = "its worker died each time that it was tried"
            why = _reason(error) if isinstance(error, RayTaskError) else died
            report = call.task.report("failed", why)
        if report.status == "failed":
            self._check(call.actor, call.task, report)
        else:
            self._employ(call.actor)
            yield report

    def _employ(self, actor: Any) -> None:
        if self._waiting:
            task = self._waiting.popleft()
            self._calls[actor.run.remote(task)] = _Call(actor, task)
        else:
            ray.kill(actor)  # That makes room for one whose node has died.
