"""A callable as a stage."""

from __future__ import annotations

import json
import threading
import traceback
import weakref
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pulvinar import _native, _threads
from pulvinar._errors import UsageError
from pulvinar._options import encoded
from pulvinar._pictures import Memory, Pictures, memory_number, pictures_of
from pulvinar._result import Result


class Batch:
    """The frames that a step gets in one call. It may be kept for as long as you like."""

    pictures: Pictures
    """N x H x W x 3, RGB, uint8, and not a copy: a NumPy array on the host, or else GpuPixels."""
    results: tuple[Result, ...]
    """What has been found in each frame so far, by earlier steps too."""

    def __init__(self, pictures: _native.Pictures, results: list[_native.Result]) -> None:
        self.pictures = pictures_of(pictures, as_batch=True)
        self.results = tuple(map(Result, results))

    @cached_property
    def maps(self) -> NDArray[np.float32]:
        """N x height x width at the analysis size, on the host."""
        return np.stack([result.map for result in self.results])

    def __len__(self) -> int:
        return len(self.results)


Function: TypeAlias = Callable[[Batch], Iterable[object] | None]


@dataclass(frozen=True)
class Step:
    """A custom stage, such as inference with your network. A bare callable has these defaults."""

    function: Function
    """Gets each stream's frames once and in order, one call at a time, on a thread of its own.

    It returns None, or for each frame a value that JSON can hold, NumPy's and PyTorch's too.
    """
    _: KW_ONLY
    batch: int = 16
    """The most frames in a call, up to 256. A batch is whatever is waiting, so most are smaller."""
    memory: Memory = "device"
    """Where the pictures are handed over. "device" leaves them on the GPU if they are there."""
    mix_streams: bool = False
    """Whether a batch may hold frames of several streams, where their pictures are alike."""


Steps: TypeAlias = Mapping[str, Step | Function]


def _plain(value: Any) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a value of type {type(value).__name__}")


def _as_json(found: object, batch: Batch) -> list[str]:
    if found is None:
        return []
    values = _plain(found) if hasattr(found, "tolist") else found  # One copy from a GPU, not N.
    if isinstance(values, str | bytes | Mapping | set) or not isinstance(values, Iterable):
        kind = type(values).__name__
        raise UsageError(f"it returned one {kind}; return a list with a value for each frame")
    texts = []
    for value in values:
        try:
            texts.append(json.dumps(value, allow_nan=False, default=_plain))
        except (TypeError, ValueError) as error:
            reason = "it holds NaN or infinity" if "Out of range" in str(error) else error
            raise UsageError(f"its value for a frame is not JSON: {reason}") from error
    if len(texts) != len(batch):
        raise UsageError(f"it must return a value for each frame: {len(batch)}, not {len(texts)}")
    return texts


class _Worker:
    """Answers one step's batches."""

    def __init__(self, name: str, step: Step | Function, options: _native.Options) -> None:
        self.name = name
        self.step = step if isinstance(step, Step) else Step(step)
        if not isinstance(name, str) or not callable(self.step.function):
            raise UsageError(f"steps must map names to callables, and not {name!r} to {step!r}")
        if not isinstance(self.step.batch, int | np.integer) or not 1 <= self.step.batch <= 256:
            raise UsageError(f"a step's batch must be from 1 to 256, not {self.step.batch!r}")
        self.channel = _native.StepChannel()
        self.failures: dict[int, BaseException] = {}  # The first of each stream.
        self.add_to(options)

    def add_to(self, options: _native.Options) -> None:
        step = self.step
        memory = memory_number("memory", step.memory)
        options.add_stage(encoded(self.name), self.channel, step.batch, memory, step.mix_streams)

    def answer_to(self, batch: Batch) -> tuple[list[str], bytes]:
        try:
            return _as_json(self.step.function(batch), batch), b""
        except BaseException as error:
            for result in batch.results:
                self.failures.setdefault(result.stream, error)
            summary = traceback.TracebackException.from_exception(error, limit=0)
            message = f"{type(error).__name__}: {summary}".removesuffix(": ")
            return [], " ".join(message.split()).encode(errors="backslashreplace")


def _answer_all(
    channel: _native.StepChannel, reference: weakref.ref[_Worker], fail_if_collected: bool
) -> None:
    while (taken := channel.take()) is not None:
        if (worker := reference()) is not None:
            answer = worker.answer_to(Batch(*taken))
            del worker, taken  # The answer may end the run, which must then release the callable.
            channel.answer(*answer)
        elif fail_if_collected:
            channel.answer([], b"it has been garbage-collected")


class RunningSteps:
    """The steps of a run, a Processor or an Engine. Its native object closes the `channels`."""

    def __init__(self, steps: Steps | None, options: _native.Options) -> None:
        if not isinstance(steps, Mapping | None):
            raise UsageError("steps must be a dict, as in steps={'name': function}")
        self._workers = [_Worker(name, step, options) for name, step in (steps or {}).items()]
        self.channels = [worker.channel for worker in self._workers]
        self.threads: list[threading.Thread] = []

    def add_to(self, options: _native.Options) -> None:
        for worker in self._workers:
            worker.add_to(options)

    def start(self, *, fail_if_collected: bool = False) -> None:
        """Only once the native object exists, since nothing else would end the threads.

        The collector clears weak references before it runs finalisers, which may still wait for a
        Processor. A run's batch is left for its destructor, since failing would remove the outputs.
        """
        for worker in self._workers:
            arguments = worker.channel, weakref.ref(worker), fail_if_collected
            _threads.start(f"step {worker.name}", _answer_all, *arguments, listed_in=self.threads)

    def is_calling(self) -> bool:
        """Whether this thread is one of theirs, and so must not wait for a frame."""
        return bool(self.threads) and threading.current_thread() in self.threads

    def take_cause(self, stream: int, error: str | None) -> BaseException | None:
        """The exception behind a stream's `error`, if a step raised it. Forgets its others."""
        cause = None
        for worker in self._workers:
            failure = worker.failures.pop(stream, None)
            if error is not None and f"stage '{worker.name}' failed" in error:
                cause = failure
        return cause

    def release(self) -> None:
        self._workers = []
