from __future__ import annotations

import math
import threading
import time
import weakref
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from pulvinar import _log, _native, _threads
from pulvinar._errors import RunError, UsageError
from pulvinar._options import (
    DrawingOptions,
    EncodeOptions,
    Options,
    Path,
    ReframeOptions,
    encoded,
    native_options,
)
from pulvinar._pictures import Memory, keep_pixels
from pulvinar._recogniser import Recogniser
from pulvinar._report import Report, failure_of
from pulvinar._result import Result
from pulvinar._steps import RunningSteps, Steps
from pulvinar._threads import MOMENT

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

OnResult = Callable[[Result], object]


class _StreamState:
    """A Stream without its engine, so that the engine can hold it and make no cycle."""

    def __init__(
        self, number: int, native: _native.Run, steps: RunningSteps, on_result: OnResult | None
    ) -> None:
        self.number, self.native, self.steps, self.on_result = number, native, steps, on_result
        self.owns_steps = self.iterable = False
        self.callback_threads: list[threading.Thread] = []
        self.callback_failure: BaseException | None = None
        self.cause: BaseException | None = None
        self.report: Report | None = None
        self._settling = threading.RLock()

    def wait(self, seconds: float) -> Report | None:
        if not self.native.wait(seconds):
            return None
        with self._settling:
            if self.report is None:
                report = Report(**self.native.reports()[0])
                self.cause = self.steps.take_cause(self.number, report.error)
                if self.owns_steps:
                    self.steps.release()
                self.report = report
        return self.report

    def has_ended(self) -> bool:
        over = self.wait(0) is not None
        return over and not any(thread.is_alive() for thread in self.callback_threads)

    def deliver(self, result: Result) -> None:
        assert self.on_result is not None
        try:
            self.on_result(result)
        except BaseException as error:
            self.callback_failure = error
            self.native.cancel()
            _log.logger.warning("stream %d is stopped: on_result raised %r", self.number, error)


def _deliver_all(native: _native.Run, reference: weakref.ref[_StreamState]) -> None:
    while not native.ended():
        if (result := native.poll()) is not None and (state := reference()) is not None:
            state.deliver(Result(result))
        state = result = None
    if (state := reference()) is not None:
        state.on_result = None


class Stream:
    """One input of an Engine. Any thread may use it. Dropping it does not stop it."""

    def __init__(self, engine: Engine, state: _StreamState) -> None:
        self._engine, self._state = engine, state

    @property
    def number(self) -> int:
        """As in its results. An engine counts from 0, and never uses a number twice."""
        return self._state.number

    @property
    def ended(self) -> bool:
        """Whether its outputs are finished, and `on_result` has returned for the last time."""
        return self._state.has_ended()

    @property
    def report(self) -> Report | None:
        """How it fared, even if it failed. None until its outputs are finished."""
        return self._state.wait(0)

    @property
    def recogniser(self) -> Recogniser:
        """What names its regions, given the option `recognize`."""
        return Recogniser(self._state.native.recogniser())

    def stop(self) -> None:
        """Makes it finish its outputs and end soon, and drops results that have not been taken."""
        self._state.native.cancel()

    def wait(self, timeout: float | None = None) -> Report:
        """Waits for its end. Ctrl-C, or a TimeoutError after `timeout` seconds, leaves it running.

        Raises RunError if it failed, and what `on_result` has raised.
        """
        state = self._state
        self._refuse_own_threads()
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        while not state.has_ended():
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError(f"stream {state.number} has not ended in {timeout} seconds")
            if state.wait(min(left, MOMENT)) is not None:
                for thread in state.callback_threads:
                    thread.join(min(left, MOMENT))
        _log.forward()
        assert state.report is not None
        if state.callback_failure is not None:
            raise state.callback_failure
        if state.report.status == "failed":
            raise RunError(failure_of(state.report), [state.report]) from state.cause
        return state.report

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Result:
        """Given `results=True`. While none is taken, a file waits and a live input drops frames."""
        if not self._state.iterable:
            raise UsageError("to iterate over a stream, add it with results=True")
        self._refuse_own_threads()
        while not self._state.native.ended():
            if (result := self._state.native.poll()) is not None:
                return Result(result)
        self.wait()
        raise StopIteration

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and other._state is self._state

    def __hash__(self) -> int:
        return hash(self._state)

    def __repr__(self) -> str:
        return f"<pulvinar.Stream {self.number}>"

    def _refuse_own_threads(self) -> None:
        state = self._state
        if state.steps.is_calling() or threading.current_thread() in state.callback_threads:
            raise UsageError("a stream's step or on_result cannot wait for it; call stop instead")


def _tend(reference: weakref.ref[Engine], closed: threading.Event) -> None:
    """Nobody may be calling the engine, yet messages must appear and ended streams be freed."""
    while not closed.wait(4 * MOMENT) and (engine := reference()) is not None:
        engine._running()
        del engine
        _log.forward()


class Engine:
    """Runs streams that are added and stopped while it runs, each with options of its own.

    They share its devices, and their frames are batched together. Its keywords are the defaults of
    theirs, but `devices`, `serve` and `trace` hold for all. Any thread may use it, callbacks too.
    """

    def __init__(
        self,
        *,
        steps: Steps | None = None,
        pixels: bool | Memory = False,
        **options: Unpack[Options],
    ) -> None:
        _log.follow_level()
        self._keywords, self._pixels = options, pixels
        self._without_steps = native_options(options)
        self._options = self._without_steps.copy()
        keep_pixels(self._options.copy(), pixels)  # Refuses a bad value now.
        self._steps = RunningSteps(steps, self._options)
        self._states: dict[int, _StreamState] = {}
        self._closed = threading.Event()
        self._tender: list[threading.Thread] = []
        self._native = _native.Engine(self._options, self._steps.channels)
        self._steps.start()
        _threads.start("engine", _tend, weakref.ref(self), self._closed, listed_in=self._tender)
        _threads.stop_at_exit(self)
        _log.forward()

    def add(
        self,
        input: Path,
        *,
        results: bool = False,
        on_result: OnResult | None = None,
        steps: Steps | None = None,
        pixels: bool | Memory | None = None,
        **options: Unpack[Options],
    ) -> Stream:
        """Starts a file, a camera or a URL, and returns at once. Keywords win over the engine's.

        With `results`, iterate over the stream. Or `on_result` gets each result in order, on a
        thread for this stream; if it raises, the stream is stopped. With either, only the outputs
        that are named are written.
        """
        # Streams share batches of a step only if their options are copies of the same.
        own = (self._options if steps is None else self._without_steps).copy()
        return self._add(input, native_options(options, own), results, on_result, steps, pixels)

    def reframe(
        self,
        input: Path,
        *,
        results: bool = False,
        on_result: OnResult | None = None,
        steps: Steps | None = None,
        pixels: bool | Memory | None = None,
        **options: Unpack[ReframeOptions],
    ) -> Stream:
        """As `add`, for a stream that does what `pulvinar reframe` does."""
        own = self._for_command(_native.reframe_options(), options, steps)
        return self._add(input, own, results, on_result, steps, pixels)

    def encode(
        self,
        input: Path,
        *,
        results: bool = False,
        on_result: OnResult | None = None,
        steps: Steps | None = None,
        pixels: bool | Memory | None = None,
        **options: Unpack[EncodeOptions],
    ) -> Stream:
        """As `add`, for a stream that does what `pulvinar encode` does."""
        own = self._for_command(_native.encode_options(), options, steps)
        return self._add(input, own, results, on_result, steps, pixels)

    @property
    def streams(self) -> list[Stream]:
        """Those that have not ended, by their numbers."""
        return [Stream(self, state) for state in self._running()]

    def close(self) -> None:
        """Stops the streams, and waits until their outputs are finished."""
        self._native.close()
        self._closed.set()
        for state in self._states.copy().values():
            while state.wait(MOMENT) is None:
                pass
        self._steps.release()
        _log.forward()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _for_command(
        self, options: _native.Options, keywords: Mapping[str, object], steps: Steps | None
    ) -> _native.Options:
        drawing = DrawingOptions.__annotations__
        inherited = {key: value for key, value in self._keywords.items() if key not in drawing}
        if steps is None:
            self._steps.add_to(options)
        return native_options(keywords, native_options(inherited, options))

    def _add(
        self,
        input: Path,
        options: _native.Options,
        results: bool,
        on_result: OnResult | None,
        steps: Steps | None,
        pixels: bool | Memory | None,
    ) -> Stream:
        if on_result is not None and (results or not callable(on_result)):
            raise UsageError("give either results=True, or a callable as on_result")
        _log.follow_level()
        keep_pixels(options, self._pixels if pixels is None else pixels)
        own_steps = RunningSteps(steps, options)
        wanted = results or on_result is not None
        number, run = self._native.add(encoded(input), options, wanted, own_steps.channels)
        state = _StreamState(number, run, self._steps if steps is None else own_steps, on_result)
        state.owns_steps, state.iterable = steps is not None, results
        own_steps.start()
        if on_result is not None:
            _threads.start(
                f"stream {number}",
                _deliver_all,
                run,
                weakref.ref(state),
                listed_in=state.callback_threads,
            )
        self._states[number] = state
        _log.forward()
        return Stream(self, state)

    def _running(self) -> list[_StreamState]:
        """Forgets the others."""
        for number, state in self._states.copy().items():
            if state.has_ended():
                self._states.pop(number, None)
        return [state for _, state in sorted(self._states.copy().items())]

    def _stop_for_exit(self) -> list[threading.Thread]:
        threads = self._tender + self._steps.threads
        for state in self._states.copy().values():
            threads += state.steps.threads + state.callback_threads
        self.close()
        return threads
