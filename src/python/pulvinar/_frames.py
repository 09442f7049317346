from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal, Protocol

from pulvinar import _native
from pulvinar._arrays import quantised, view_of
from pulvinar._errors import UsageError
from pulvinar._layout import ScatteredError, layout_of

# In the order of PixelFormat and ColorMatrix.
_FORMATS = ("i420", "nv12", "i444", "gray8", "rgb", "bgr", "rgba", "bgra", "argb", "abgr")
_FORMATS_OF_LAYOUTS = (*_FORMATS, "planar_rgb")
_MATRICES = ("bt601", "bt709", "bt2020")
_LARGEST_INT = 2**31 - 1


class _Tensor(Protocol):
    def __dlpack_device__(self) -> Any: ...


class _Image(Protocol):
    @property
    def __array_interface__(self) -> Any: ...


Array = _Tensor | _Image | memoryview
Pixels = Array | tuple[Array, ...]
Format = Literal["i420", "nv12", "i444", "gray8", "rgb", "bgr", "rgba", "bgra", "argb", "abgr"]


@dataclass(frozen=True, eq=False)
class Frame:
    """Pixels, with what their array does not say. A bare array stands for `Frame(array)`."""

    pixels: Pixels
    """An array or a DLPack tensor of uint8, or of floats from 0 to 1; for Y'CbCr, also planes."""
    format: Format | None = None
    """Without it gray8, rgb or rgba, by the number of channels."""
    _: KW_ONLY
    time: float | None = None
    """In seconds; without it, 1/25 s after the frame before. It paces the heat and the regions."""
    dropped_before: int = 0
    """Frames that were left out since the last one, so that motion is not taken as faster."""
    pixel_aspect: tuple[int, int] = (1, 1)
    matrix: Literal["bt601", "bt709", "bt2020"] | None = None
    """Of Y'CbCr. Without it, as is assumed for a file of this size."""
    full_range: bool | None = None
    """Whether Y' spans 0 to 255, and not 16 to 235. Without it, only gray8 does."""


def arrays_of(pixels: Pixels) -> tuple[Array, ...]:
    return pixels if isinstance(pixels, tuple) else (pixels,)


class Borrowed:
    """A frame as the library takes it. Its memory is kept for as long as this is."""

    def __init__(self, given: Frame | Pixels, *, for_writing: bool = False) -> None:
        self.frame = given if isinstance(given, Frame) else Frame(given)
        arrays = arrays_of(self.frame.pixels)
        self.views = [view_of(each if for_writing else quantised(each)) for each in arrays]
        if for_writing and not all(view.writable for view in self.views):
            raise UsageError("`out` is read-only; leave it out to get a new array")
        try:
            self.layout = layout_of(self.views, self.frame.format)
        except ScatteredError:
            if for_writing or self.cuda_device is not None:
                raise
            self._gather()

    def _gather(self) -> None:
        self.views = [view_of(copy) for copy in self.copies()]
        self.layout = layout_of(self.views, self.frame.format)

    def copies(self) -> tuple[Array, ...]:
        """Of the arrays, with their shapes, and in an order that the library can read."""
        if self.frame.format == "i444" and self.views[0].shape[2:] == (3,):  # It is never packed.
            return (self.views[0].with_axes(2, 0, 1).host_copy().transpose(1, 2, 0),)
        return tuple(view.host_copy() for view in self.views)

    @property
    def cuda_device(self) -> int | None:
        return self.views[0].cuda_device

    def native(self) -> _native.Frame:
        frame, layout = self.frame, self.layout
        if frame.matrix not in (None, *_MATRICES):
            raise UsageError(f"no matrix {frame.matrix!r}; use one of {', '.join(_MATRICES)}")
        if max(map(abs, (*layout.size, frame.dropped_before, *frame.pixel_aspect))) > _LARGEST_INT:
            raise UsageError("the frame's size, pixel_aspect or dropped_before is far too large")
        return _native.Frame(
            _FORMATS_OF_LAYOUTS.index(layout.format),
            layout.size,
            layout.addresses,
            layout.strides,
            self.cuda_device,
            None if frame.time is None else float(frame.time),
            frame.dropped_before,
            frame.pixel_aspect,
            None if frame.matrix is None else _MATRICES.index(frame.matrix),
            frame.full_range,
        )


def with_canvas(frame: Frame | Pixels, out: Pixels | None) -> tuple[Borrowed, Borrowed]:
    """The frame to read, and where to write what is made of it: `out`, or else a copy of it."""
    source = Borrowed(frame)
    if out is None:
        if source.cuda_device is not None:
            raise UsageError("a frame on a GPU needs `out`, such as a clone, or itself")
        copies = source.copies()
        out = copies if len(copies) > 1 else copies[0]
        source = Borrowed(replace(source.frame, pixels=out))
    canvas = Borrowed(replace(source.frame, pixels=out), for_writing=True)
    layout = canvas.layout
    if (layout.format, layout.size) != (source.layout.format, source.layout.size):
        raise UsageError("`out` must have the frame's shape, and its order in memory")
    if canvas.cuda_device != source.cuda_device:
        raise UsageError("`out` must be on the frame's device")
    return source, canvas
