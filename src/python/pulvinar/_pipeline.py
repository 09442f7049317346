from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from pulvinar import _log, _native, _threads
from pulvinar._errors import RunError, UsageError
from pulvinar._options import EncodeOptions, Options, Path, ReframeOptions, encoded, native_options
from pulvinar._pictures import Memory, keep_pixels
from pulvinar._recogniser import Recogniser
from pulvinar._report import Report, failure_of
from pulvinar._result import Result
from pulvinar._steps import RunningSteps, Steps

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class Analysis(Iterator[Result]):
    """The results of a run that is under way, as `analyse` returns them.

    Each input's come in order. While none is taken, files wait and live inputs drop frames.
    """

    reports: list[Report]
    """One for each input, once the run has ended or has been closed."""

    def __init__(self, native: _native.Run, steps: RunningSteps) -> None:
        self._native = native
        self._steps = steps
        self._closed = False
        self.reports = []
        steps.start()
        if steps.threads:
            _threads.stop_at_exit(self)

    def __next__(self) -> Result:
        if self._steps.is_calling():
            raise UsageError("a step cannot wait for the results of its own run")
        while not self._closed:
            result = self._native.poll()
            _log.forward()
            if result is not None:
                return Result(result)
            if self._native.ended():
                self._closed = True
                self._raise_for_failures()
        raise StopIteration

    @property
    def recogniser(self) -> Recogniser:
        """What names the regions of all the inputs, given the option `recognize`."""
        return Recogniser(self._native.recogniser())

    def close(self) -> None:
        """Stops the run, and waits until its outputs are finished. Any thread may call it."""
        if self._closed:
            return
        self._closed = True
        self._native.cancel()
        while not self._native.ended():
            self._native.poll()
        self._take_reports()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _take_reports(self) -> list[BaseException | None]:
        """Returns for each input the exception of the step that failed it, or None."""
        _log.forward()
        try:
            self.reports = [Report(**fields) for fields in self._native.reports()]
            return [self._steps.take_cause(each.stream, each.error) for each in self.reports]
        finally:
            self._steps.release()

    def _raise_for_failures(self) -> None:
        cause = next((each for each in self._take_reports() if each is not None), None)
        failed = [report for report in self.reports if report.status == "failed"]
        if failed:
            others = f" (and {len(failed) - 1} more)" if len(failed) > 1 else ""
            raise RunError(failure_of(failed[0]) + others, self.reports) from cause

    def _stop_for_exit(self) -> list[threading.Thread]:
        self._native.cancel()
        return self._steps.threads


def start(
    inputs: Iterable[Path],
    options: _native.Options,
    *,
    results: bool,
    first_stream: int = 0,
    steps: Steps | None = None,
    pixels: bool | Memory = False,
) -> Analysis:
    _log.follow_level()
    names = [encoded(name) for name in inputs]
    keep_pixels(options, pixels)
    running = RunningSteps(steps, options)
    return Analysis(_native.Run(names, options, first_stream, results, running.channels), running)


def finish(analysis: Analysis) -> list[Report]:
    with analysis:
        next(analysis, None)
    return analysis.reports


def analyse(
    *inputs: Path,
    steps: Steps | None = None,
    pixels: bool | Memory = False,
    **options: Unpack[Options],
) -> Analysis:
    """Iterates over the results of videos, images, folders, cameras or URLs.

    It writes only the outputs that are named. An input that fails stops no other: RunError is
    raised after the last result. Leaving a `with` block, or dropping the iterator, stops the run.

    `steps` are custom stages by their names: see `Step`. `pixels` gives each result its frame: on
    the host, or with "device" on the GPU if it is there.
    """
    return start(inputs, native_options(options), results=True, steps=steps, pixels=pixels)


def run(*inputs: Path, steps: Steps | None = None, **options: Unpack[Options]) -> list[Report]:
    """Does what `pulvinar run` does, and returns a report for each input.

    An input that fails stops no other: RunError is raised at the end. On Ctrl-C the outputs are
    finished up to the same frame, and then KeyboardInterrupt is raised.
    """
    return finish(start(inputs, native_options(options), results=False, steps=steps))


def reframe(
    *inputs: Path, steps: Steps | None = None, **options: Unpack[ReframeOptions]
) -> list[Report]:
    """As `run`, for `pulvinar reframe`: crops videos to another shape, following attention."""
    native = native_options(options, _native.reframe_options())
    return finish(start(inputs, native, results=False, steps=steps))


def crops(
    *inputs: Path,
    steps: Steps | None = None,
    pixels: bool | Memory = False,
    **options: Unpack[ReframeOptions],
) -> Analysis:
    """As `analyse`, for `pulvinar reframe`: each result has its `crop`."""
    native = native_options(options, _native.reframe_options())
    return start(inputs, native, results=True, steps=steps, pixels=pixels)


def encode(
    *inputs: Path, steps: Steps | None = None, **options: Unpack[EncodeOptions]
) -> list[Report]:
    """As `run`, for `pulvinar encode`: spends a video's bits where people look."""
    native = native_options(options, _native.encode_options())
    return finish(start(inputs, native, results=False, steps=steps))
