import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pulvinar import _log, _native
from pulvinar._errors import UsageError
from pulvinar._findings import Chirp, Features, Line, Registration
from pulvinar._frames import Borrowed, Frame, Pixels, with_canvas
from pulvinar._options import as_text, encoded, native_options
from pulvinar._result import Point, Result

Value = float | str | bool | None


def _pairs(keywords: Mapping[str, Value]) -> list[tuple[bytes, bytes]]:
    given = {name: value for name, value in keywords.items() if value is not None}
    return [(encoded(name.replace("_", "-")), as_text(name, v)) for name, v in given.items()]


class Vision:
    """The vision operators. A method's keywords are its command's flags, with _ for a dash.

    Frames on a GPU are worked on there, and others on the first of `devices`. To follow a stream
    with the operators, give `Processor` or `analyse` the option `stages`.
    """

    def __init__(self, *, devices: str | Sequence[str] | None = None) -> None:
        self._lock = threading.Lock()
        _log.follow_level()
        self._native = _native.Vision(native_options({"devices": devices}))

    def filter(
        self,
        frame: Frame | Pixels,
        chain: str,
        *,
        saliency: Result | None = None,
        out: Pixels | None = None,
    ) -> Any:
        """The filtered pixels: new ones or `out`, as from `Processor.draw`.

        A chain that reads the saliency needs a Processor's result for the frame.
        """
        source, canvas = with_canvas(frame, out)
        target, heat = canvas.layout, saliency._native if saliency else None
        with self._turn() as native:
            native.filter(source.native(), target.addresses, target.strides, encoded(chain), heat)
        return canvas.frame.pixels

    def edges(self, frame: Frame | Pixels, **flags: Value) -> NDArray[np.uint8]:
        """Height x width: 255 on 0."""
        borrowed = Borrowed(frame)
        with self._turn() as native:
            pixels, height, width = native.edges(borrowed.native(), _pairs(flags))
        return np.frombuffer(pixels, np.uint8).reshape(height, width)

    def lines(self, frame: Frame | Pixels, **flags: Value) -> list[Line]:
        """The strongest first."""
        borrowed = Borrowed(frame)
        with self._turn() as native:
            found = np.frombuffer(native.lines(borrowed.native(), _pairs(flags)), np.float32)
        return [
            Line(angle, distance, strength, Point(x1, y1), Point(x2, y2))
            for angle, distance, strength, x1, y1, x2, y2 in found.reshape(-1, 7).tolist()
        ]

    def features(self, frame: Frame | Pixels, **flags: Value) -> Features:
        borrowed = Borrowed(frame)
        with self._turn() as native:
            found = np.frombuffer(native.features(borrowed.native(), _pairs(flags)), np.float32)
        rows = found.reshape(-1, 5 + 128)
        parts = rows[:, :2], rows[:, 2], rows[:, 3], rows[:, 4], rows[:, 5:]
        return Features(*(part.copy() for part in parts))

    def match(
        self, first: Frame | Pixels, second: Frame | Pixels, **flags: Value
    ) -> NDArray[np.float32]:
        """Matches x 2 x 2: each one's point in the first frame, and in the second."""
        one, other = Borrowed(first), Borrowed(second)
        with self._turn() as native:
            found = native.match(one.native(), other.native(), _pairs(flags))
        return np.frombuffer(found, np.float32).reshape(-1, 2, 2)

    def register(
        self, first: Frame | Pixels, second: Frame | Pixels, **flags: Value
    ) -> Registration:
        """Raises Error if too few corners agree."""
        one, other = Borrowed(first), Borrowed(second)
        with self._turn() as native:
            found = native.register(one.native(), other.native(), _pairs(flags))
        return Registration(np.array(found[0]).reshape(3, 3), *found[1:])

    def stitch(self, frames: Iterable[Frame | Pixels], **flags: Value) -> NDArray[np.uint8]:
        """Height x width x 3, in RGB. Raises Error if the frames cannot be joined."""
        borrowed = [Borrowed(frame) for frame in frames]
        with self._turn() as native:
            pixels, height, width = native.stitch([b.native() for b in borrowed], _pairs(flags))
        return np.frombuffer(pixels, np.uint8).reshape(height, width, 3)

    def stereo(
        self, left: Frame | Pixels, right: Frame | Pixels, **flags: Value
    ) -> NDArray[np.float32]:
        """The disparity of each pixel of the left view, in pixels."""
        one, other = Borrowed(left), Borrowed(right)
        with self._turn() as native:
            values, height, width = native.stereo(one.native(), other.native(), _pairs(flags))
        return np.frombuffer(values, np.float32).reshape(height, width)

    def chirplet(self, signal: ArrayLike, sample_rate: float = 1, **flags: Value) -> list[Chirp]:
        """The strongest first."""
        if np.ndim(signal) != 1 or np.iscomplexobj(signal):
            raise UsageError("a signal is one row of real numbers; take one channel of it")
        samples = np.ascontiguousarray(signal, np.float32)
        with self._turn() as native:
            found = native.chirplet(samples.ctypes.data, samples.size, sample_rate, _pairs(flags))
        return [Chirp(*row) for row in np.frombuffer(found, np.float64).reshape(-1, 5).tolist()]

    @contextmanager
    def _turn(self) -> Iterator[_native.Vision]:
        try:
            with self._lock:
                yield self._native
        finally:
            _log.forward()
