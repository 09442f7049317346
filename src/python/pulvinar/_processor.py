from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar, overload

from pulvinar import _log, _native
from pulvinar._errors import Error, UsageError
from pulvinar._frames import Borrowed, Frame, Pixels, with_canvas
from pulvinar._options import TABLE, DrawingOptions, ProcessorOptions, apply, native_options
from pulvinar._pictures import Memory, keep_pixels
from pulvinar._recogniser import Recogniser
from pulvinar._result import Result
from pulvinar._steps import RunningSteps, Steps

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

_Out = TypeVar("_Out", bound=Pixels)


def usable_devices() -> list[str]:
    """What `devices` can name here: each usable GPU, as in "cuda:0", and then "cpu"."""
    return _native.usable_devices()


class Processor:
    """Analyses one stream of frames that you supply, in their order.

    Give each stream its own. Those with the same model and devices share them, and frames that
    threads give them at once are batched together. Pixels are read only during a call.
    `steps` and `pixels` are as for `analyse`.
    """

    def __init__(
        self,
        *,
        steps: Steps | None = None,
        pixels: bool | Memory = False,
        **options: Unpack[ProcessorOptions],
    ) -> None:
        for keyword in options:
            if keyword in TABLE and not TABLE[keyword].for_processors:
                raise UsageError(f"{keyword} is an option of run and analyse, not of a Processor")
        self._lock = threading.RLock()
        _log.follow_level()
        native = native_options(options)
        keep_pixels(native, pixels)
        self._steps = RunningSteps(steps, native)
        self._must_discard = False
        self._native: _native.Processor | None = _native.Processor(native, self._steps.channels)
        self._steps.start(fail_if_collected=True)
        _log.forward()

    def process(self, frame: Frame | Pixels) -> Result:
        """Analyses the next frame, and waits for its result."""
        borrowed = Borrowed(frame)
        with self._turn() as native:
            return Result(native.process(borrowed.native()))

    def process_all(self, frames: Iterable[Frame | Pixels]) -> Iterator[Result]:
        """As `process` on each, but faster: it takes some frames ahead of the results it gives.

        Leaving it early drops those frames, which acts as `reset`.
        """
        return self._process_many(frames, independent=False)

    def process_stills(self, pictures: Iterable[Frame | Pixels]) -> list[Result]:
        """Analyses pictures that have nothing to do with each other, in batches.

        They may differ in size. An array with one more axis, such as N x 3 x height x width, is N
        pictures.
        """
        results = list(self._process_many(pictures, independent=True))
        self.reset()
        return results

    @overload
    def draw(self, result: Result, frame: Frame | Pixels, out: None = None) -> Any: ...
    @overload
    def draw(self, result: Result, frame: Frame | Pixels, out: _Out) -> _Out: ...
    def draw(self, result: Result, frame: Frame | Pixels, out: Pixels | None = None) -> Any:
        """Draws the view of `result` over its `frame`, and returns the drawing.

        That is new NumPy pixels of the frame's shape and format, or else `out`: the frame's own
        pixels, or others like them and apart from them. A frame on a GPU needs `out`.
        """
        source, canvas = with_canvas(frame, out)
        layout = canvas.layout
        with self._turn() as native:
            native.draw(result._native, source.native(), layout.addresses, layout.strides)
        return canvas.frame.pixels

    def set(self, **options: Unpack[DrawingOptions]) -> None:
        """Changes how frames are drawn from now on."""
        with self._turn() as native:
            apply(options, native)

    def reset(self) -> None:
        """Says that the next frame does not follow from the last, as after a seek."""
        with self._turn() as native:
            native.reset()

    @property
    def devices(self) -> list[str]:
        """Those that it may use, such as "cuda:0" or "cpu"."""
        with self._turn() as native:
            return native.devices()

    @property
    def recogniser(self) -> Recogniser:
        """What names its regions, given the option `recognize`. It learns for this one alone."""
        with self._turn() as native:
            return Recogniser(native.recogniser())

    def close(self) -> None:
        """Gives its memory back now, and not when it is collected. Its results stay valid."""
        self._refuse_steps()
        with self._lock:
            self._native = None
            self._steps.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _turn(self) -> Iterator[_native.Processor]:
        """The library allows one thread at a time, and the GIL does not see to that."""
        self._refuse_steps()
        try:
            with self._lock:
                if self._native is None:
                    raise UsageError("the Processor is closed")
                self._discard_if_due()
                yield self._native
        except Error as error:
            if (cause := self._steps.take_cause(0, str(error))) is not None:
                raise error from cause
            raise
        finally:
            _log.forward()

    def _refuse_steps(self) -> None:
        if self._steps.is_calling():
            raise UsageError("a step cannot use its own Processor, which is waiting for it")

    def _discard_if_due(self) -> None:
        if self._must_discard and self._native is not None and self._native.pending() > 0:
            self._native.discard()
            self._steps.take_cause(0, None)
        self._must_discard = False

    def _process_many(
        self, frames: Iterable[Frame | Pixels], independent: bool
    ) -> Iterator[Result]:
        with self._turn() as native:
            if native.pending() > 0:
                raise UsageError("an earlier process_all is under way; finish or close it first")
        try:
            yield from self._results_of(frames, independent)
        finally:
            self._must_discard = True
            # Discarding waits for the steps, and the collector may run this inside one.
            if not self._steps.channels:
                with self._lock:
                    self._discard_if_due()

    def _results_of(self, frames: Iterable[Frame | Pixels], independent: bool) -> Iterator[Result]:
        remaining = iter(frames)
        while True:
            try:
                borrowed = Borrowed(next(remaining))
                with self._turn() as native:
                    if independent:
                        native.reset()
                    native.push(borrowed.native())
                    ahead = native.ideal_pending() - 1
            except StopIteration:
                break
            except Exception:
                yield from self._results_beyond(0)  # Those of the frames before are still good.
                raise
            yield from self._results_beyond(ahead)
        yield from self._results_beyond(0)

    def _results_beyond(self, ahead: int) -> Iterator[Result]:
        while True:
            with self._turn() as native:
                if native.pending() <= ahead:
                    return
                result = Result(native.pop())
            yield result
