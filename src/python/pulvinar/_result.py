import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pulvinar import _native
from pulvinar._arrays import CPU, CUDA, DEFAULT_STREAM
from pulvinar._errors import UsageError
from pulvinar._pictures import Pictures, pictures_of


class Point(NamedTuple):
    """In pixels from the top left corner. The first pixel's centre is (0.5, 0.5)."""

    x: float
    y: float


class Crop(NamedTuple):
    """The part of a frame that reframing keeps. Its corner may lie between pixels."""

    x: float
    y: float
    width: int
    height: int


class _Sourced:
    """Keeps a region's crops out of its fields, so that it stays plain data."""

    __slots__ = ("_native",)

    def __getstate__(self) -> dict[str, object]:
        return vars(self)


@dataclass(frozen=True, kw_only=True)
class Region(_Sourced):
    """The box of a connected salient area, in pixels of the frame."""

    id: int
    """Follows the area through a shot. It counts from 1, and a stream never uses one twice."""
    x: int
    y: int
    width: int
    height: int
    score: float
    """Its greatest heat, from 0 to 1."""
    label: str | None = None
    """What the model of the option `recognize` takes it for. None if it is nothing known."""
    confidence: float | None = None
    """In the label, from 0 to 1."""


@dataclass(frozen=True, kw_only=True)
class Object:
    """A thing that the network of the option `detect` has found, in pixels of the frame."""

    id: int
    """Follows it through a shot. It counts from 1, apart from the ids of regions."""
    label: str
    confidence: float
    """The detector's latest, from 0 to 1."""
    x: int
    y: int
    width: int
    height: int
    region: Region
    """The same box, with what `recognize` takes it for if `recognize_on` is "objects"."""


def _object_of(label: str, region: Region) -> Object:
    return Object(
        id=region.id,
        label=label,
        confidence=region.score,
        x=region.x,
        y=region.y,
        width=region.width,
        height=region.height,
        region=region,
    )


def _region_of(fields: tuple[int, int, int, int, int, float, _native.Region]) -> Region:
    number, x, y, width, height, score, native = fields
    label = native.label() or None
    region = Region(
        id=number,
        x=x,
        y=y,
        width=width,
        height=height,
        score=score,
        label=label,
        confidence=None if label is None else native.confidence(),
    )
    object.__setattr__(region, "_native", native)
    return region


def native_of(region: Region) -> _native.Region:
    native = getattr(region, "_native", None)
    if not isinstance(native, _native.Region):
        raise UsageError("the region is a copy, which has no pixels; give one of a Result")
    return native


class _HostMap:
    """The map on the host, wherever the frame was, for NumPy to take."""

    def __init__(self, result: _native.Result) -> None:
        self._result = result

    def __dlpack__(self, **_: object) -> Any:
        return self._result.host_map()

    def __dlpack_device__(self) -> tuple[int, int]:
        return CPU, 0


class Result:
    """What was found in one frame. It may be kept for as long as you like.

    It is also a DLPack tensor: `torch.from_dlpack(result)` is the map on the frame's own device,
    with no copy. Do not write to that.
    """

    stream: int
    """The input's place among the run's; 0 from a Processor."""
    frame: int
    """Counts the stream's results from 0."""
    time: float
    """In seconds."""
    width: int
    height: int
    cut: bool
    """Whether a new shot starts here."""
    peak: Point
    """The most salient place."""
    regions: tuple[Region, ...]

    def __init__(self, native: _native.Result) -> None:
        self._native = native
        fields = native.fields()
        self.stream, self.frame, self.time, self.width, self.height, self.cut = fields[:6]
        self.peak = Point(*fields[6])
        self.regions = tuple(map(_region_of, fields[7]))

    @cached_property
    def objects(self) -> tuple[Object, ...]:
        """Empty without the option `detect`."""
        return tuple(_object_of(label, _region_of(each)) for label, each in self._native.objects())

    @cached_property
    def map(self) -> NDArray[np.float32]:
        """Height x width at the analysis size, as `--maps` writes it. It is yours to change."""
        return np.array(np.from_dlpack(_HostMap(self._native)))

    @cached_property
    def pixels(self) -> Pictures:
        """The frame, given the keyword `pixels`: H x W x 3, RGB, uint8, as NumPy's or GpuPixels."""
        try:
            native = self._native.pixels()
        except UsageError:
            raise UsageError("the result has no pixels; ask for them with pixels=True") from None
        return pictures_of(native, as_batch=False)

    @property
    def crop(self) -> Crop | None:
        """What reframing keeps of the frame. None from anything else."""
        fields = self._native.crop()
        return None if fields is None else Crop(*fields)

    @property
    def layout(self) -> str | None:
        """One of "crop", "fit" and "split", if there is a crop."""
        return self._native.layout() or None

    @property
    def second_crop(self) -> Crop | None:
        """The lower or right pane of a split screen, of which `crop` is the other."""
        fields = self._native.second_crop()
        return None if fields is None else Crop(*fields)

    @cached_property
    def stages(self) -> dict[str, Any]:
        """What `stages` and `steps` have found, by their names, as in the record."""
        return dict(json.loads(self.json()).get("stages", {}))

    def json(self) -> str:
        """The frame's record, as `--meta` writes it, without the line feed."""
        return self._native.json()

    def __dlpack_device__(self) -> tuple[int, int]:
        gpu = self._native.cuda_device()
        return (CPU, 0) if gpu is None else (CUDA, gpu)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        here = self.__dlpack_device__()
        there = dl_device or here
        if there == here and not copy:
            if here[0] == CPU:
                return self._native.host_map()
            # The map is complete, so the stream has nothing to wait for.
            return self._native.cuda_map(stream in (None, DEFAULT_STREAM))
        if there != (CPU, 0) or copy is False:
            raise BufferError("the map can be shared on its own device, or copied to the host")
        return np.array(np.from_dlpack(_HostMap(self._native))).__dlpack__()

    def __repr__(self) -> str:
        return f"<pulvinar.Result {self.json()}>"
